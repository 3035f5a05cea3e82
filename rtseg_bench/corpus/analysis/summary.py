"""How much of a corpus each label covers, and which label follows which."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.analysis.counts import LabelCounter
from rtseg_bench.report.plain_text import terminal_table


class LabelSummary:
    def __init__(self) -> None:
        self.traces = 0
        self.segments: Counter[str] = Counter()
        self.characters: Counter[str] = Counter()
        """White space aside, as in the label metrics."""
        self.transitions: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, text: str, segments: Sequence[Segment]) -> None:
        counter = LabelCounter()
        characters, steps, _, followed_by, _ = counter.count(text, segments)
        self.traces += 1
        for number in steps.nonzero()[0]:
            label = counter.labels[number]
            self.segments[label] += int(steps[number])
            self.characters[label] += int(characters[number])
            for following in followed_by[number].nonzero()[0]:
                self.transitions[label][counter.labels[following]] += int(
                    followed_by[number, following]
                )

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
