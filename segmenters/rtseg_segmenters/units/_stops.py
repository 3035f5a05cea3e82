"""Find where sentences end inside one line. sentencex decides, except where maths misleads it."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import sentencex

from ._languages import CONTEXT, awaits_language, continues
from ._mask import BLOCK, INLINE

# sentencex takes quadratic time on unclosed quotes, so it reads a long line in overlapping windows.
WINDOW = 2000
_OVERLAP = 200

_CJK_STOPS = r"\u3002\uff01\uff1f"
_STOPS = rf".!?\u061f\u06d4\u0964{_CJK_STOPS}"
_CLOSERS = r"\"')\]*_\u2019\u201d\u00bb\u300d\u300f\uff09"
_STOP = re.compile(
    rf"[{_STOPS}](?:(?<=[{_CJK_STOPS}])(?![{_STOPS}])[{_CLOSERS}]*+\s*+|[{_CLOSERS}]*+\s++)"
    r"(?=[^,;:=])"
)
_CAPITAL = re.compile(r"[\"'(*_\u201c]*+[A-Z]")


def _after(words: str) -> str:
    return "|".join(rf"(?<=\b{word})" for word in words.split())


_ABBREVIATIONS = (
    "approx aq coeff conc const def eq eqn eqs ineq max min mol resp soln sq temp thm wt"
)
_NEEDS_CAPITAL = re.compile(
    rf"(?:(?<=[\d)}}!{INLINE}])|(?<=\b\w))!"  # a factorial
    rf"|(?<=[\s.{INLINE}{BLOCK}])\.(?!\s++[{INLINE}{BLOCK}])"  # a dot product, dots, or a formula
    rf"|(?i:{_after(_ABBREVIATIONS)})\."
    rf"|[.!?][{_CLOSERS}]++\s++[a-z]"  # a quotation or aside within a sentence
)
# sentencex takes a variable for an initial, and "no" for "number".
_VARIABLE_OR_NO = re.compile(
    rf"(?:(?<=[^\w.][a-uw-z])|(?<=[-+*/=^<>][A-Z])|(?<=[+*/=<>] [A-Z])|{_after('no etc')})\."
    r"|(?<=\b[A-Z])\.\s++(?:Wait|Hmm)"
)
# Matched in the reversed line, as the regex engine finds a literal first character far faster.
_ITEM_REVERSED = re.compile(r"\)\w")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# sentencex can panic on white space outside ASCII, such as a no-break space before a full stop.
_ODD_SPACE = re.compile(r"[^\S ]")
# sentencex ends no sentence inside brackets or quotes, or in the items of a list within the line.
_OPEN_BRACKET = re.compile(r"[(\uff08<{\[][^)\]}>\uff09]*+(?:(?P<open>\Z)|.)")
_OPEN_QUOTE = re.compile(
    # Stops in straight quotes depend on whether the whole line has an even number of them.
    rf'"[^"{_STOPS}]*+[{_STOPS}]*+"|“[^”]*+”|‘[^’]*+’|«[^»]*+»|《[^》]*+》|「[^」]*+」'
    r"|(?P<open>[\"`“‘«»《「‚‛„‟‹])"
)
_LIST_ITEM = re.compile(
    r"(?P<open>[•◦▪▫■□●○⁃⁌⁍◆◇★☆➤➢➣▶▸►]|(?<!\S)[^\W_]++\.\)"
    r"|\A(?:\d++|(?i:[cdilmvx]{2,})|[a-z])\.\s)"
)


def _sentencex_ends(line: str) -> list[int]:
    # sentencex takes primes for quotes and "(a - b)" for a list's item "b)".
    line = _ITEM_REVERSED.sub(")_", line[::-1])[::-1].replace("'", "_")
    if not line.isprintable():  # it refuses lone surrogates
        line = _ODD_SPACE.sub(" ", _SURROGATE.sub("_", line))
    ends = []
    for start in range(0, len(line), WINDOW):
        offset = max(0, start - _OVERLAP)
        window = line[offset : start + WINDOW + _OVERLAP]
        for sentence in sentencex.get_sentence_boundaries("en", window):
            end = offset + sentence["end_index"]
            if start < end <= start + WINDOW:
                ends.append(end)
    return ends


def stop_cuts(line: str) -> Iterator[int]:
    """The starts of all sentences but the first in a masked line, ascending."""
    ends = None
    for stop in _STOP.finditer(line):
        start, cut = stop.span()
        if line[start] == "." and continues(line, start, cut):
            continue
        if _CAPITAL.match(line, cut):
            if _VARIABLE_OR_NO.match(line, start):
                yield cut
                continue
        elif _NEEDS_CAPITAL.match(line, start):
            continue
        if ends is None:
            ends = _sentencex_ends(line)
        if bisect_right(ends, start) < bisect_right(ends, cut):
            yield cut


def stops_decided_until(line: str) -> int | None:
    """The first place from which more of a masked line could change its sentences, if any."""
    doubts = []
    for start in range(0, len(line), WINDOW):
        offset = max(0, start - _OVERLAP)
        if len(line) <= start + WINDOW + _OVERLAP:
            for pattern in (_OPEN_BRACKET, _OPEN_QUOTE, _LIST_ITEM):
                marks = pattern.finditer(line[offset:])
                doubts += [max(start, offset + m.start()) for m in marks if m["open"] is not None]
    for stop in _STOP.finditer(line, max(0, len(line) - CONTEXT)):
        if stop[0][0] == "." and awaits_language(line, *stop.span()):
            doubts.append(stop.start())
    return min(doubts, default=None)
