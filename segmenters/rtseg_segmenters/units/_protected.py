"""Find the spans of a trace that stay whole: maths, code, tool calls and tool output.

One scan finds them all from left to right, so whatever opens first hides the openers inside it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from . import _code, _tools
from ._delimited import DELIMITED
from ._patterns import LINE_END, SPACE

SpanKind = Literal["inline", "block", "call", "output"]


class Protected(NamedTuple):
    start: int
    end: int
    kind: SpanKind


_BLOCK_OPENERS = ("\\[", "$$", "\\begin")
_FENCES = ("```", "~~~")
_ENDS_LINE = re.compile(LINE_END)
_KINDS: dict[str, SpanKind] = {
    "command": "call",
    "transcript": "output",
    "traceback": "output",
    "listing": "block",
}
# Most lines open like this, and are spared the other tests.
_ORDINARY = (
    r"[\n\\(|\d]|- |\#\#|I[ ']|\*\*(?!Action|\* )"
    r"|(?!Action|Exception|File|String|Traceback|Uncaught)[A-Z][a-z]++[ ,'\u2019]"
)
# Each branch starts with a literal character, which lets the regex engine skip prose quickly.
_SCAN = re.compile(
    rf"{DELIMITED}|<(?=[\w|\uff5c])|\{{(?=\s*+\")|\[(?=TOOL_|\s*+[{{\"])"
    rf"|\n{SPACE}(?!{_ORDINARY})"
    rf"(?:(?P<command>{_tools.COMMAND})|(?P<transcript>{_tools.TRANSCRIPT})"
    rf"|(?P<action>(?=\**+Action))|(?P<traceback>{_tools.TRACEBACK})"
    rf"|(?P<listing>{_code.SQL}|{_code.DIFF})|(?P<program>{_code.PROGRAM}))"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """Patterns that nest are slow to compile, and most traces never need them."""
    return re.compile(pattern)


def _span_at(text: str, match: re.Match[str], limit: int) -> tuple[int, int, SpanKind] | None:
    """The span that a match of the scan opens, if any. None of it lies before `limit`."""
    start, end = match.span()
    if text[start] == "\n":
        if match.lastgroup == "program":
            span = _code.program_span(text, start + 1, limit)
            return span and (*span, "block")
        if match.lastgroup == "action":
            action = _compiled(_tools.ACTION).match(text, end)
            return action and (*action.span(), "call")
        return start, end, _KINDS[match.lastgroup or ""]
    if text[start] in "<[{":
        return _bracketed_span(text, start)
    if text.startswith(_FENCES, start):
        if _tools.OUTPUT_FENCE.match(text, start):
            return start, end, "output"
        called = _tools.CALL_FENCE.match(text, start) or _tools.ANSWERED.match(text, end)
        return start, end, "call" if called else "block"
    return start, end, "block" if text.startswith(_BLOCK_OPENERS, start) else "inline"


def _bracketed_span(text: str, start: int) -> tuple[int, int, SpanKind] | None:
    if text.startswith(("<", "[TOOL_"), start):
        if found := _compiled(_tools.TAGGED_CALL).match(text, start):
            return start, found.end(), "call"
        found = _compiled(_tools.TAGGED_OUTPUT).match(text, start)
        return found and (start, found.end(), "output")
    if not (found := _compiled(_code.JSON).match(text, start)):
        return None
    alone = text[start - 1] == "\n" and _ENDS_LINE.match(text, found.end())
    if alone and _tools.JSON_CALL.match(text, start):
        return start, found.end(), "call"
    return start, found.end(), "block" if alone or "\n" in found[0] else "inline"


def is_delimited(text: str, start: int) -> bool:
    """Whether the span at `start` is a display formula or a fenced block."""
    return text.startswith(_BLOCK_OPENERS + _FENCES, start)


def _trimmed(text: str, start: int, end: int, kind: SpanKind) -> Protected:
    span = text[start:end]
    return Protected(end - len(span.lstrip()) - 1, start + len(span.rstrip()) - 1, kind)


def find_protected(text: str) -> Iterator[Protected]:
    """The spans that stay whole, sorted and disjoint, each with its kind.

    The kind is ``"inline"`` or ``"block"`` for maths and code, and ``"call"`` or ``"output"`` for
    a tool's.

    >>> [span.kind for span in find_protected("Is $x$ prime? <search>91</search>")]
    ['inline', 'call']
    """
    text = "\n" + text  # so that the first line starts like any other; `_trimmed` undoes it
    at = limit = 0
    while match := _SCAN.search(text, at):
        span = _span_at(text, match, limit)
        if not span:
            at = match.start() + 1
            continue
        start, at, kind = span
        if text[match.start()] in "\\$`~":
            yield Protected(start - 1, at - 1, kind)
        else:
            yield (trimmed := _trimmed(text, *span))
            at = trimmed.end + 1
        if kind == "call" and (reply := _compiled(_tools.REPLY).match(text, at)):
            yield (trimmed := _trimmed(text, *reply.span(), "output"))
            at = trimmed.end + 1
        limit = at


def protected_spans(text: str) -> list[tuple[int, int]]:
    """Sorted, disjoint spans of maths, code, tool calls and tool output, with their delimiters.

    >>> protected_spans("It costs $3, so $x = 3$.")
    [(16, 23)]
    """
    return [(start, end) for start, end, _ in find_protected(text)]


def tool_output_spans(text: str) -> list[tuple[int, int]]:
    """The spans that a tool wrote. Each is one unit, but for the white space around it.

    >>> tool_output_spans("<search>Oslo</search> <information>A city.</information> Good.")
    [(22, 56)]
    """
    return [(start, end) for start, end, kind in find_protected(text) if kind == "output"]
