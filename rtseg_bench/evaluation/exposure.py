"""How far a segmenter had met a benchmark's texts and questions before it was scored on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import trace_hashes
from rtseg_bench.core.traces import Trace
from rtseg_bench.datasets.benchmark import Benchmark, hashes_in
from rtseg_bench.results.model import Exposure, SegmenterInfo
from rtseg_bench.running.weights import Manifest
from rtseg_bench.running.weights_log import Use

NOTHING, OTHER_DATA = "nothing", "other"


@dataclass(frozen=True)
class Training:
    """What the weights behind some predictions had learned of the benchmark."""

    benchmarks: Sequence[str] = ()
    knows_benchmark: bool = False
    in_sample: bool = False
    """Whether a trace may have met weights that were fitted on its text or question."""

    def __or__(self, other: "Training") -> "Training":
        return Training(
            list(dict.fromkeys([*self.benchmarks, *other.benchmarks])),
            self.knows_benchmark or other.knows_benchmark,
            self.in_sample or other.in_sample,
        )

    @classmethod
    def saved(cls, segmenter: SegmenterInfo, exposure: Exposure) -> "Training":
        in_sample = exposure == "in-sample"
        return cls(segmenter.trained_on, in_sample or exposure == "out-of-fold", in_sample)


class WeightsAudit:
    """Holds each use of trained weights against the benchmark that is being run."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._traces = [gold.trace for gold in benchmark.traces]
        self._known: dict[str, tuple[Manifest, dict[str, set[int]]]] = {}

    def of_weights(self, folders: Iterable[str]) -> Training:
        training = Training()
        for manifest, folds in map(self._read, folders):
            training |= Training(manifest.benchmarks, any(folds.values()))
        return training

    def of_uses(self, uses: Sequence[Use]) -> Training:
        try:
            training = self.of_weights(dict.fromkeys(use.folder for use in uses))
        except InputError:  # The weights are gone, so nothing shows that they were harmless.
            return Training(in_sample=True)
        return training | Training(in_sample=any(map(self._is_in_sample, set(uses))))

    def _is_in_sample(self, use: Use) -> bool:
        folds = self._read(use.folder)[1]
        met = [folds[key] for key in (use.text, use.question) if key in folds]
        # A text that is none of the benchmark's may be an altered copy of any of them.
        return any(own - {use.fold} for own in met or folds.values())

    def _read(self, folder: str) -> tuple[Manifest, dict[str, set[int]]]:
        """The manifest, and the folds of the benchmark's traces with each text or question."""
        if folder not in self._known:
            manifest = Manifest.read(Path(folder))
            self._known[folder] = manifest, _folds_by_hash(manifest, self._traces)
        return self._known[folder]


def _folds_by_hash(manifest: Manifest, traces: Iterable[Trace]) -> dict[str, set[int]]:
    folds: dict[str, set[int]] = defaultdict(set)
    for trace in traces:
        fold = manifest.folds.of(trace)
        for key in trace_hashes(trace):
            folds[key] |= set() if fold is None else {fold}
    return dict(folds)


def was_met_in(benchmark: Benchmark, names: Iterable[str]) -> bool:
    """Goes by texts and questions, so that a renamed copy or a sibling trace hides nothing."""
    named = [name for name in names if name not in (NOTHING, OTHER_DATA)]
    try:
        return bool(named and hashes_in(named, benchmark.encoding) & benchmark.hashes)
    except InputError as error:
        raise InputError(
            f"tuned on {error} (or say {NOTHING!r}, or {OTHER_DATA!r} for data of your own)"
        ) from None


def exposure_of(
    benchmark: Benchmark, segmenter: SegmenterInfo, training: Training, *, developed: bool
) -> Exposure:
    if training.in_sample:
        return "in-sample"
    if segmenter.tuned_on is None:
        return "unstated"
    if was_met_in(benchmark, segmenter.tuned_on):
        return "tuned"
    return "out-of-fold" if training.knows_benchmark else "developed" if developed else "unseen"
