"""A text in pieces: each but the first starts at a place where a cut may go."""

import re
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


def find_pieces(text: str, prose: Tokens, formulas: np.ndarray) -> Pieces:
    rows = [(0, Level.SENTENCE, 2, _item(text, 0))]
    body = _past_lead(text, 0)
    for start, level in sorted(_candidates(text, prose, formulas).items()):
        if start <= body or _CLOSING.match(text, start):
            continue
        before = text[rows[-1][0] : start]
        gap = before[len(before.rstrip()) :]
        breaks = min(2, gap.count("\n") or gap.count("\r"))
        rows.append((start, level, breaks, _item(text, start) if breaks else Item.NONE))
        body = _past_lead(text, start) if breaks else start
    return Pieces(*np.array(rows).T)


def _candidates(text: str, prose: Tokens, formulas: np.ndarray) -> dict[int, Level]:
    """Sentences, clauses, and what follows a mark or line end outside formulas and brackets."""
    sentences = np.array([start for start, _ in units.sentences(text)], np.int64)
    joints = np.array([joint.end() for joint in _JOINT.finditer(text)], np.int64)
    opened, closed = (
        formulas[:, 0].searchsorted(joints),
        formulas[:, 1].searchsorted(joints, "right"),
    )
    joints = joints[opened == closed]

    depth = running_total(prose.kinds == Kind.OPENER) - running_total(prose.kinds == Kind.CLOSER)
    openings = sentences[sentences.searchsorted(joints, "right") - 1]
    bare = depth[prose.starts.searchsorted(joints)] <= depth[prose.starts.searchsorted(openings)]
    return (
        dict.fromkeys(joints[bare].tolist(), Level.PHRASE)
        | dict.fromkeys((start for start, _ in units.clauses(text)), Level.CLAUSE)
        | dict.fromkeys(sentences.tolist(), Level.SENTENCE)
    )


def _item(text: str, start: int) -> int:
    item = _ITEM.match(text, start)
    return (item and item.lastindex) or Item.NONE


def _past_lead(text: str, start: int) -> int:
    lead = _LEAD.match(text, start)
    return lead.end() if lead else start
