"""Label each unit, and merge neighbours that have the same label."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from rtseg_bench import Context, Label, Segment, Segmenter, Trace, tiled
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.units import span_texts
from rtseg_segmenters.zero_shot.options import ZeroShotOptions
from rtseg_segmenters.zero_shot.reference import REFERENCE_UNITS
from rtseg_segmenters.zero_shot.scorer import Scorer, resolve_checkpoint


class ZeroShotSegmenter(Segmenter):
    def __init__(self, options: ZeroShotOptions, context: Context) -> None:
        checkpoint = resolve_checkpoint(options, context)
        self.options = options
        self.context = context
        self.scorer = Scorer(checkpoint, context)
        self.hypotheses = list(options.hypotheses.values())
        self.schema = options.label_schema
        self.model = checkpoint.info
        # A CPU is soon busy, and saves its progress after each batch; a GPU needs far more.
        self.batch_characters = 20_000 if checkpoint.device == "cpu" else 500_000

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        units = [list(unit_texts(trace.text, self.options.seg_base_unit)) for trace in traces]
        return [
            tiled(trace.text, list(_runs(spans, labels)))
            for trace, spans, labels in zip(traces, units, self.label(traces, units), strict=True)
        ]

    def label(
        self, traces: Sequence[Trace], spans: Sequence[Sequence[tuple[int, int]]]
    ) -> list[list[str | None]]:
        """Each span is one premise."""
        texts = [span_texts(trace.text, own) for trace, own in zip(traces, spans, strict=True)]
        labels = iter(self.classify([text for own in texts for text in own if text]))
        return [[next(labels) if text else None for text in own] for own in texts]

    def classify(self, units: Sequence[str]) -> list[str]:
        best, probabilities, truncated = self.scorer.best(units, self.hypotheses, self.priors)
        if truncated.any():
            self.context.counts["truncated_units"] += int(truncated.sum())
        return [Label(self.options.labels[i], p) for i, p in zip(best, probabilities, strict=True)]

    @cached_property
    def priors(self) -> Sequence[float]:
        if fixed := self.options.fixed_priors:
            return fixed
        logits, _ = self.scorer.table(REFERENCE_UNITS, self.hypotheses, "float32")
        return list(logits.mean(axis=0))


def _runs(spans: Sequence[tuple[int, int]], labels: Sequence[str | None]) -> Iterator[Segment]:
    """Each run of one label, with the mean probability of its units, by their length."""
    for label, run in groupby(zip(spans, labels, strict=True), key=itemgetter(1)):
        units, own = zip(*run, strict=True)
        if isinstance(label, Label):
            sizes = [end - start for start, end in units]
            label = Label(label, fmean([each.probability for each in own], sizes))
        yield Segment(units[0][0], units[-1][1], label)
