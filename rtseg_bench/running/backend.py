"""What a place that runs a segmenter must offer: this process, Ray, or another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from rtseg_bench.core.traces import Prediction, Segment, Trace
from rtseg_bench.core.usage import Usage
from rtseg_bench.running.description import Description


@dataclass(frozen=True)
class BatchResult:
    """One batch's predictions, in the order of its traces."""

    predictions: list[Prediction]
    usage: Usage

    def as_json(self) -> dict[str, Any]:
        predictions = [
            (list(each.segments), each.error, each.cause, list(each.probabilities.items()))
            for each in self.predictions
        ]
        return {"predictions": predictions, "usage": vars(self.usage)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        predictions = [
            Prediction(
                [Segment(*fields) for fields in segments],
                error,
                cause,
                {(start, end): probability for (start, end), probability in probabilities},
            )
            for segments, error, cause, probabilities in data["predictions"]
        ]
        return cls(predictions, Usage(**data["usage"]))


class Backend(Protocol):
    def describe(self) -> Description:
        """Builds the segmenter if need be."""

    def fingerprint(self) -> str:
        """Changes when the same traces might be cut otherwise: the test for resuming a run."""

    def run(self, batches: Iterable[Sequence[Trace]]) -> Iterator[BatchResult]:
        """A result for each batch, in order. Uses of weights go to this process's `weights_log`."""
