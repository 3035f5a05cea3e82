"""The measures of each trace, from its counts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rtseg_bench.corpus.analysis.table import Table

_KINDS = {
    "characters": "characters in a trace",
    "steps": "steps in a trace",
    "share": "share of the text",
    "length": "characters in a step",
    "position": "place in the trace",
    "transition": "share of next runs",
}
_FRACTIONS = ("share", "position", "transition")


class Measure(NamedTuple):
    kind: str
    label: str = ""
    following: str = ""

    @property
    def name(self) -> str:
        """As in the CSV files."""
        labels = ">".join(filter(None, self[1:]))
        return f"{self.kind}:{labels}" if labels else self.kind

    @property
    def title(self) -> str:
        labels = " to ".join(filter(None, self[1:]))
        return f"{labels}: {_KINDS[self.kind]}" if labels else _KINDS[self.kind].capitalize()

    @property
    def is_fraction(self) -> bool:
        return self.kind in _FRACTIONS

    def format(self, value: float | None, sign: str = "") -> str:
        if value is None or math.isnan(value):
            return "-"
        if self.is_fraction:
            return f"{value:{sign}.1%}"
        return f"{value:{sign},.{0 if self.kind == 'characters' else 1}f}"


def label_numbers(table: Table) -> list[int]:
    """In the schema's order, else by name. Text without a label comes last, if there is any."""
    labels, known = table.labels, table.schema.labels if table.schema else ()
    place = {label: number for number, label in enumerate(known)}
    order = sorted(
        range(1, len(labels)), key=lambda n: (place.get(labels[n], len(place)), labels[n])
    )
    return order + [0] * bool(table.rows[:, 0, 0].any())


def measures(table: Table) -> Iterator[tuple[list[Measure], np.ndarray]]:
    """A few measures at a time, with a row for each trace; NaN where a trace has no value."""
    order = label_numbers(table)
    labels = [table.labels[number] for number in order]
    characters, steps, places = (table.rows[:, order, column].astype(float) for column in range(3))
    total = characters.sum(1, keepdims=True)
    yield [Measure("characters"), Measure("steps")], np.column_stack([total, steps.sum(1)])
    yield [Measure("share", label) for label in labels], _ratio(characters, total)
    yield [Measure("steps", label) for label in labels], steps
    yield [Measure("length", label) for label in labels], _ratio(characters, steps)
    yield [Measure("position", label) for label in labels], _ratio(places, characters)
    for number, label in zip(order, labels, strict=True):
        # Where the next step has another label, a run ends.
        if others := [other for other in order if other != number]:
            following = table.rows[:, number, np.add(others, 3)].astype(float)
            names = [Measure("transition", label, table.labels[other]) for other in others]
            yield names, _ratio(following, following.sum(1, keepdims=True))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.asarray(above / np.where(below > 0, below, np.nan))
