"""Hide maths and code from the cutting rules, keeping every offset."""

import re

from ._protected import PROTECTED

# Both are capital letters, so that a formula reads as a name.
INLINE = "Q"
BLOCK = "\N{LATIN CAPITAL LETTER THORN}"

_BLOCK_OPENERS = ("\\[", "$$", "\\begin", "```", "~~~")


def _filler(match: re.Match[str]) -> str:
    span = match[0]
    return (BLOCK if span.startswith(_BLOCK_OPENERS) else INLINE) * len(span)


def mask(text: str) -> str:
    """The text with each protected span turned into one word of the same length."""
    return PROTECTED.sub(_filler, text)
