"""A batch of traces, taken apart at once for all features."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np

from rtseg_bench import Trace
from rtseg_segmenters.trained.pieces import Level, find_pieces, without_list_markup
from rtseg_segmenters.trained.tokens import (
    Kind,
    Span,
    Tokens,
    as_prose,
    hashed,
    mixed,
    running_total,
    tokenize,
)
from rtseg_segmenters.units import find_protected

_ECHO_LENGTHS = (1, 2, 4)


class Count(IntEnum):
    """The first columns of `ParsedTraces.totals`; those of the echoes follow."""

    CONTENT = 0
    WORDS = 1
    NUMBERS = 2
    RELATIONS = 3
    ASKED_NUMBERS = 4
    NEW_NUMBERS = 5
    BOXES = 6


class ParsedTraces:
    """Offsets count in the joined texts, each of which is followed by a line end."""

    def __init__(self, traces: Sequence[Trace]) -> None:
        self.traces = traces
        texts = [trace.text for trace in traces]
        text, self.bases = _joined(texts)
        protected = [
            (base + start, base + end, Span[kind.upper()])
            for own, base in zip(texts, self.bases.tolist(), strict=False)
            for start, end, kind in find_protected(own)
        ]
        spans, kinds = np.hsplit(np.array(protected, np.int64).reshape(-1, 3), [2])
        tokens = tokenize(without_list_markup(text))
        self.token_starts = tokens.starts
        self.prose = as_prose(tokens, spans, kinds[:, 0])
        self.pieces = find_pieces(texts, self.bases, self.prose, spans)
        self.count = len(self.pieces.starts)
        self.opens_sentence = self.pieces.levels == Level.SENTENCE
        self.offsets = np.append(self.pieces.starts, len(text))
        letters = (np.diff(self.offsets) <= len("A. ")) & (self.pieces.breaks > 0)
        self.follows_list_letter = np.roll(letters, 1) & ~self.opens_sentence
        self.firsts = self.offsets.searchsorted(self.bases)
        """Each trace's first piece, and then the number of pieces."""
        self.positions = self.pieces.starts - self.bases[:-1].repeat(np.diff(self.firsts))
        """Where each piece starts in its own trace."""
        self.outputs = np.zeros(self.count, bool)
        """Which pieces a tool wrote."""
        holders = self.offsets.searchsorted(spans[:, 0], "right") - 1
        self.outputs[holders[kinds[:, 0] == Span.OUTPUT]] = True

        edges = tokens.starts.searchsorted(self.offsets)
        flags = _counted(tokens, self.bases, [trace.question or "" for trace in traces])
        self.totals = np.stack([running_total(flag)[edges] for flag in flags], 1)
        """How many tokens of each sort come before each piece, and before the end."""

    def each(self) -> Iterator[tuple[slice, np.ndarray]]:
        """For each trace, its pieces, and their offsets in its own text followed by its length."""
        for trace, (first, end) in zip(self.traces, pairwise(self.firsts.tolist()), strict=True):
            yield slice(first, end), np.append(self.positions[first:end], len(trace.text))


def _joined(texts: Sequence[str]) -> tuple[str, np.ndarray]:
    return "\n".join([*texts, ""]), np.cumsum([0, *(len(text) + 1 for text in texts)])


def _counted(tokens: Tokens, bases: np.ndarray, questions: Sequence[str]) -> list[np.ndarray]:
    """A flag for each token and count. An echo is a run that the question or the trace had."""
    question_text, question_bases = _joined(questions)
    given = tokenize(question_text)
    content, number = tokens.kinds <= Kind.RELATION, tokens.kinds == Kind.NUMBER
    given_content = given.kinds <= Kind.RELATION
    # Each question and then its trace, in one row: texts 0 and 1, 2 and 3, and so on.
    texts = np.append(
        2 * question_bases.searchsorted(given.starts[given_content], "right"),
        2 * bases.searchsorted(tokens.starts[content], "right") + 1,
    )
    order = texts.argsort(kind="stable")
    spellings = np.append(given.spellings[given_content], tokens.spellings[content])[order]
    texts = texts[order].astype(np.int32)

    asked, repeated = np.zeros((2, len(_ECHO_LENGTHS), len(content)), bool)
    own = texts % 2 == 1
    for row, length in enumerate(_ECHO_LENGTHS):
        asked[row, content], repeated[row, content] = _echoes(spellings, texts, length)[:, own]
    return [
        content,
        tokens.kinds == Kind.WORD,
        number,
        tokens.kinds == Kind.RELATION,
        number & asked[0],
        number & ~repeated[0],
        tokens.spellings == hashed("\\boxed"),
        *asked,
        *repeated,
    ]


def _echoes(spellings: np.ndarray, texts: np.ndarray, length: int) -> np.ndarray:
    """Whether the run that starts at each token was in the question, and in its own text."""
    places = np.arange(len(texts))
    padded, padded_texts = (
        np.append(each, np.zeros(length, each.dtype)) for each in (spellings, texts)
    )
    steps = [slice(step, step + len(texts)) for step in range(length)]
    runs = mixed("run", *(padded[step] * (padded_texts[step] == texts) for step in steps))
    # Sorted, equal runs lie side by side in the order of their places.
    ranked = np.sort(runs.astype(np.int64) << 31 | places)
    order = ranked & (2**31 - 1)
    runs, texts = ranked >> 31, texts[order]
    follows = np.diff(runs, prepend=-1) == 0
    opens = ~follows | (np.diff(texts // 2, prepend=-1) != 0)
    found = np.zeros((2, len(order)), bool)
    found[0, order] = texts[np.maximum.accumulate(places * opens)] % 2 == 0
    found[1, order] = follows & (np.diff(texts, prepend=-1) == 0)
    return found
