"""Pieces that the patterns of several kinds of span share."""

SPACE = r"[^\S\n]*+"
LINE_END = rf"{SPACE}(?:(?![^\n])|(?=</think))"
SAME_PARAGRAPH = rf"\n(?!{SPACE}\n)"
THINK_TAG = r"</?think(?:ing)?>"
UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""For a character class: the scripts that put no space between words."""


def nested(opener: str, filler: str, closer: str, depth: int = 6) -> str:
    """A pattern for a group that may hold groups of its own kind."""
    pattern = f"{opener}(?:{filler})*+{closer}"
    for _ in range(depth - 1):
        pattern = f"{opener}(?:{filler}|{pattern})*+{closer}"
    return pattern


def lines(opening: str = "") -> str:
    """A pattern for the rest of a line, and its paragraph's next lines while they open so."""
    rest = rf"(?:[^\n<]++|(?!{THINK_TAG})<)*+"
    return rf"{rest}(?:\n(?={SPACE}\S)(?={opening}){rest})*+"
