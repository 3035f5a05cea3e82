"""What tells whether a segment starts with a piece."""

import numpy as np

from rtseg_segmenters.trained.network import Bag, Block, Table, side_by_side
from rtseg_segmenters.trained.parsed_traces import Count
from rtseg_segmenters.trained.pieces import Item
from rtseg_segmenters.trained.states import States
from rtseg_segmenters.trained.tokens import Kind, hashed, mixed
from rtseg_segmenters.trained.window import Window

_MARKS = [hashed(mark) for mark in ".,:;?"]
_ENDINGS = [hashed(mark) for mark in ".:?"]
_PRECISION = 2**20


def boundary_table(window: Window, states: States | None, labels: np.ndarray) -> Table:
    """`labels` holds the label probabilities of the batch's pieces, in no columns if unlabelled."""
    piece, before = window.pieces[:-1, None], window.neighbour(window.pieces, -1)[:, None]
    table = {
        "words": Block(_words(window), piece, "words"),
        "shape": Block(_apart(window, _shapes(window)), piece, "shape"),
    }
    if labels.size:
        likeness, sides = _label_changes(window, labels[window.read])
        table["likeness"] = Block(_apart(window, likeness), piece, "labels")
        table["sides"] = Block(_apart(window, sides), piece, "labels")
    if states is not None:
        states = states.of(window.read)
        table["mean"] = Block(states.means, np.hstack([piece, before]), "state")
        table["head"] = Block(states.heads, piece, "state")
        table["tail"] = Block(states.tails, before, "state")
    return window.without_context(table)


def _apart(window: Window, columns: np.ndarray) -> np.ndarray:
    """Joining two sentences and splitting one are different decisions, with their own weights."""
    opens = window.opens_sentence[:, None]
    return np.hstack([columns * opens, columns * ~opens], dtype=np.float32)


def _before(window: Window, values: np.ndarray) -> np.ndarray:
    return window.shifted(values, window.pieces, -1)


def _words(window: Window) -> Bag:
    words, opens = window.prose.words, window.opens_sentence
    one, two, three = (window.token(words, window.pieces, step) for step in range(3))
    mark, last, second_last = (
        _before(window, window.token(words, window.pieces, -step)) for step in (1, 2, 3)
    )
    sentence, _ = window.sides(window.sentences)
    place = opens + 2 * (window.breaks > 0)
    joint = mixed("joint", place, np.where(np.isin(mark, _MARKS), mark, 0))
    bag = Bag.of(
        1,
        mixed("layout", window.levels, window.breaks),
        joint,
        mixed("joint and kind", joint, window.token(window.prose.kinds, window.pieces, 0)),
        mixed("joint and first", joint, one),
        mixed("first", one),
        mixed("first here", opens, one),
        mixed("opening", opens, one, two),
        mixed("first three", one, two, three),
        mixed("second", opens, two),
        mixed("last", mark, last),
        mixed("ending", mark, last, second_last),
        mixed("first before", opens, _before(window, one)),
        mixed("opening before", opens, _before(window, one), _before(window, two)),
        mixed("sentence first", place, one[sentence]),
        mixed("sentence opening", place, one[sentence], two[sentence]),
        mixed("both firsts", opens, one[sentence], one),
        mixed("items", place, window.items, window.items[sentence]),
    )
    owners, sizes = window.owners(window.pieces)
    inner = owners < window.count - 1
    nexts = owners[inner] + 1
    return bag.plus(
        (owners, mixed("word after", words, opens[owners]), sizes**-0.5),
        (nexts, mixed("word before", words[inner], opens[nexts]), sizes[inner] ** -0.5),
    )


def _shapes(window: Window) -> np.ndarray:
    prose, pieces, here = window.prose, window.pieces, window.pieces[:-1]
    first, last = (window.token(prose.words, pieces, step) for step in (0, -1))
    first_kind, last_kind = (window.token(prose.kinds, pieces, step) for step in (0, -1))
    mark = _before(window, last)
    columns = [
        window.levels,
        window.breaks > 0,
        window.items[:, None] == [Item.HEADING, Item.BULLET, Item.NUMBER],
        mark[:, None] == _MARKS,
        first_kind[:, None] == [Kind.WORD, Kind.DISPLAY],
        _before(window, last_kind) == Kind.DISPLAY,
        window.token(prose.capitals, pieces, 0),
    ]
    totals = window.totals[:, : Count.RELATIONS + 1]
    for bounds in (pieces, window.sentences, window.lines):
        left, right = window.sides(bounds)
        for start, end in ((left, here), (here, right)):
            counts = (totals[end] - totals[start]).astype(np.float32)
            columns += [
                np.log1p(window.offsets[end] - window.offsets[start]),
                np.log1p(counts[:, [Count.WORDS, Count.RELATIONS]]),
                counts[:, Count.WORDS] / np.maximum(1, counts[:, Count.CONTENT]),
            ]
        columns += [
            window.items[left] != Item.NONE,
            last[right - 1, None] == _ENDINGS,
            mark[left] == hashed(":"),
            first[left] == first,
        ]
    return side_by_side(columns)


def _label_changes(window: Window, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How alike the labels on both sides are, and what they are, up to the sentences' ends."""
    # Whole numbers add up exactly, whatever came before in the window.
    amounts = (labels * _PRECISION).astype(np.int64) * np.diff(window.offsets)[:, None]
    totals = np.vstack([np.zeros_like(amounts[:1]), amounts.cumsum(0)])
    start, end = window.sides(window.sentences)
    left, right = (
        (side / np.maximum(1, side.sum(1, keepdims=True))).astype(np.float32)
        for side in (totals[:-1] - totals[start], totals[end] - totals[:-1])
    )
    likeness = [
        measure.sum(1)
        for before, after in ((left, right), (_before(window, labels), labels))
        for measure in (before * after, abs(before - after))
    ]
    return np.column_stack(likeness), np.hstack([left, right, left * right])
