"""Recognise maths and code between delimiters.

Time is linear because every repeat is possessive, and the search for a closer gives up at the next
opener of its kind or at a fixed depth of nesting. Every pattern starts with a literal character,
which lets the regex engine skip prose quickly.
"""

from ._patterns import SAME_PARAGRAPH, nested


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
_DOLLAR_BODY = rf"(?:[^$\\\n]++|\\.|{SAME_PARAGRAPH})++"
# Unlike two prices, maths is spaced alike at both ends or holds a sign, with no digit after it.
_DOLLAR_FORMS = (
    rf"(?!\s){_DOLLAR_BODY}(?<![\s(])\$(?!\d)"
    rf"| {_DOLLAR_BODY}(?<= )\$(?!\w| \d)"
    rf"|(?! ?\d)(?=[^$\n\\=^]*+[\\=^]){_DOLLAR_BODY}\$(?![^\s.,;:?)]| \d)"
)
_ENVIRONMENT = r"\{[A-Za-z]++\*?\}"

_PATTERNS = (
    rf"\\\((?:[^\\\n]++|\\(?![()])|{SAME_PARAGRAPH})*+\\\)",
    # "\\[2pt]" is a row break, not an opener.
    r"\\(?<!\\\\)\[(?:[^\\]++|\\[^\[\]])*+\\\]",
    nested(rf"\\begin{_ENVIRONMENT}", r"[^\\]++|\\(?!begin\{|end\{)", rf"\\end{_ENVIRONMENT}"),
    # A command outside any delimiters, such as \boxed{...}.
    r"\\[A-Za-z]++(?:" + nested(r"\{", r"[^{}\n]++", r"\}") + ")++",
    rf"\$(?<!\\\$)\$(?:[^$\n]++|\$(?!\$)|{SAME_PARAGRAPH})++\$\$",
    rf"{_DOLLAR}(?:{_DOLLAR_FORMS})",
    _fence("`", "more_ticks"),
    _fence("~", "more_tildes"),
    r"`(?<!``)(?P<ticks>`{0,2}+)(?!`)(?:[^`\n]++|(?!`(?P=ticks)(?!`))`++)++`(?P=ticks)",
)
DELIMITED = "|".join(_PATTERNS)
