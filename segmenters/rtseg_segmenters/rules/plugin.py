"""Segmenters without a model: the rows that a method has to beat."""

import random
import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from rtseg_bench import (
    Segment,
    SegmenterSpec,
    Settled,
    function_segmenter,
    hookimpl,
    segments_from_cuts,
    until_last_boundary,
)
from rtseg_segmenters import units
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.rules.chunks import chunks, settled_chunks
from rtseg_segmenters.rules.lines import boundaries_after, line_boundaries, paragraph_boundaries
from rtseg_segmenters.rules.punctuation import punctuation_boundaries
from rtseg_segmenters.rules.thought_anchors import thought_anchors

_SWITCHES = ("Wait", "Alternatively")
# It matches the character before the word, so the first word of a trace is no boundary.
_BEFORE_SWITCH = re.compile(rf"(?s:.)(?=\b(?:{'|'.join(_SWITCHES)})\b)")


def punctuation(text: str) -> list[Segment]:
    """Cuts after . ! ? before white space, and after each line end."""
    return segments_from_cuts(text, punctuation_boundaries(text))


def paragraph(text: str) -> list[Segment]:
    """Cuts after each blank line."""
    return segments_from_cuts(text, paragraph_boundaries(text))


def line(text: str) -> list[Segment]:
    """Cuts after each line end."""
    return segments_from_cuts(text, line_boundaries(text))


def thought_switch(text: str) -> list[Segment]:
    """Cuts before the words Wait and Alternatively."""
    return segments_from_cuts(text, boundaries_after(_BEFORE_SWITCH, text))


def settled_switches(text: str, segments: Sequence[Segment]) -> Settled:
    """A "Wait" at the very end may become "Waiting"."""
    unfinished = text[segments[-1].start :] in _SWITCHES
    return until_last_boundary(text, segments[:-1] if unfinished and segments[1:] else segments)


def random_cuts(
    text: str,
    rate: Annotated[float, Field(ge=0, le=1, description="Share of the candidates to cut")] = 0.1,
    seed: int = 0,
) -> list[Segment]:
    """Cuts at a seeded random share of the punctuation: the control for other segmenters."""
    # Seeded by the text too, so that traces neither repeat a pattern nor depend on their order.
    generator = random.Random(f"{seed} {text}".encode(errors="surrogatepass"))
    cuts = [cut for cut in punctuation_boundaries(text) if generator.random() < rate]
    return segments_from_cuts(text, cuts)


def whole(text: str) -> list[Segment]:
    """Never cuts."""
    return segments_from_cuts(text, [])


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    baseline = partial(function_segmenter, tuned_on=(), streaming=until_last_boundary)
    on_units = partial(baseline, developed_on=BASE_UNITS, streaming=units.settled_sentences)
    return [
        baseline("punctuation", punctuation),
        baseline("paragraph", paragraph),
        baseline("line", line),
        baseline("thought-anchors", thought_anchors),
        baseline("thought-switch", thought_switch, streaming=settled_switches),
        baseline(
            "chunks",
            chunks,
            streaming=settled_chunks,
            search_space={"size": [2**n for n in range(5, 12)]},
        ),
        baseline(
            "random",
            random_cuts,
            control=True,
            streaming=None,  # The whole text seeds it.
            search_space={"rate": [n / 10 for n in range(1, 11)]},
        ),
        baseline("whole", whole),
        on_units(
            "sentence", units.sentences, description="Sentences, keeping maths and code whole."
        ),
        on_units(
            "clause",
            units.clauses,
            streaming=units.settled_clauses,
            description="Clauses, keeping maths and code whole.",
        ),
        on_units("markers", units.marker_spans, description="Cuts before wait, so, let me, ..."),
    ]
