"""What a run cost."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Usage:
    """What some work cost. `seconds` leaves loading out."""

    seconds: float = 0.0
    loading_seconds: float = 0.0
    cache_hits: int = 0
    cache_misses: int = 0
    counts: dict[str, int] = field(default_factory=dict)

    def __add__(self, other: "Usage") -> "Usage":
        counts = Counter(self.counts)
        counts.update(other.counts)
        return Usage(
            self.seconds + other.seconds,
            self.loading_seconds + other.loading_seconds,
            self.cache_hits + other.cache_hits,
            self.cache_misses + other.cache_misses,
            dict(counts),
        )

    @property
    def uncached(self) -> bool:
        """Whether `seconds` is a first run's time. Even that has hits, on repeated sentences."""
        return self.seconds > 0 and self.cache_hits <= self.cache_misses / 5
