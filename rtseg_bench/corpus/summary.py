"""How much of a corpus each label covers, and which label follows which."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rtseg_bench.core.hashing import without_space
from rtseg_bench.core.schemas import NO_LABEL
from rtseg_bench.core.traces import Segment
from rtseg_bench.report.plain_text import terminal_table


class LabelSummary:
    def __init__(self) -> None:
        self.traces = 0
        self.segments: Counter[str] = Counter()
        self.characters: Counter[str] = Counter()
        """White space aside, as in the label metrics."""
        self.transitions: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, text: str, segments: Sequence[Segment]) -> None:
        labels = [segment.label or NO_LABEL for segment in segments]
        self.traces += 1
        self.segments.update(labels)
        for label, segment in zip(labels, segments, strict=True):
            self.characters[label] += len(without_space(text[segment.start : segment.end]))
        for label, following in pairwise(labels):
            self.transitions[label][following] += 1

    def as_json(self) -> dict[str, Any]:
        total = self.characters.total()
        labels = {
            label: {
                "segments": self.segments[label],
                "share": characters / total,
                "followed_by": dict(self.transitions[label]),
            }
            for label, characters in self.characters.most_common()
        }
        return {"traces": self.traces, "labels": labels}

    def tables(self) -> str:
        labels = self.as_json()["labels"]
        names = [f"{number} {label}" for number, label in enumerate(labels, 1)]
        shares = [
            (name, row["segments"], f"{row['share']:.1%}")
            for name, row in zip(names, labels.values(), strict=True)
        ]
        transitions = [
            (name, *(row["followed_by"].get(label, 0) for label in labels))
            for name, row in zip(names, labels.values(), strict=True)
        ]
        return (
            terminal_table(("Label", "Segments", "Share of text"), shares)
            + "\n\n"
            + terminal_table(("Followed by", *map(str, range(1, len(labels) + 1))), transitions)
        )
