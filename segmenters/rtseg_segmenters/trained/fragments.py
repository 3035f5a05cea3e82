"""Extra gold from the middle of traces, which teaches that not every text opens with a setup."""

from dataclasses import replace

from rtseg_bench import GoldTrace, Segment, Trace, tiled
from rtseg_segmenters.trained.tokens import hashed
from rtseg_segmenters.units import sentences

_CHARACTERS = 400


def fragment(gold: GoldTrace) -> GoldTrace | None:
    """It starts at a sentence in the middle half, and every other one has no question.

    The text alone decides, so that all fits and schemas share the model's pass over it.
    """
    text = gold.trace.text
    draw = hashed(text)
    place = len(text) // 4 + draw // 2 % (len(text) // 2 + 1)
    start = next((start for start, _ in sentences(text) if start > place), None)
    if start is None:
        return None
    end = min(len(text), start + _CHARACTERS)
    annotations = {
        name: [
            Segment(max(each.start, start) - start, min(each.end, end) - start, each.label)
            for each in tiled(text, segments)
            if each.start < end and start < each.end
        ]
        for name, segments in gold.annotations.items()
    }
    trace = Trace(gold.trace.id, text[start:end], gold.trace.question if draw % 2 else None)
    return replace(gold, trace=trace, annotations=annotations)
