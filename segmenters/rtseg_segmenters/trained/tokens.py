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
_DISPLAY_OPENERS = ("\\[", "$$", "\\begin", "```", "~~~")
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


def grams(name: str, hashes: np.ndarray, length: int) -> np.ndarray:
    """A hash of the `length` tokens that start at each token."""
    padded = np.concatenate([hashes, np.zeros(length, np.uint32)])
    return mixed(name, *(padded[step : step + len(hashes)] for step in range(length)))


def running_total(values: np.ndarray) -> np.ndarray:
    """The sum of the rows before each row, and then of all."""
    return np.concatenate([np.zeros((1, *values.shape[1:]), np.int64), values.cumsum(0)])


def tokenize(text: str) -> Tokens:
    parts = _TOKEN.split(text)
    starts = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()[:-1:2]
    places = {token: place for place, token in enumerate(dict.fromkeys(parts[1::2]))}
    table = np.array([_described(token) for token in places], np.uint32).reshape(-1, 4)
    rows = np.fromiter(map(places.__getitem__, parts[1::2]), np.intp, len(starts))
    return Tokens(starts, *table.T[:, rows])


def as_prose(text: str, tokens: Tokens, formulas: np.ndarray) -> Tokens:
    """Without Markdown's marks, and with one token for each formula or piece of code."""
    firsts, ends = tokens.starts.searchsorted(formulas).T
    relations = running_total(tokens.kinds == Kind.RELATION)
    display = np.array([text.startswith(_DISPLAY_OPENERS, at) for at in formulas[:, 0]], bool)

    words, kinds = tokens.words.copy(), tokens.kinds.copy()
    kinds[firsts] = np.where(display, Kind.DISPLAY, Kind.INLINE)
    words[firsts] = mixed("formula", display, relations[ends] > relations[firsts])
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
