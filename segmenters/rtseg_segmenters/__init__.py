"""The built-in segmenters, and `RTSeg`, which calls any segmenter from Python."""

from rtseg_segmenters.rtseg import RTSeg, Segmentation

# RT-SEG's names for the engines.
RTLLMSurprisal = "surprisal"
RTLLMEntropy = "entropy"
RTLLMTopKShift = "topk-shift"
RTZeroShotSeqClassification = "zeroshot"
RTZeroShotSeqClassificationRF = "zeroshot-rf"
RTZeroShotSeqClassificationTA = "zeroshot-ta"

__all__ = [
    "RTLLMEntropy",
    "RTLLMSurprisal",
    "RTLLMTopKShift",
    "RTSeg",
    "RTZeroShotSeqClassification",
    "RTZeroShotSeqClassificationRF",
    "RTZeroShotSeqClassificationTA",
    "Segmentation",
]
