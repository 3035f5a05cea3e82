"""What tells a piece's label: its own words and shape, and those of its sentence.

Nothing tells how much text follows, so an unfinished trace is labelled as a whole one is.
"""

import numpy as np

from rtseg_segmenters.trained.network import Bag, Block, Table, side_by_side
from rtseg_segmenters.trained.parsed_traces import Count
from rtseg_segmenters.trained.pieces import Item
from rtseg_segmenters.trained.states import States
from rtseg_segmenters.trained.tokens import hashed, mixed
from rtseg_segmenters.trained.window import Window

_EARLY_TOKENS = 6
# A check or a doubt lasts: so many first tokens of so many sentences before are read too.
_EARLIER_TOKENS, _EARLIER_SENTENCES = 5, 4


def label_table(window: Window, states: States | None) -> Table:
    pieces, sentences = window.pieces, window.sentences
    piece, sentence = pieces[:-1, None], window.sentence_of[:, None]
    around = np.column_stack([window.neighbour(sentences, step) for step in (0, -1, 1)])
    around = around[window.sentence_of]
    table = {
        "piece words": Block(_words(window, pieces), piece, "words"),
        "sentence words": Block(_words(window, sentences), sentence, "words"),
        "earlier words": Block(_earlier_words(window), sentence, "words"),
        "piece shape": Block(_shapes(window, pieces), piece, "shape"),
        "sentence shape": Block(_shapes(window, sentences), around, "shape"),
    }
    if states is None:
        return window.without_context(table)
    states = states.of(window.read)
    firsts = np.hstack([piece, sentences[sentence]])
    lasts = np.hstack([piece, sentences[sentence + 1] - 1])
    table |= {
        "piece mean": Block(states.means, piece, "state"),
        "sentence mean": Block(states.merged(sentences), around, "state"),
        "head": Block(states.heads, firsts, "state"),
        "tail": Block(states.tails, lasts, "state"),
    }
    return window.without_context(table)


def _words(window: Window, bounds: np.ndarray) -> Bag:
    words = window.prose.words
    one, two, three, second_last, last = (
        window.token(words, bounds, step) for step in (0, 1, 2, -2, -1)
    )
    opening = mixed("opening", one, two)
    ends = Bag.of(
        0.5,
        mixed("first", one),
        opening,
        mixed("first three", one, two, three),
        mixed("last", last),
        mixed("ending", second_last, last),
        mixed("ends", one, last),
    )
    before = Bag.of(
        0.25,
        mixed("opening before", window.shifted(opening, bounds, -1)),
        mixed("last before", window.shifted(last, bounds, -1)),
        mixed("first before", window.shifted(one, bounds, -1)),
    )
    following = window.shifted(one, bounds, 1)
    followed = np.flatnonzero(following)
    owners, sizes = window.owners(bounds)
    places, shares = np.arange(len(words)) - window.places[bounds][owners], sizes**-0.5
    early, paired = np.flatnonzero(places < _EARLY_TOKENS), np.flatnonzero(places < sizes - 1)
    return ends.plus(
        before[1:],
        (followed, mixed("first after", following[followed]), np.full(len(followed), 0.25)),
        (owners, mixed("word", words), shares),
        (owners[paired], mixed("pair", words[paired], words[paired + 1]), shares[paired]),
        (owners[early], mixed("early", words[early]), np.full(len(early), 0.4)),
    )


def _earlier_words(window: Window) -> Bag:
    """How each sentence's paragraph opens, and how the sentences before it do."""
    sentences, paragraphs = window.sentences, window.paragraphs
    tokens = [window.token(window.prose.words, sentences, step) for step in range(_EARLIER_TOKENS)]
    opener = window.sentence_of[paragraphs[window.unit_of(paragraphs)[sentences[:-1]]]]
    bag = Bag.of(0.25, *(mixed(f"paragraph {n}", *tokens[:n])[opener] for n in (1, 2, 3)))
    cells = []
    for back in range(_EARLIER_SENTENCES):
        earlier = window.shifted(np.column_stack(tokens), sentences, -1 - back)
        rows, _ = earlier.nonzero()
        keys = mixed("earlier", earlier[earlier != 0])
        cells.append((rows, keys, np.full(len(rows), 0.25 * 0.75**back)))
    return bag.plus(*cells)


def _shapes(window: Window, bounds: np.ndarray) -> np.ndarray:
    firsts = bounds[:-1]
    counts = np.diff(window.totals[bounds], axis=0).astype(np.float32)
    last = window.token(window.prose.words, bounds, -1)
    columns = [
        np.log1p(np.diff(window.offsets[bounds])),
        np.log1p(counts[:, [Count.WORDS, Count.NUMBERS, Count.RELATIONS]]),
        counts[:, 1:] / np.maximum(1, counts[:, [Count.CONTENT]]),
        counts[:, Count.RELATIONS : Count.BOXES + 1] > 0,
        np.exp(-window.positions[firsts] / 300),
        np.append(window.breaks, 2)[np.column_stack([firsts, bounds[1:]])] > 0,
        window.opens_sentence[firsts],
        window.items[firsts, None] == [Item.HEADING, Item.BULLET, Item.NUMBER],
        last[:, None] == [hashed(":"), hashed("?")],
    ]
    return side_by_side(columns)
