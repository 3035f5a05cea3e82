"""What tells a piece's label: its own words and shape, and those of its sentence."""

import numpy as np

from rtseg_segmenters.trained.linear import Bag, Block, Table
from rtseg_segmenters.trained.parsed_trace import Count, ParsedTrace, shifted, with_neighbours
from rtseg_segmenters.trained.pieces import Item
from rtseg_segmenters.trained.states import States
from rtseg_segmenters.trained.tokens import grams, hashed, mixed

_EARLY_TOKENS = 6


def label_table(parsed: ParsedTrace, states: States | None) -> Table:
    piece, sentence = parsed.pieces[:-1, None], parsed.sentence_of[:, None]
    around = with_neighbours(parsed.sentence_of, len(parsed.sentences) - 1)
    table = {
        "piece words": Block(_words(parsed, parsed.pieces), piece, "words"),
        "sentence words": Block(_words(parsed, parsed.sentences), sentence, "words"),
        "piece shape": Block(_shapes(parsed, parsed.pieces), piece, "shape"),
        "sentence shape": Block(_shapes(parsed, parsed.sentences), around, "shape"),
    }
    if states is None:
        return table
    firsts = np.hstack([piece, parsed.sentences[sentence]])
    lasts = np.hstack([piece, parsed.sentences[sentence + 1] - 1])
    return table | {
        "piece mean": Block(states.means, piece, "state"),
        "sentence mean": Block(states.merged(parsed.sentences), around, "state"),
        "head": Block(states.heads, firsts, "state"),
        "tail": Block(states.tails, lasts, "state"),
    }


def _words(parsed: ParsedTrace, bounds: np.ndarray) -> Bag:
    words = parsed.prose.words
    one, two, three, second_last, last = (
        parsed.token(words, bounds, step) for step in (0, 1, 2, -2, -1)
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
    neighbours = Bag.of(
        0.25,
        mixed("opening before", shifted(opening, 1)),
        mixed("last before", shifted(last, 1)),
        mixed("first before", shifted(one, 1)),
        mixed("first after", shifted(one, -1)),
    )
    owners, sizes = parsed.owners(bounds)
    places = np.arange(len(words)) - parsed.places[bounds][owners]
    early, paired = places < _EARLY_TOKENS, places < sizes - 1
    return (
        ends.plus(*neighbours[1:])
        .plus(owners, mixed("word", words), sizes**-0.5)
        .plus(owners[paired], grams("pair", words, 2)[paired], sizes[paired] ** -0.5)
        .plus(owners[early], mixed("early", words[early]), np.full(early.sum(), 0.4))
    )


def _shapes(parsed: ParsedTrace, bounds: np.ndarray) -> np.ndarray:
    firsts, edges = bounds[:-1], parsed.offsets[bounds]
    before, after = edges[:-1], edges[-1] - edges[1:]
    counts = np.diff(parsed.totals[bounds], axis=0)
    last = parsed.token(parsed.prose.words, bounds, -1)
    columns = [
        np.log1p(np.diff(edges)),
        np.log1p(counts[:, [Count.WORDS, Count.NUMBERS, Count.RELATIONS]]),
        counts[:, 1:] / np.maximum(1, counts[:, [Count.CONTENT]]),
        counts[:, Count.RELATIONS : Count.BOXES + 1] > 0,
        before / max(1, edges[-1]),
        np.exp(-before / 300),
        np.exp(-after / 300),
        np.exp(-after / 50),
        np.append(parsed.breaks, 2)[np.column_stack([firsts, bounds[1:]])] > 0,
        parsed.opens_sentence[firsts],
        parsed.items[firsts, None] == [Item.HEADING, Item.BULLET, Item.NUMBER],
        last[:, None] == [hashed(":"), hashed("?")],
    ]
    return np.column_stack(columns).astype(np.float32)
