"""Which units of a growing text are final, and from where to cut it next time."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from rtseg_bench import Segment, Settled

from ._clauses import BRACKETS
from ._mask import BLOCK, INLINE, Masked, mask
from ._open_spans import is_plain, spans_decided_until
from ._patterns import UNSPACED
from ._protected import find_protected
from ._sentences import line_bodies, sentence_cuts
from ._stops import WINDOW, stops_decided_until

# These two are matched in the reversed text. In a script without spaces, each sign is a word.
_UNFINISHED_WORD = re.compile(rf"[^\s{UNSPACED}]*+")
_WORD = re.compile(rf"(?=\w)[{UNSPACED}]|(?<=\s)(?:[^\w\s]|_)*+\w[^\s{UNSPACED}]*+")
_INDENT = re.compile(r"\n([^\S\n]*+)")
_BRACKET = re.compile(rf"{BRACKETS}|(?P<open>[(\[{{])")
_WORDS_AFTER_A_STOP = 2
_WORDS_AFTER_A_COMMA = 4
# Enough of a line to see that it is prose, and for the test of a wrapped one.
_LINE_START = 80


def settled_sentences(text: str, _: Sequence[Segment]) -> Settled:
    """For `sentences` and `marker_spans`.

    >>> settled_sentences("It is 4. Now let me see. Take $a. It is so", [])
    Settled(until=20, restart=0)
    """
    growing = _Growing(text)
    return Settled(growing.until, growing.restart())


def settled_clauses(text: str, _: Sequence[Segment]) -> Settled:
    """The clauses of the last sentence wait longer, and for any bracket to close."""
    growing = _Growing(text)
    masked, sentence = growing.masked.text, growing.starts[-1]
    until = _before_words(masked, growing.horizon, _WORDS_AFTER_A_COMMA)
    brackets = _BRACKET.finditer(masked, sentence, growing.horizon)
    until = min([until, *(found.start() for found in brackets if found["open"])])
    return Settled(max(sentence, until), growing.restart())


class _Growing:
    def __init__(self, text: str) -> None:
        unfinished = _UNFINISHED_WORD.match(text[::-1])
        self.text = text = text[: len(text) - (unfinished.end() if unfinished else 0)]
        self.spans = list(find_protected(text))
        whole = mask(text, self.spans)
        self.horizon = end = spans_decided_until(text, whole.text, self.spans)
        """The masked text, and sentencex's view of it, are decided up to here."""
        self.masked = Masked(whole.text[:end], [edge for edge in whole.tool_edges if edge < end])
        masked = self.masked.text
        self.bodies = list(line_bodies(self.masked))
        self.until = _before_words(masked, end, _WORDS_AFTER_A_STOP)
        for body, stop in self.bodies:
            # The line may go on, or be joined by the next.
            if body <= self.until < stop:
                doubt = stops_decided_until(masked[body:stop].rstrip())
                self.horizon = end if doubt is None else body + doubt
        self.until = _before_words(masked, self.horizon, _WORDS_AFTER_A_STOP)
        cuts = sentence_cuts(self.masked)
        self.starts = [0, *cuts[: bisect_right(cuts, self.until)]]

    def restart(self) -> int:
        return max(self._last_line(), self._inside_a_long_line())

    def _last_line(self) -> int:
        """The last that opens a sentence. A tool's output needs its call in view."""
        starts = set(self.starts) - {span.start for span in self.spans if span.kind == "output"}
        lines = _INDENT.finditer(self.text, 0, self.starts[-1])
        return max((line.start(1) for line in lines if line.end() in starts), default=0)

    def _inside_a_long_line(self) -> int:
        """From there, sentencex's windows lie as before, and the first one's answers are spent."""
        sentence, masked = self.starts[-1], self.masked.text
        body = max((body for body, _ in self.bodies if body < sentence), default=sentence)
        start = body + ((sentence - body - 1) // WINDOW - 1) * WINDOW
        if start <= body or masked[start] in (INLINE, BLOCK) or not masked[start].isalpha():
            return 0
        opening = self.text[start : start + _LINE_START]
        bare = next(line_bodies(Masked(masked[start:], [])))[0] == 0
        return start if bare and "\n" not in opening and is_plain(opening + " ") else 0


def _before_words(masked: str, end: int, count: int) -> int:
    """The last offset that has so many whole words between it and `end`."""
    words = _WORD.finditer(masked[:end][::-1])
    return next((end - word.end() for n, word in enumerate(words, 1) if n == count), 0)
