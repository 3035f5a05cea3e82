"""The backend that runs a segmenter in this process."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Trace
from rtseg_bench.core.usage import Usage
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.running import weights_log
from rtseg_bench.running.backend import BatchResult
from rtseg_bench.running.description import Description, describe_parts, fingerprint_parts
from rtseg_bench.running.instance import Instance
from rtseg_bench.running.setup import Setup

WorkerAnswer = tuple[list[BatchResult], list[weights_log.Use]]


class LocalBackend:
    def __init__(self, setup: Setup, cache: OutputCache) -> None:
        self.instance = Instance(setup, cache)
        self._descriptions: dict[int, Description] = {}

    def describe(self) -> Description:
        parts = list(self.instance.parts())
        # Only a member that is built late changes it.
        if len(parts) not in self._descriptions:
            self._descriptions[len(parts)] = describe_parts(parts, self.instance.schema)
        return self._descriptions[len(parts)]

    def fingerprint(self) -> str:
        return fingerprint_parts(list(self.instance.parts()))

    def run(self, batches: Iterable[Sequence[Trace]]) -> Iterator[BatchResult]:
        return map(self._run_batch, batches)

    def run_as_worker(
        self, batches: Iterable[Sequence[Trace]], expected: Description
    ) -> WorkerAnswer:
        """For another process, which has to learn of every member and every use of weights."""
        with weights_log.recording() as uses:
            results = list(self.run(batches))
            if self.describe().option_names != expected.option_names:
                raise InputError("with workers, a segmenter must build its members in its factory")
            return results, uses()

    def _run_batch(self, traces: Sequence[Trace]) -> BatchResult:
        context, cache = self.instance.context, self.instance.context.cache
        hits, misses, loaded = cache.hits, cache.misses, context.loading_seconds
        started = time.perf_counter()
        # A plug-in's prints must not land in the JSON on standard output.
        with redirect_stdout(sys.stderr):
            predictions = self.instance.predict(traces)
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
