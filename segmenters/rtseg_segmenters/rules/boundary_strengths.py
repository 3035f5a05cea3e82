"""How good each place in a trace is for a cut, for splitting segments that are too long."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from rtseg_bench import hookimpl
from rtseg_segmenters import units
from rtseg_segmenters.rules.lines import paragraph_boundaries

if TYPE_CHECKING:
    import numpy as np

_WORD_START = re.compile(r"\s(?=\S)")
_LINE_START = re.compile(r"[\r\n](?=[^\r\n])")
(
    _IN_FORMULA,
    _IN_WORD,
    _FORMULA_WORD,
    _FORMULA_LINE,
    _BETWEEN_SIGNS,
    _WORD,
    _CLAUSE,
    _SENTENCE,
    _PARAGRAPH,
) = range(9)
# Scripts without spaces may be cut between any two signs.
_UNSPACED = re.compile(f"[{units.UNSPACED}]+")


def cut_strengths(text: str) -> "np.ndarray":
    """Paragraphs, sentences, clauses, words; last of all the inside of maths, code or a word."""
    import numpy as np

    spans, sentences, clauses = units.all_units(text)
    protected = np.zeros(len(text), bool)
    for start, end, _ in spans:
        protected[start + 1 : end] = True
    strengths = np.where(protected, _IN_FORMULA, _IN_WORD)

    def rate(places: Iterable[int], in_prose: int, in_formula: int) -> None:
        at = np.fromiter(places, np.int64)
        strengths[at] = np.where(protected[at], in_formula, in_prose)

    signs = (place for run in _UNSPACED.finditer(text) for place in range(*run.span()))
    rate(signs, _BETWEEN_SIGNS, _IN_FORMULA)
    rate((hit.end() for hit in _WORD_START.finditer(text)), _WORD, _FORMULA_WORD)
    rate((hit.end() for hit in _LINE_START.finditer(text)), _WORD, _FORMULA_LINE)
    rate(clauses, _CLAUSE, _FORMULA_LINE)
    rate(sentences, _SENTENCE, _FORMULA_LINE)
    rate(paragraph_boundaries(text), _PARAGRAPH, _FORMULA_LINE)
    return strengths


@hookimpl
def rtseg_cut_rater() -> Callable[[str], "np.ndarray"]:
    return cut_strengths
