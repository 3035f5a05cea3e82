"""Hide maths and code from the cutting rules, keeping every offset."""

import re

from ._protected import PROTECTED

# Capital letters, so that a formula reads as a name, and rare ones, so that prose has none.
INLINE = "\N{LATIN CAPITAL LETTER WYNN}"
BLOCK = "\N{LATIN CAPITAL LETTER HWAIR}"

_BLOCK_OPENERS = ("\\[", "$$", "\\begin", "```", "~~~")
_FINAL_STOP = re.compile(r"\.(?<!\.\.)(?<!\\right\.)\s*+(?:\\[)\]]|\$\$?)\Z")


def _filler(match: re.Match[str]) -> str:
    span = match[0]
    letter = BLOCK if span.startswith(_BLOCK_OPENERS) else INLINE
    return letter * (len(span) - 1) + ("." if _FINAL_STOP.search(span) else letter)


def mask(text: str) -> str:
    """Turn each protected span into one word of the same length, keeping a final full stop."""
    return PROTECTED.sub(_filler, text)
