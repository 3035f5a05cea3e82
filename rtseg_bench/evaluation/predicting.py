"""A benchmark's traces through a runner, with a watch on the weights that they meet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rtseg_bench.core.traces import Prediction, Segment
from rtseg_bench.core.usage import Usage
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.assemble import inputs_of
from rtseg_bench.evaluation.exposure import Training, WeightsAudit
from rtseg_bench.running import weights_log
from rtseg_bench.running.runner import Runner


@dataclass
class Work:
    """What has been done so far for one segmenter on one benchmark."""

    predictions: dict[int, Prediction] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    training: Training = field(default_factory=Training)

    def add(self, other: "Work") -> None:
        self.predictions |= other.predictions
        self.usage += other.usage
        self.training |= other.training

    def in_order(self) -> list[Prediction]:
        return [self.predictions[index] for index in range(len(self.predictions))]

    def as_json(self) -> dict[str, Any]:
        """Without the failures, which a resumed run tries again."""
        done = [
            (i, list(each.segments)) for i, each in self.predictions.items() if each.error is None
        ]
        return {"done": done, "usage": vars(self.usage), "training": vars(self.training)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Work":
        done = {i: Prediction([Segment(*fields) for fields in own]) for i, own in data["done"]}
        return cls(done, Usage(**data["usage"]), Training(**data["training"]))


def predict(
    runner: Runner,
    benchmark: Benchmark,
    work: Work,
    *,
    gold_boundaries: bool = False,
    on_batch: Callable[[Work], None] = lambda _: None,
) -> Work:
    """Adds to `work` the predictions that it lacks, and what their weights had learned."""
    inputs, audit = inputs_of(benchmark, gold_boundaries=gold_boundaries), WeightsAudit(benchmark)
    missing = [index for index in range(len(inputs)) if index not in work.predictions]
    waiting = iter(missing)
    with weights_log.recording() as uses:
        for batch in runner.stream(inputs[index] for index in missing):
            found = {next(waiting): prediction for prediction in batch.predictions}
            work.add(new := Work(found, batch.usage, audit.of_uses(uses())))
            on_batch(new)
    work.training |= audit.of_weights(
        str(setup.weights) for setup in runner.backend.describe().trained.values()
    )
    return work
