"""What tells whether a segment starts with a piece."""

import numpy as np

from rtseg_segmenters.trained.linear import Bag, Block, Table
from rtseg_segmenters.trained.parsed_trace import Count, ParsedTrace, shifted, with_neighbours
from rtseg_segmenters.trained.pieces import Item
from rtseg_segmenters.trained.states import States
from rtseg_segmenters.trained.tokens import Kind, hashed, mixed, running_total

_MARKS = [hashed(mark) for mark in ".,:;?"]
_ENDINGS = [hashed(mark) for mark in ".:?"]


def cut_table(parsed: ParsedTrace, states: States | None, labels: np.ndarray | None) -> Table:
    """`labels` holds each piece's label probabilities."""
    piece, before, _ = np.hsplit(with_neighbours(parsed.pieces[:-1], parsed.count), 3)
    table = {
        "words": Block(_words(parsed), piece, "words"),
        "shape": Block(_apart(parsed, _shapes(parsed)), piece, "shape"),
    }
    if labels is not None:
        likeness, sides = _label_changes(parsed, labels)
        table["likeness"] = Block(_apart(parsed, likeness), piece, "labels")
        table["sides"] = Block(_apart(parsed, sides), piece, "labels")
    if states is not None:
        table["mean"] = Block(states.means, np.hstack([piece, before]), "state")
        table["head"] = Block(states.heads, piece, "state")
        table["tail"] = Block(states.tails, before, "state")
    return table


def _apart(parsed: ParsedTrace, columns: np.ndarray) -> np.ndarray:
    """Joining two sentences and splitting one are different decisions, with their own weights."""
    opens = parsed.opens_sentence[:, None]
    return np.hstack([columns * opens, columns * ~opens], dtype=np.float32)


def _words(parsed: ParsedTrace) -> Bag:
    words, opens = parsed.prose.words, parsed.opens_sentence
    one, two, three = (parsed.token(words, parsed.pieces, step) for step in range(3))
    mark, last, second_last = (
        shifted(parsed.token(words, parsed.pieces, -step), 1) for step in (1, 2, 3)
    )
    sentence, _ = parsed.sides(parsed.sentences)
    place = opens + 2 * (parsed.breaks > 0)
    joint = mixed("joint", place, np.where(np.isin(mark, _MARKS), mark, 0))
    bag = Bag.of(
        1,
        mixed("layout", parsed.levels, parsed.breaks),
        joint,
        mixed("joint and kind", joint, parsed.token(parsed.prose.kinds, parsed.pieces, 0)),
        mixed("joint and first", joint, one),
        mixed("first", one),
        mixed("first here", opens, one),
        mixed("opening", opens, one, two),
        mixed("first three", one, two, three),
        mixed("second", opens, two),
        mixed("last", mark, last),
        mixed("ending", mark, last, second_last),
        mixed("first before", opens, shifted(one, 1)),
        mixed("opening before", opens, shifted(one, 1), shifted(two, 1)),
        mixed("sentence first", place, one[sentence]),
        mixed("sentence opening", place, one[sentence], two[sentence]),
        mixed("both firsts", opens, one[sentence], one),
        mixed("items", place, parsed.items, parsed.items[sentence]),
    )
    owners, sizes = parsed.owners(parsed.pieces)
    bag = bag.plus(owners, mixed("word after", words, opens[owners]), sizes**-0.5)
    inner = owners < parsed.count - 1
    nexts = owners[inner] + 1
    return bag.plus(nexts, mixed("word before", words[inner], opens[nexts]), sizes[inner] ** -0.5)


def _shapes(parsed: ParsedTrace) -> np.ndarray:
    prose, pieces, here = parsed.prose, parsed.pieces, parsed.pieces[:-1]
    first, last = (parsed.token(prose.words, pieces, step) for step in (0, -1))
    first_kind, last_kind = (parsed.token(prose.kinds, pieces, step) for step in (0, -1))
    mark = shifted(last, 1)
    columns = [
        parsed.levels,
        parsed.breaks > 0,
        parsed.items[:, None] == [Item.HEADING, Item.BULLET, Item.NUMBER],
        mark[:, None] == _MARKS,
        first_kind[:, None] == [Kind.WORD, Kind.DISPLAY],
        shifted(last_kind, 1) == Kind.DISPLAY,
        parsed.token(prose.capitals, pieces, 0),
        parsed.offsets[:-1] / max(1, parsed.offsets[-1]),
    ]
    for bounds in (pieces, parsed.sentences, parsed.lines):
        left, right = parsed.sides(bounds)
        for start, end in ((left, here), (here, right)):
            counts = parsed.totals[end] - parsed.totals[start]
            columns += [
                np.log1p(parsed.offsets[end] - parsed.offsets[start]),
                np.log1p(counts[:, [Count.WORDS, Count.RELATIONS]]),
                counts[:, Count.WORDS] / np.maximum(1, counts[:, Count.CONTENT]),
            ]
        columns += [
            parsed.items[left] != Item.NONE,
            last[right - 1, None] == _ENDINGS,
            mark[left] == hashed(":"),
            first[left] == first,
        ]
    return np.column_stack(columns)


def _label_changes(parsed: ParsedTrace, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How alike the labels on both sides are, and what they are, up to the sentences' ends."""
    totals = running_total(labels * np.diff(parsed.offsets)[:, None])
    start, end = parsed.sides(parsed.sentences)
    left, right = (
        side / (side.sum(1, keepdims=True) + 1e-9)
        for side in (totals[:-1] - totals[start], totals[end] - totals[:-1])
    )
    likeness = [
        measure.sum(1)
        for before, after in ((left, right), (shifted(labels, 1), labels))
        for measure in (before * after, abs(before - after))
    ]
    return np.column_stack(likeness), np.hstack([left, right, left * right])
