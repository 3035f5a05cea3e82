"""Find the maths and code in a trace.

Time is linear because every repeat is possessive, and the search for a closer gives up at the next
opener of its kind or at a fixed depth of nesting. Every pattern starts with a literal character,
which lets the regex engine skip prose quickly.
"""

import re

_MAX_NESTING = 6
_SAME_PARAGRAPH = r"\n(?![^\S\n]*+\n)"


def nested(opener: str, filler: str, closer: str) -> str:
    """A pattern for a group that may hold groups of its own kind."""
    pattern = f"{opener}(?:{filler})*+{closer}"
    for _ in range(_MAX_NESTING - 1):
        pattern = f"{opener}(?:{filler}|{pattern})*+{closer}"
    return pattern


def _fence(mark: str, name: str) -> str:
    """A code block. One that is never closed ends with its paragraph, not with the trace."""
    fence = f"{mark * 3}(?P={name}){mark}*+"
    opener = (
        rf"{mark}(?<!{mark * 2}){mark * 2}(?P<{name}>{mark}{{0,3}}+){mark}*+[^\n{mark}]*+(?=\n)"
    )
    code = rf"(?:[^{mark}]++|(?!{fence}[\w+#-]*+[^\S\n]*+(?:\n|\Z)){mark}++)*+"
    paragraph = r"(?:\n[^\S\n]*+\S[^\r\n]*+\r?)*+"
    return rf"{opener}(?:{code}{fence}(?!\S)|{paragraph})"


# Neither an escaped dollar nor the sign after a price, as in "5$."
_DOLLAR = r"\$(?<!\\\$)(?!(?<=\d\$)[^\\^A-Za-z])"
_DOLLAR_BODY = rf"(?:[^$\\\n]++|\\.|{_SAME_PARAGRAPH})++"
# Unlike two prices, maths is spaced alike at both ends or holds a sign, with no digit after it.
_DOLLAR_FORMS = (
    rf"(?!\s){_DOLLAR_BODY}(?<![\s(])\$(?!\d)"
    rf"| {_DOLLAR_BODY}(?<= )\$(?!\w| \d)"
    rf"|(?! ?\d)(?=[^$\n\\=^]*+[\\=^]){_DOLLAR_BODY}\$(?![^\s.,;:?)]| \d)"
)
_ENVIRONMENT = r"\{[A-Za-z]++\*?\}"

_PATTERNS = (
    rf"\\\((?:[^\\\n]++|\\(?![()])|{_SAME_PARAGRAPH})*+\\\)",
    # "\\[2pt]" is a row break, not an opener.
    r"\\(?<!\\\\)\[(?:[^\\]++|\\[^\[\]])*+\\\]",
    nested(rf"\\begin{_ENVIRONMENT}", r"[^\\]++|\\(?!begin\{|end\{)", rf"\\end{_ENVIRONMENT}"),
    # A command outside any delimiters, such as \boxed{...}.
    r"\\[A-Za-z]++(?:" + nested(r"\{", r"[^{}\n]++", r"\}") + ")++",
    rf"\$(?<!\\\$)\$(?:[^$\n]++|\$(?!\$)|{_SAME_PARAGRAPH})++\$\$",
    rf"{_DOLLAR}(?:{_DOLLAR_FORMS})",
    _fence("`", "more_ticks"),
    _fence("~", "more_tildes"),
    r"`(?<!``)(?P<ticks>`{0,2}+)(?!`)(?:[^`\n]++|(?!`(?P=ticks)(?!`))`++)++`(?P=ticks)",
)
PROTECTED = re.compile("|".join(_PATTERNS))


def protected_spans(text: str) -> list[tuple[int, int]]:
    """Sorted, disjoint spans of maths and code, with their delimiters.

    >>> protected_spans("It costs $3, so $x = 3$.")
    [(16, 23)]
    """
    return [match.span() for match in PROTECTED.finditer(text)]
