"""What makes two results runs of the same thing, for the store, the gate and the board."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")

PREDICTIONS = "predictions"
"""The origin of a result that `score` made and that its file's name does not name."""


class Identity(NamedTuple):
    title: str
    """The segmenter's name, and the options that were changed."""
    origin: str | None
    """What was given to --segmenter or --predictions. Old baselines do not say."""
    signature: str
    gold: str
    """What was given to --benchmark."""
    location: str | None = None
    """Tells apart gold files that were given by the same relative path."""

    def replaces(self, earlier: "Identity") -> bool:
        return not self.keys().isdisjoint(earlier.keys())

    def keys(self) -> set[Hashable]:
        """A later run of a row replaces one on the same data, or on its gold before an edit."""
        row, scoring = (self.title, self.origin), self.signature.partition("|")[2]
        return {(row, self.signature), (row, scoring, self.gold, self.location)}


def newest(items: Sequence[Item], identity: Callable[[Item], Identity]) -> list[Item]:
    """Of items in the order of their age, those that no later one replaces."""
    later: set[Hashable] = set()
    kept = []
    for item in reversed(items):
        if later.isdisjoint(keys := identity(item).keys()):
            kept.append(item)
        later |= keys
    return kept[::-1]
