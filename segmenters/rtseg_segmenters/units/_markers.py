"""Cut a trace where a sentence opens with a discourse marker."""

import re

from ._mask import mask
from ._sentences import sentence_cuts
from ._tiling import tile

_MARKERS = (
    "actually|ah|alright|also|alternatively|anyway|but|finally|first|hence|hm+|hold on|however"
    "|in conclusion|in summary|instead|let me|let us|let['\N{RIGHT SINGLE QUOTATION MARK}]s|maybe"
    "|next|now|oh|ok|okay|oops|perhaps|so|then|therefore|thus|wait"
)
# Markdown may stand before the marker; a hyphen makes another word of it ("so-called").
_OPENING = re.compile(rf"[#>*_ -]*+(?:{_MARKERS})(?![^\W_]|-\w)", re.IGNORECASE)


def marker_spans(text: str) -> list[tuple[int, int]]:
    """Tile the text, cutting before each sentence that opens with "Wait", "So" or the like.

    A tool call or output is a span of its own.

    >>> marker_spans("It is 4. It is even. Wait, is it?")
    [(0, 21), (21, 33)]
    """
    masked = mask(text)
    later = tile(text, sentence_cuts(masked))[1:]
    marked = {start for start, end in later if _OPENING.match(masked.text, start, end)}
    return tile(text, sorted(marked.union(masked.tool_edges)))
