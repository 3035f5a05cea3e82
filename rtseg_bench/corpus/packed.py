"""Lists and objects that were written into one cell of a table, or into a string."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from rtseg_bench.core.errors import InputError

_PACKED = re.compile(
    r"""(?:\[\s*|array\(|list\(|None,?\s|null,\s*)*+(?:\{\s*)?(?<=.)["']|\[\]\Z""", re.S
)
_PRINTED = re.compile(
    r"""(?P<value>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[\])}]|None|nan|\.\.\.)"""
    r"(?P<gap>\s+(?![\s,:\])}]))?|(?:array|list|np\.\w+)(?=\()|,\s*dtype=[^)]+"
)


def unpacked(value: Any) -> Any:
    """Tables hold lists of messages or generations as JSON, or as Python or NumPy prints them."""
    if not (isinstance(value, str) and value[:1] in "[{" and _PACKED.match(value)):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value)
    try:
        literal = ast.literal_eval(_PRINTED.sub(_as_literal, value.strip()))
        if not (isinstance(literal, list) and ... in literal):
            return json.loads(json.dumps(literal)) if isinstance(literal, list | dict) else value
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return value
    raise InputError("NumPy left out part of this list ('...'); save the table as Parquet or JSON")


def _as_literal(part: re.Match[str]) -> str:
    """NumPy prints no commas between items, and Python would join such strings into one."""
    value = part["value"] or ""
    return ("None" if value == "nan" else value) + ("," if part["gap"] else "")
