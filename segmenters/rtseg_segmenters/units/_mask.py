"""Hide the protected spans from the cutting rules, keeping every offset."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ._protected import Protected, find_protected

# Capital letters, so that a formula reads as a name, and rare ones, so that prose has none.
INLINE = "\N{LATIN CAPITAL LETTER WYNN}"
BLOCK = "\N{LATIN CAPITAL LETTER HWAIR}"

_FINAL_STOP = re.compile(r"\.(?<!\.\.)(?<!\\right\.)\s*+(?:\\[)\]]|\$\$?)\Z")
_SPACE = re.compile(r"\s*+")


class Masked(NamedTuple):
    text: str
    tool_edges: list[int]
    """Where the unit of each tool call or output starts and ends, ascending, inside the text."""


def mask(text: str, spans: Iterable[Protected] | None = None) -> Masked:
    """Turn each protected span into one word of the same length, keeping a final full stop."""
    pieces: list[str] = []
    edges: list[int] = []
    at = 0
    for start, end, kind in find_protected(text) if spans is None else spans:
        letter = INLINE if kind == "inline" else BLOCK
        last = "." if _FINAL_STOP.search(text, start, end) else letter
        pieces += text[at:start], letter * (end - start - 1), last
        at = end
        if kind in ("call", "output"):
            edges += start, _after_space(text, end)
    first = _after_space(text, 0)
    inside = [edge for edge in dict.fromkeys(edges) if first < edge < len(text)]
    return Masked("".join([*pieces, text[at:]]), inside)


def _after_space(text: str, at: int) -> int:
    return space.end() if (space := _SPACE.match(text, at)) else at
