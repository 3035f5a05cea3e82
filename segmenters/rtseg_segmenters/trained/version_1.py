"""The one thing that weights of format 1 read and later ones do not: how much text follows."""

import numpy as np

from rtseg_segmenters.trained.network import Table
from rtseg_segmenters.trained.window import Window

# Where those weights have it among the columns of their shapes.
_LABEL_COLUMNS, _BOUNDARY_COLUMN = [20, 21, 21], 14


def with_trace_length(table: Table, window: Window) -> Table:
    """A labeller's or a cutter's table, as those weights know it."""
    lengths, full = window.trace_lengths, dict(table)
    progress = window.positions / lengths

    def insert(name: str, places: list[int], columns: list[np.ndarray]) -> None:
        features = np.insert(np.asarray(table[name].features), places, np.column_stack(columns), 1)
        full[name] = table[name]._replace(features=features)

    if "shape" in table:
        opens, half = window.opens_sentence, np.asarray(table["shape"].features).shape[1] // 2
        places = [_BOUNDARY_COLUMN, _BOUNDARY_COLUMN + half]
        insert("shape", places, [progress * opens, progress * ~opens])
        return full
    for name, bounds in (("piece shape", window.pieces), ("sentence shape", window.sentences)):
        firsts = bounds[:-1]
        after = (lengths - window.positions)[firsts] - np.diff(window.offsets[bounds])
        insert(name, _LABEL_COLUMNS, [progress[firsts], np.exp(-after / 300), np.exp(-after / 50)])
    return full
