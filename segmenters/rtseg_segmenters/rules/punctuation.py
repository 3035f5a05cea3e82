"""Hard punctuation: the `punctuation` baseline's cuts and the engines' candidates."""

import re

from rtseg_bench import boundaries, segments_from_cuts

_ANCHOR = re.compile(r"[.!?](?=\s)|[\n\r]")


def punctuation_boundaries(text: str) -> list[int]:
    """The first visible character after each line end, or `.`, `!` or `?` before white space."""
    return boundaries(text, segments_from_cuts(text, (hit.end() for hit in _ANCHOR.finditer(text))))
