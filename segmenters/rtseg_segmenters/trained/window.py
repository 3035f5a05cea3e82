"""A run of pieces whose features are built at once, so that memory does not grow with a trace."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rtseg_segmenters.trained.network import Table
from rtseg_segmenters.trained.parsed_traces import ParsedTraces
from rtseg_segmenters.trained.tokens import Tokens

SIZE = 4096
# The pieces that are read beyond each end of a window that lies inside a trace.
OVERLAP = 128


class Window:
    """Units are given as `bounds`: the piece that starts each, and then the number of pieces."""

    def __init__(self, parsed: ParsedTraces, read: slice, kept: slice) -> None:
        self.read = read
        self._kept = slice(kept.start - read.start, kept.stop - read.start)
        edges = slice(read.start, read.stop + 1)
        self.count = read.stop - read.start
        self.offsets, self.totals = parsed.offsets[edges], parsed.totals[edges]
        self.positions = parsed.positions[read]
        _, self.levels, self.breaks, self.items = (column[read] for column in parsed.pieces)
        places = parsed.prose.starts.searchsorted(self.offsets)
        self.prose = Tokens(*(each[places[0] : places[-1]] for each in parsed.prose))
        self.places = places - places[0]
        """As `offsets`, counted in the tokens of `prose`."""
        self.opens_sentence = parsed.opens_sentence[read]
        self.pieces = np.arange(self.count + 1)
        self.sentences, self.lines, self.paragraphs, self.traces = (
            np.flatnonzero(np.concatenate([[True], opens[1:], [True]]))
            for opens in (self.opens_sentence, self.breaks, self.breaks > 1, self.positions == 0)
        )
        self.sentence_of, self.trace_of = self.unit_of(self.sentences), self.unit_of(self.traces)
        self._bases = parsed.bases

    @property
    def trace_lengths(self) -> np.ndarray:
        """For each piece, the length of its trace."""
        traces = self._bases.searchsorted(self.offsets[:-1], "right")
        return np.asarray(self._bases[traces] - self._bases[traces - 1])

    def without_context(self, table: Table) -> Table:
        """Without the examples of the pieces that were read only for their neighbours' sake."""
        return {name: each._replace(views=each.views[self._kept]) for name, each in table.items()}

    def unit_of(self, bounds: np.ndarray) -> np.ndarray:
        """The unit that holds each piece."""
        return np.arange(len(bounds) - 1).repeat(np.diff(bounds))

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
        """For the start of each piece, the nearest bound before it and the nearest after it."""
        units = self.unit_of(bounds)
        return bounds[units[self.neighbour(self.pieces, -1)]], bounds[units + 1]

    def neighbour(self, bounds: np.ndarray, step: int) -> np.ndarray:
        """The unit that lies `step` after each, or the nearest to it in the same trace."""
        traces, edges = self.trace_of[bounds[:-1]], bounds.searchsorted(self.traces)
        wanted = np.arange(step, len(traces) + step)
        return np.asarray(np.minimum(np.maximum(wanted, edges[traces]), edges[traces + 1] - 1))

    def shifted(self, values: np.ndarray, bounds: np.ndarray, step: int) -> np.ndarray:
        """The value of the unit that lies `step` after each; 0 past the ends of its trace."""
        others = self.neighbour(bounds, step)
        found: np.ndarray = values[others]
        found[others != np.arange(step, len(others) + step)] = 0
        return found


def windows(parsed: ParsedTraces) -> Iterator[Window]:
    """Short traces share a window. Where a long one is split depends on that trace alone."""
    start = 0
    for first, end in pairwise(parsed.firsts.tolist()):
        if end - start > SIZE and start < first:
            yield Window(parsed, slice(start, first), slice(start, first))
            start = first
        if end - first > SIZE:
            for at in range(first, end, SIZE):
                read = slice(max(first, at - OVERLAP), min(end, at + SIZE + OVERLAP))
                yield Window(parsed, read, slice(at, min(end, at + SIZE)))
            start = end
    if start < parsed.count:
        yield Window(parsed, slice(start, parsed.count), slice(start, parsed.count))
