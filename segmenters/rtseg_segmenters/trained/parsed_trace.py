"""A trace, taken apart once for all features."""

from enum import IntEnum

import numpy as np

from rtseg_bench import Trace
from rtseg_segmenters.trained.pieces import Level, find_pieces, without_list_markup
from rtseg_segmenters.trained.tokens import (
    Kind,
    Tokens,
    as_prose,
    grams,
    hashed,
    running_total,
    tokenize,
)
from rtseg_segmenters.units import protected_spans

_ECHO_LENGTHS = (1, 2, 4)


class Count(IntEnum):
    """The first columns of `Reading.totals`; those of the echoes follow."""

    CONTENT = 0
    WORDS = 1
    NUMBERS = 2
    RELATIONS = 3
    ASKED_NUMBERS = 4
    NEW_NUMBERS = 5
    BOXES = 6


class ParsedTrace:
    """Units are given as `bounds`: the piece that starts each, and then the number of pieces."""

    def __init__(self, trace: Trace) -> None:
        text = trace.text
        formulas = np.array(protected_spans(text), np.int64).reshape(-1, 2)
        self.trace = trace
        self.tokens = tokenize(without_list_markup(text))
        self.prose = as_prose(text, self.tokens, formulas)
        starts, self.levels, self.breaks, self.items = find_pieces(text, self.prose, formulas)
        self.count = len(starts)
        self.offsets = np.append(starts, len(text))
        self.places = self.prose.starts.searchsorted(self.offsets)
        """As `offsets`, counted in the tokens of `prose`."""
        self.opens_sentence = self.levels == Level.SENTENCE
        self.pieces = np.arange(self.count + 1)
        self.sentences = np.append(np.flatnonzero(self.opens_sentence), self.count)
        self.lines = np.append(np.flatnonzero(self.breaks), self.count)
        self.sentence_of = self.opens_sentence.cumsum() - 1
        flags = _counted(self.tokens, tokenize(trace.question or ""))
        bounds = self.tokens.starts.searchsorted(self.offsets)
        self.totals = np.column_stack([running_total(flag)[bounds] for flag in flags])
        """How many tokens of each sort come before each piece, and before the end."""

    def token(self, column: np.ndarray, bounds: np.ndarray, step: int) -> np.ndarray:
        """Each unit's prose token number `step`, from its end if negative; 0 if it has none."""
        first, end = self.places[bounds[:-1]], self.places[bounds[1:]]
        places = (end if step < 0 else first) + step
        held = (first <= places) & (places < end)
        found = np.zeros(len(places), column.dtype)
        found[held] = column[places[held]]
        return found

    def owners(self, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each prose token, its unit and that unit's number of tokens."""
        sizes = np.diff(self.places[bounds])
        return np.arange(len(sizes)).repeat(sizes), sizes.repeat(sizes)

    def sides(self, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a cut before each piece, the nearest bound before it and the nearest after it."""
        every = self.pieces[:-1]
        before = np.maximum(bounds.searchsorted(every) - 1, 0)
        return bounds[before], bounds[bounds.searchsorted(every, "right")]


def shifted(rows: np.ndarray, step: int) -> np.ndarray:
    """Each row's predecessor (step 1) or successor (-1); zeros past the ends."""
    edge = np.zeros_like(rows[:1])
    return np.concatenate([edge, rows, edge])[1 - step : len(rows) + 1 - step]


def with_neighbours(rows: np.ndarray, count: int) -> np.ndarray:
    """Three columns: the rows, those before them and those after them, of `count` in all."""
    return np.asarray(np.clip(rows[:, None] + [0, -1, 1], 0, count - 1))


def _counted(tokens: Tokens, question: Tokens) -> list[np.ndarray]:
    """A flag for each token and count. An echo is a run that the question or the trace had."""
    content, number = tokens.kinds <= Kind.RELATION, tokens.kinds == Kind.NUMBER
    own, given = tokens.spellings[content], question.spellings[question.kinds <= Kind.RELATION]
    asked, repeated = np.zeros((2, len(_ECHO_LENGTHS), len(content)), bool)
    for row, length in enumerate(_ECHO_LENGTHS):
        runs, firsts, which = np.unique(grams("run", own, length), True, True)
        asked[row, content] = np.isin(runs, grams("run", given, length))[which]
        repeated[row, content] = firsts[which] < np.arange(len(own))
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
