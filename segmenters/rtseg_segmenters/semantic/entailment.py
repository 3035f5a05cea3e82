"""Cut where a unit no longer follows from the step so far."""

from collections.abc import Generator, Mapping, Sequence

from scipy.special import softmax

from rtseg_bench import Context, Segment, Segmenter, Trace, tiled
from rtseg_segmenters.models import nli
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.semantic.options import EntailmentOptions

NEUTRAL_WEIGHT = 0.4
START_LEVEL = 0.85
KEPT_SHARE = 0.7
"""Of a step's level, when a unit joins it."""

Walk = Generator[nli.Pair, float, list[Segment]]


class Entailment(Segmenter):
    def __init__(self, options: EntailmentOptions, context: Context) -> None:
        self.options, self.context = options, context
        self.checkpoint = Checkpoint.resolve(options, context)
        self.model = self.checkpoint.info

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        """Each premise depends on the last decision, so the traces advance side by side."""
        walks = [self._walk(unit_texts(each.text, self.options.seg_base_unit)) for each in traces]
        openings: dict[int, list[Segment]] = {}
        answers: Mapping[int, float | None] = dict.fromkeys(range(len(traces)))
        while answers:
            asked = {}
            for index, support in answers.items():
                try:
                    walk = walks[index]
                    asked[index] = next(walk) if support is None else walk.send(support)
                except StopIteration as finished:
                    openings[index] = finished.value
            answers = dict(zip(asked, self._supports(list(asked.values())), strict=True))
        return [tiled(trace.text, openings[index]) for index, trace in enumerate(traces)]

    def _walk(self, units: Mapping[tuple[int, int], str]) -> Walk:
        """Yields pairs, is sent their support, and returns the first unit of each segment."""
        spans, texts = list(units), list(units.values())
        openings = [Segment(*span) for span in spans[:1]]
        first, level = 0, START_LEVEL
        for index in range(1, len(texts)):
            premise = " ".join(texts[max(first, index - 2) : index])
            needed = max(self.options.min_support, level - self.options.max_drop)
            best = support = yield premise, texts[index]
            if support < needed and index + 1 < len(texts):
                best = yield premise, texts[index + 1]
            if best >= needed:
                level = KEPT_SHARE * level + (1 - KEPT_SHARE) * support
            else:
                openings.append(Segment(*spans[index], score=1 - support))
                first, level = index, START_LEVEL
        return openings

    def _supports(self, pairs: Sequence[nli.Pair]) -> list[float]:
        if not pairs:
            return []
        checkpoint = self.checkpoint
        logits, truncated = nli.cached_logits(
            checkpoint, self.context, pairs, checkpoint.dtype, cut_either=True
        )
        if truncated.any():
            self.context.counts["truncated_units"] += int(truncated.sum())
        shares = softmax(logits, axis=1)
        return [*map(float, shares[:, nli.ENTAILMENT] + NEUTRAL_WEIGHT * shares[:, nli.NEUTRAL])]
