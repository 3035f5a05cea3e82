"""The sentence splitter of Thought Anchors (Bogdan et al.)."""

import re
from itertools import pairwise

from rtseg_bench import Segment, segments_from_cuts
from rtseg_segmenters.rules.lines import boundaries_after, paragraph_boundaries

_SENTENCE_END = re.compile(r"[.!?][ \r\n]\s*+")
_SHORTEST = 10


def thought_anchors(text: str) -> list[Segment]:
    """Cuts after . ! ? and at blank lines; a piece under 10 characters joins the next."""
    candidates = sorted({*boundaries_after(_SENTENCE_END, text), *paragraph_boundaries(text)})
    starts = [len(text) - len(text.lstrip())]
    for start, end in pairwise([0, *candidates, len(text)]):
        if start + len(text[start:end].rstrip()) - starts[-1] >= _SHORTEST:
            starts.append(end)
    # The last start is the end of the text, or opens a short piece that joins the one before.
    return segments_from_cuts(text, starts[1:-1])
