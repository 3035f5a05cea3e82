"""How far the protected spans of a growing text are decided.

Two things reach back: a closing delimiter, and a line that makes code or tool use of those above.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from . import _code, _tools
from ._protected import Protected, find_protected, is_delimited

# Each opener, with endings that would close it. Trying them shows whether one is still open. Those
# of the first table are looked for only outside the spans.
_BARE_CLOSERS = (
    (re.compile(r"\\\("), [r"x\\)"]),
    (re.compile(r"\\\["), [r"x\\]"]),
    (re.compile(r"\$"), ["x=$ ", "x $ ", "x$$"]),
    (re.compile(r"\{"), ["}" * 6]),
    (re.compile(r"`{1,3}"), [r"x\g<0>"]),
)
_CLOSERS = (
    (re.compile(r"\\begin\{"), [r"\\end{x}" * 6]),
    (re.compile(r"```|~~~"), [r"\n\g<0>\g<0>"]),
    (re.compile(r"\"\"\"|'''"), [r"\g<0>\nimport os"]),
    (re.compile(r"/\*"), [r"*/\nimport os"]),
    (re.compile(rf"<({_tools.TAG_NAME})[ =>]"), [r"a=b>x</\1>"]),
    (re.compile(r"Observation"), [r"\nThought:"]),
)
# How the patterns that `_protected` tries at a line's start begin, programs aside.
_MAY_OPEN = re.compile(
    r"\s*+(?:\$ |>>> |--- |@@ |\*\*\* |\**+Action|[\w.$-]*?(?:@|Error|Exception)"
    r"|ALTER|CREATE|DELETE|INSERT|SELECT|UPDATE|WITH|File|Traceback|Uncaught"
    r"|diff |error|goroutine|panic|select |thread )"
)
_CHAINED = re.compile(r"\s*+(?:During handling of|The above exception)")


def spans_decided_until(text: str, masked: str, spans: Sequence[Protected]) -> int:
    """No more text can change a span that starts before this offset, nor add one there."""
    until = _lines_decided_until(text, spans)
    for closer in {*_closers(masked, _BARE_CLOSERS), *_closers(text, _CLOSERS)}:
        for now, then in zip_longest(spans, find_protected(text + closer)):
            if now != then:
                until = min(until, *(span.start for span in (now, then) if span))
                break
    # What comes next may extend a span or change its kind, as when a call's output follows.
    visible = len(text[:until].rstrip())
    return min([until, *(span.start for span in spans if span.end >= visible)])


def _closers(text: str, table: Sequence[tuple[re.Pattern[str], list[str]]]) -> Iterator[str]:
    for opener, closers in table:
        distinct = {found[0]: found for found in opener.finditer(text)}
        yield from (found.expand(closer) for found in distinct.values() for closer in closers)


def is_plain(line: str) -> bool:
    """Whether a line that begins so is prose, and opens nothing, however it goes on."""
    return _code.stays_prose(line) and not (_MAY_OPEN.match(line) or _CHAINED.match(line))


def _lines_decided_until(text: str, spans: Sequence[Protected]) -> int:
    """Up to the last line that no pattern from above looks past, and no program takes in."""
    *lines, last = text.split("\n")
    end = len(text) - len(last)
    if is_plain(last):
        # A command or query takes or leaves the next line by how that line ends.
        above = lines[-1] if lines else ""
        start = end - len(above) - 1
        if not _MAY_OPEN.match(above) and not any(
            start < span.end and span.kind != "inline" and not is_delimited(text, span.start)
            for span in spans
        ):
            return len(text)
    for line in reversed(lines):
        start = end - len(line) - 1
        if _code.is_no_code(line) and not _CHAINED.match(line):
            return start if _MAY_OPEN.match(line) else end
        end = start
    return 0
