"""A segmenter with its options, run in batches so that one bad trace costs only itself."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError, describe
from rtseg_bench.core.hashing import digest, file_digest
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import check_length, validate_segments
from rtseg_bench.core.traces import Prediction, Segment, Trace
from rtseg_bench.core.usage import Usage
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.environment import hardware, library_versions
from rtseg_bench.plugins.functions import as_segments
from rtseg_bench.plugins.lookup import find_segmenter, source_digest
from rtseg_bench.plugins.options import as_json, validated_options
from rtseg_bench.plugins.segmenter import Context, ModelInfo, Segmenter, SegmenterSpec, imported
from rtseg_bench.running.out_of_fold import CrossFitted, Manifest

MAX_BATCH_TRACES = 1024


@dataclass(frozen=True)
class BatchResult:
    """One batch's predictions, in the order of its traces."""

    predictions: list[Prediction]
    usage: Usage

    def as_json(self) -> dict[str, Any]:
        predictions = [(list(each.segments), each.error) for each in self.predictions]
        return {"predictions": predictions, "usage": vars(self.usage)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "BatchResult":
        predictions = [
            Prediction([Segment(*fields) for fields in segments], error)
            for segments, error in data["predictions"]
        ]
        return cls(predictions, Usage(**data["usage"]))


class Runner:
    """`Runner("surprisal", {"window": 10}).predict(traces)`; without a cache, one in memory."""

    def __init__(
        self,
        segmenter: str | SegmenterSpec,
        options: Mapping[str, Any] | None = None,
        cache: OutputCache | None = None,
    ) -> None:
        self.spec = find_segmenter(segmenter) if isinstance(segmenter, str) else segmenter
        self.source = segmenter
        self.name = self.spec.name
        self.values = dict(options or {})
        self.context = Context(cache or OutputCache())
        self.weights: Path | None = None
        self.manifest: Manifest | None = None
        if self.spec.trainer:
            self.weights, self.manifest = _weights(self.spec, self.values.get("weights"))
        trained_with = self.manifest.options if self.manifest else {}
        self.options = validated_options(self.spec, trained_with | self.values)

    def with_options(self, options: Mapping[str, Any]) -> "Runner":
        return Runner(self.source, self.values | dict(options), self.context.cache)

    @cached_property
    def segmenter(self) -> Segmenter:
        try:
            with self.context.loading(), redirect_stdout(sys.stderr):
                if self.weights and self.manifest:
                    return CrossFitted(self.weights, self.manifest, self._build)
                return self._build()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot start {self.name}: {describe(error)}") from error

    def unload(self) -> None:
        self.__dict__.pop("segmenter", None)

    @property
    def schema(self) -> Schema | None:
        """The declared schema; None if there are no labels, or they are free."""
        return self.segmenter.schema or (None if self.manifest else self.spec.schema)

    @property
    def model(self) -> ModelInfo | None:
        return self.segmenter.model

    @property
    def hardware(self) -> str:
        return hardware(self.model.device if self.model else None)

    def fingerprint(self) -> str:
        """Changes when the same traces might be cut otherwise: the test for resuming a run."""
        weights = sorted(self.weights.rglob("*")) if self.weights else []
        return digest(
            self.name,
            as_json(self.options),
            repr(self.model),
            library_versions(),
            source_digest(self.source) if isinstance(self.source, str) else None,
            [file_digest(path) for path in weights if path.is_file()],
        )

    def predict(self, traces: Iterable[Trace]) -> list[Prediction]:
        return [each for batch_result in self.stream(traces) for each in batch_result.predictions]

    def stream(self, traces: Iterable[Trace]) -> Iterator[BatchResult]:
        """An outcome for each batch, in order. Reads only one batch ahead."""
        return map(self.run_batch, self.batches(traces))

    def batches(self, traces: Iterable[Trace]) -> Iterator[list[Trace]]:
        batch, size = [], 0
        for trace in traces:
            batch.append(trace)
            size += len(trace.text)
            if size >= self.segmenter.batch_characters or len(batch) == MAX_BATCH_TRACES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def run_batch(self, traces: Sequence[Trace]) -> BatchResult:
        for trace in traces:
            check_length(trace.text)
        segmenter, context, cache = self.segmenter, self.context, self.context.cache
        hits, misses, loaded = cache.hits, cache.misses, context.loading_seconds
        started = time.perf_counter()
        # A plug-in's prints must not land in the JSON on standard output.
        with redirect_stdout(sys.stderr):
            predictions = self._isolating_failures(segmenter, traces)
        usage = Usage(
            time.perf_counter() - started - (context.loading_seconds - loaded),
            context.loading_seconds,
            cache.hits - hits,
            cache.misses - misses,
            dict(context.counts),
        )
        context.loading_seconds = 0.0
        context.counts.clear()
        return BatchResult(predictions, usage)

    def _build(self, weights: Path | None = None) -> Segmenter:
        options = self.options.model_copy(update={"weights": weights}) if weights else self.options
        segmenter = imported(self.spec.factory)(options, self.context)
        if not isinstance(segmenter, Segmenter):
            raise TypeError(f"its factory returned a {type(segmenter).__name__}, not a Segmenter")
        return segmenter

    def _isolating_failures(
        self, segmenter: Segmenter, traces: Sequence[Trace]
    ) -> list[Prediction]:
        counts = self.context.counts.copy()
        try:
            answers = list(segmenter.segment(traces))
            if len(answers) != len(traces):
                raise ValueError(f"got {len(answers)} answers for {len(traces)} traces")
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            self.context.counts.clear()
            self.context.counts.update(counts)
            if len(traces) == 1:
                return [Prediction(error=describe(error))]
            return [each for t in traces for each in self._isolating_failures(segmenter, [t])]
        return [self._validated(t, answer) for t, answer in zip(traces, answers, strict=True)]

    def _validated(self, trace: Trace, answer: object) -> Prediction:
        try:
            return Prediction(validate_segments(trace.text, as_segments(answer), self.schema))
        except Exception as error:
            return Prediction(error=describe(error))


def _weights(spec: SegmenterSpec, given: str | Path | None) -> tuple[Path, Manifest]:
    folder = Path(str(given)).expanduser() if given else spec.weights
    if folder is None:
        raise InputError(f"{spec.name} ships no weights: `train` it, then --set weights=FOLDER")
    manifest = Manifest.read(folder)
    if manifest.segmenter != spec.name:
        raise InputError(f"{folder} holds weights for {manifest.segmenter}, not {spec.name}")
    return folder, manifest
