"""Texts in pieces: each but a text's first starts at a place where a boundary may go."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rtseg_segmenters import units
from rtseg_segmenters.trained.tokens import Kind, Tokens, running_total

_JOINT = re.compile(r"(?:[,;:.!?][\"'”’*]*+\s|[\n\r])\s*+")
_BULLET = r"\\?[-+*•] "
_NUMBER = r"\*{0,2}\(?(?:\d{1,2}|[a-z])\\?[.)]\*{0,2} "
_RULE = r"[-=*_]{3,}+(?!\S)"
_THINK = "think(?:ing)?>"
_ITEM = re.compile(rf"(#++ |\*\*[^\n*]++\*\*:?[^\S\n]*+(?![^\n]))|({_BULLET})|({_NUMBER})")
# These are no steps: a lead joins the text after it, and a closing the text before it.
_LEAD = re.compile(rf"\s*+(?:<{_THINK}\s*+)?(?:{_BULLET}|{_NUMBER})?\s*+")
_CLOSING = re.compile(rf"</{_THINK}|{_RULE}|\Z")
_LIST_MARKUP = re.compile(rf"</?{_THINK}|^[ \t]*+(?:{_BULLET}|{_NUMBER}|{_RULE})", re.MULTILINE)


class Level(IntEnum):
    """The largest unit that starts with a piece."""

    PHRASE = 0
    CLAUSE = 1
    SENTENCE = 2


class Item(IntEnum):
    NONE = 0
    HEADING = 1
    BULLET = 2
    NUMBER = 3


class Pieces(NamedTuple):
    starts: np.ndarray
    levels: np.ndarray
    breaks: np.ndarray
    """0 within a line, 1 after a line end, 2 after a blank line."""
    items: np.ndarray


def without_list_markup(text: str) -> str:
    """Blanks think tags, rules, bullets and list numbers, which would hide a piece's words."""
    return _LIST_MARKUP.sub(lambda found: " " * len(found[0]), text)


def find_pieces(
    texts: Sequence[str], bases: np.ndarray, prose: Tokens, spans: np.ndarray
) -> Pieces:
    """All offsets count in the joined texts, where each starts at its base."""
    levels = _candidates(texts, bases, prose, spans)
    starts = np.flatnonzero(levels >= 0)
    edges = starts.searchsorted(bases).tolist()
    rows = (
        row
        for text, base, first, end in zip(texts, bases.tolist(), edges, edges[1:], strict=False)
        for row in _steps(text, base, starts[first + 1 : end].tolist())
    )
    starts, breaks, items = np.fromiter(rows, np.dtype((np.int64, 3))).T
    return Pieces(starts.copy(), levels[starts], breaks.astype(np.int8), items.astype(np.int8))


def _steps(text: str, base: int, candidates: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """The start, breaks and item of each candidate that can open a step."""
    yield base, 2, _item(text, 0)
    previous, body = 0, _past_lead(text, 0)
    for candidate in candidates:
        start = candidate - base
        if start <= body or _CLOSING.match(text, start):
            continue
        before = text[previous:start]
        gap = before[len(before.rstrip()) :]
        previous = body = start
        if breaks := gap.count("\n") or gap.count("\r"):
            body = _past_lead(text, start)
            yield candidate, min(2, breaks), _item(text, start)
        else:
            yield candidate, 0, 0


def _candidates(
    texts: Sequence[str], bases: np.ndarray, prose: Tokens, spans: np.ndarray
) -> np.ndarray:
    """For each character, the level of the piece that may start there, or -1.

    These are sentences, clauses, and what follows a mark or line end outside spans and brackets.
    """

    def offsets(find: Callable[[str], Iterable[int]]) -> np.ndarray:
        pairs = zip(texts, bases.tolist(), strict=False)
        return np.fromiter((base + at for text, base in pairs for at in find(text)), np.int64)

    sentences = offsets(lambda text: [start for start, _ in units.sentences(text)] or [0])
    joints = offsets(lambda text: map(re.Match.end, _JOINT.finditer(text)))
    joints = joints[spans[:, 0].searchsorted(joints) == spans[:, 1].searchsorted(joints, "right")]
    depth = running_total(prose.kinds == Kind.OPENER) - running_total(prose.kinds == Kind.CLOSER)
    openings = sentences[sentences.searchsorted(joints, "right") - 1]
    bare = depth[prose.starts.searchsorted(joints)] <= depth[prose.starts.searchsorted(openings)]

    levels = np.full(bases[-1], -1, np.int8)
    levels[joints[bare]] = Level.PHRASE
    levels[offsets(lambda text: (start for start, _ in units.clauses(text)))] = Level.CLAUSE
    levels[sentences] = Level.SENTENCE
    return levels


def _item(text: str, start: int) -> int:
    item = _ITEM.match(text, start)
    return (item and item.lastindex) or Item.NONE


def _past_lead(text: str, start: int) -> int:
    lead = _LEAD.match(text, start)
    return lead.end() if lead else start
