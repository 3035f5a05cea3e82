"""Cut sentences further, into clauses."""

import re

from ._mask import Masked, mask
from ._patterns import nested
from ._protected import Protected, find_protected
from ._sentences import sentence_cuts
from ._tiling import tile

# "Wait," and "Case 1:" are not clauses.
_MIN_CHARACTERS = 10

_OPENERS = (
    "although|because|but|hence|meaning|since|so|then|therefore|though|thus|unless|whereas|which"
    "|while|yet|I|it|let|that|there|they|this|we|you"
)
BRACKETS = nested(r"[(\[{]", r"[^()\[\]{}\n]++", r"[)\]}]")
_JOINT = re.compile(
    # Brackets are matched only to be skipped: f(x; y), {x: x > 0}.
    BRACKETS
    + r"|(?P<joint>[;:](?<!\s:)\**+\s++"
    # Three words follow the "and" of a clause, but seldom that of a list.
    + rf"|,\s++(?=(?:{_OPENERS})\b|(?:and|or)(?:\s++[^\s,.]++){{3}})"
    + r"|[\uff0c\uff1a\uff1b](?!\d)\s*+)"
)


def clauses(text: str) -> list[tuple[int, int]]:
    """Tile the text with clauses. Every sentence starts a clause.

    >>> clauses("The sum is 4, so it is even.")
    [(0, 14), (14, 28)]
    """
    masked = mask(text)
    return tile(text, _clause_cuts(masked, sentence_cuts(masked)))


def all_units(text: str) -> tuple[list[Protected], list[int], list[int]]:
    """The protected spans, and where later sentences and clauses start, from one reading."""
    spans = list(find_protected(text))
    masked = mask(text, spans)
    cuts = sentence_cuts(masked)
    return spans, cuts, _clause_cuts(masked, cuts)


def _clause_cuts(masked: Masked, sentences: list[int]) -> list[int]:
    starts = []
    for start, end in tile(masked.text, sentences):
        starts.append(start)
        for match in _JOINT.finditer(masked.text, start, end):
            if (
                match["joint"]
                and len(masked.text[starts[-1] : match.start()].lstrip()) >= _MIN_CHARACTERS
                and match.end() < end
            ):
                starts.append(match.end())
    return starts[1:]
