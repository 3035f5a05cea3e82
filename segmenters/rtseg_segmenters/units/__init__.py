"""Sentences and clauses of a reasoning trace, which never cut maths, code, tool use or a number.

Spans are ``(start, end)`` in code points. Units tile the text, with white space in the earlier one.
"""

from typing import Literal

from ._clauses import all_units, clauses
from ._markers import marker_spans
from ._patterns import UNSPACED
from ._protected import find_protected, protected_spans, tool_output_spans
from ._sentences import sentences
from ._settled import settled_clauses, settled_sentences
from ._span_texts import span_texts

__all__ = [
    "UNSPACED",
    "BaseUnit",
    "all_units",
    "base_units",
    "clauses",
    "find_protected",
    "marker_spans",
    "protected_spans",
    "sentences",
    "settled_clauses",
    "settled_sentences",
    "span_texts",
    "tool_output_spans",
]

BaseUnit = Literal["sent", "clause"]


def base_units(text: str, unit: BaseUnit) -> list[tuple[int, int]]:
    """Tile the text with sentences (``"sent"``) or clauses (``"clause"``)."""
    if unit == "sent":
        return sentences(text)
    if unit == "clause":
        return clauses(text)
    raise ValueError(f"the base unit must be 'sent' or 'clause', not {unit!r}")
