"""RT-SEG's class names, as the segmenters and fusion rules that they stand for."""

from collections.abc import Mapping, Sequence
from typing import Any

from rtseg_bench import InputError, SegmenterSpec

Engine = str | SegmenterSpec | Mapping[str, Any]
"""A segmenter, or `{"name": ..., "options": {...}}` as in the members of `fusion`."""


def _prompted(labels: str | None) -> Engine:
    return {"name": "prompted", "options": {"labels": labels}}


RTNewLine = "paragraph"
RTNewLineVerbose = "line"
RTRuleRegex = "markers"
RTLLMSurprisal = "surprisal"
RTLLMEntropy = "entropy"
RTLLMTopKShift = "topk-shift"
RTLLMFlatnessBreak = "flatness"
RTLLMForcedDecoderBased = "separator"
RTZeroShotSeqClassification = "zeroshot"
RTZeroShotSeqClassificationRF = "zeroshot-rf"
RTZeroShotSeqClassificationTA = "zeroshot-ta"
RTEmbeddingBasedSemanticShift = "semantic-shift"
RTEntailmentBasedSegmentation = "entailment"
RTBERTopicSegmentation = "topic"
RTLLMThoughtAnchor = _prompted("ta")
RTLLMReasoningFlow = _prompted("rf")
RTLLMArgument = _prompted("argument")
RTLLMSegUnitBased = _prompted(None)

# Every rule takes boundaries within the tolerance as one, which is all that Fuzzy adds to Merge.
OffsetFusionMerge = OffsetFusionFuzzy = "union"
OffsetFusionIntersect = "intersection"
OffsetFusionVoting = "vote"
OffsetFusionGraph = "graph"


def resolve_engines(
    engines: Engine | Sequence[Engine],
    aligner: str | None = None,
    label_fusion_type: str | None = None,
) -> tuple[str | SegmenterSpec, dict[str, Any]]:
    """The segmenter and options that RT-SEG's arguments stand for. One engine needs no fusion.

    >>> resolve_engines([RTNewLine, RTRuleRegex], OffsetFusionGraph)
    ('fusion', {'members': ['paragraph', 'markers'], 'rule': 'graph', 'labels': 'majority'})
    """
    listed: list[Any] = list(engines) if isinstance(engines, list | tuple) else [engines]
    if not listed or not all(map(_is_engine, listed)):
        raise InputError(
            f"`engines` takes a segmenter, its name or a list of them, not {engines!r}"
        )
    if len(listed) == 1:
        [only] = listed
        if isinstance(only, Mapping):
            return only["name"], dict(only.get("options", {}))
        return only, {}
    if aligner is None:
        raise InputError(
            "several engines need an `aligner`: OffsetFusionMerge, OffsetFusionIntersect,"
            " OffsetFusionVoting or OffsetFusionGraph"
        )
    return "fusion", {"members": listed, "rule": aligner, "labels": label_fusion_type or "majority"}


def _is_engine(engine: object) -> bool:
    if isinstance(engine, Mapping) and set(engine) <= {"name", "options"}:
        engine = engine.get("name")
    return isinstance(engine, str | SegmenterSpec)
