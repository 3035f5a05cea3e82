"""Line ends and blank lines."""

import re

_LINE_END = re.compile(r"[\r\n]\s*+(?=\S)")
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+[\r\n]\s*+(?=\S)")


def line_boundaries(text: str) -> list[int]:
    """The first visible character after each line end."""
    return boundaries_after(_LINE_END, text)


def paragraph_boundaries(text: str) -> list[int]:
    """The first visible character after each blank line."""
    return boundaries_after(_BLANK_LINE, text)


def boundaries_after(separator: re.Pattern[str], text: str) -> list[int]:
    """The end of each match, leaving out the white space at both ends of the text."""
    first_visible = len(text) - len(text.lstrip())
    return [hit.end() for hit in separator.finditer(text.rstrip(), first_visible)]
