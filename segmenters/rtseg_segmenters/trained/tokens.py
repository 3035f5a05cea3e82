"""A text as arrays of hashed words, numbers and signs."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

# Scripts without spaces are read a character at a time.
_LETTERS = r"[^\W\d_\u3040-\u9fff]++"
_TOKEN = re.compile(rf"({_LETTERS}(?:['’]{_LETTERS})?|\d++(?:[.,]\d++)*+|\\[A-Za-z]++|\S)")
_MIXER = np.uint32(0x9E3779B1)


class Kind(IntEnum):
    WORD = 0
    VARIABLE = 1
    NUMBER = 2
    RELATION = 3
    SIGN = 4
    OPENER = 5
    CLOSER = 6
    PUNCTUATION = 7
    MARKUP = 8
    INLINE = 9
    DISPLAY = 10


class Span(IntEnum):
    """The kinds of `units.find_protected`."""

    INLINE = 0
    BLOCK = 1
    CALL = 2
    OUTPUT = 3


_KINDS = {
    sign: kind
    for kind, signs in {
        Kind.RELATION: r"= < > ≈ ≤ ≥ ≠ ≡ → ⇒ \approx \le \leq \ge \geq \neq \equiv \implies",
        Kind.OPENER: "( [ {",
        Kind.CLOSER: ") ] }",
        Kind.PUNCTUATION: ". , ; : ! ? \" ' “ ” ‘ ’ 。 ， ； ： ！ ？",
        Kind.MARKUP: "* # _ \\ $ ` •",
    }.items()
    for sign in signs.split()
}


class Tokens(NamedTuple):
    starts: np.ndarray
    spellings: np.ndarray
    """A hash of each token, without regard to case."""
    words: np.ndarray
    """The same, but all numbers are alike, as are all variables and all relations."""
    kinds: np.ndarray
    capitals: np.ndarray


def hashed(word: str) -> int:
    return crc32(word.encode(errors="surrogatepass"))


def mixed(name: str, *columns: np.ndarray) -> np.ndarray:
    """For each row, a hash of the feature's name and the columns' values."""
    result = np.full(len(columns[0]), hashed(name), np.uint32)
    for column in columns:
        result = (result ^ column.astype(np.uint32)) * _MIXER
        result ^= result >> 15
    return result


def running_total(values: np.ndarray) -> np.ndarray:
    """For flags or counts: the sum of the rows before each row, and then of all."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), np.int32)
    values.cumsum(0, out=totals[1:])
    return totals


def tokenize(text: str) -> Tokens:
    parts = _TOKEN.split(text)
    starts = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()[:-1:2]
    places = {token: place for place, token in enumerate(dict.fromkeys(parts[1::2]))}
    table = np.array([_described(token) for token in places], np.uint32).reshape(-1, 4)
    rows = np.fromiter(map(places.__getitem__, parts[1::2]), np.intp, len(starts))
    return Tokens(starts, *table.T.take(rows, 1))


def as_prose(tokens: Tokens, spans: np.ndarray, span_kinds: np.ndarray) -> Tokens:
    """Without Markdown's marks, and with one token for each protected span."""
    firsts, ends = tokens.starts.searchsorted(spans).T
    relations = running_total(tokens.kinds == Kind.RELATION)
    display, tool = span_kinds != Span.INLINE, span_kinds >= Span.CALL

    words, kinds = tokens.words.copy(), tokens.kinds.copy()
    kinds[firsts] = np.where(display, Kind.DISPLAY, Kind.INLINE)
    formulas = mixed("formula", display, relations[ends] > relations[firsts])
    words[firsts] = np.where(tool, mixed("tool", span_kinds), formulas)
    depth = np.zeros(len(kinds) + 1, np.int64)
    depth[firsts + 1] += 1
    depth[ends] -= 1
    outside = depth.cumsum()[:-1] == 0
    kept = outside & (kinds != Kind.MARKUP)
    return Tokens(*(column[kept] for column in tokens._replace(words=words, kinds=kinds)))


@lru_cache(maxsize=2**14)
def _described(token: str) -> tuple[int, int, Kind, bool]:
    spelling, kind = token.lower().replace("’", "'"), _kind(token)
    alike = kind in (Kind.NUMBER, Kind.VARIABLE, Kind.RELATION)
    return hashed(spelling), hashed(kind.name if alike else spelling), kind, token[0].isupper()


def _kind(token: str) -> Kind:
    if token[0].isnumeric() and not token[0].isalpha():
        return Kind.NUMBER
    if token[0].isalpha():
        variable = len(token) == 1 and token not in "aI" and token.lower() != token.upper()
        return Kind.VARIABLE if variable else Kind.WORD
    return _KINDS.get(token, Kind.SIGN)
