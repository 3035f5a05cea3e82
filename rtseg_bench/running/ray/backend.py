"""A segmenter as a pool of Ray actors. Ray Data schedules the batches and retries lost ones."""

import json
import logging
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Datasource, ReadTask
from ray.data.block import BlockMetadata
from ray.exceptions import RayError
from ray.util.queue import Queue

from rtseg_bench.core.errors import InputError, describe
from rtseg_bench.core.traces import Trace, TraceToLabel
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.running import weights_log
from rtseg_bench.running.backend import BatchResult
from rtseg_bench.running.description import Description
from rtseg_bench.running.local import LocalBackend
from rtseg_bench.running.setup import Setup

_CORES_FOR_A_MODEL = 4
_TASKS_AHEAD_PER_WORKER = 4
_SECONDS_A_TASK = 1
_MAX_BATCHES_A_TASK = 16
_RETRIES = 3

log = logging.getLogger(__name__)


class RayBackend:
    """Only the workers build the segmenter, so only they need GPUs."""

    def __init__(self, setup: Setup, cache: OutputCache, workers: int | None = None) -> None:
        self.name, self.workers = setup.spec.name, workers
        self.recipe = _Recipe(setup, cache.path is not None)

    def describe(self) -> Description:
        return self._built[0]

    def fingerprint(self) -> str:
        return self._built[1]

    @cached_property
    def _built(self) -> tuple[Description, str]:
        build = ray.remote(num_cpus=1, num_gpus=min(_gpus(), 1), max_calls=1)(_describe)
        with self._naming_faults():
            described: tuple[Description, str] | str = ray.get(build.remote(self.recipe))
        if isinstance(described, str):
            raise InputError(described)
        return described

    def run(self, batches: Iterable[Sequence[Trace]]) -> Iterator[BatchResult]:
        """Reads a few tasks ahead for each worker."""
        batches = iter(batches)
        size, resources = self._pool()
        ahead = [_task([batch]) for batch in islice(batches, size * _TASKS_AHEAD_PER_WORKER)]
        if not ahead:
            return
        queue = Queue(actor_options={"num_cpus": 0})
        queue.put_nowait_batch(ahead)

        def send(count: int) -> None:
            queue.put(_task(list(islice(batches, count))))

        with warnings.catch_warnings():
            # Ray Data is retiring its limits on retries; the `ray` extra names versions with them.
            warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
            pool = self._dataset(queue, min(size, len(ahead)), resources)
        try:
            with self._naming_faults():
                send(1)
                for block in pool.iter_batches(
                    batch_size=None, prefetch_batches=0, batch_format="pyarrow"
                ):
                    for answer in map(json.loads, block["json"].to_pylist()):
                        if isinstance(answer, str):
                            raise InputError(answer)
                        batch_results = list(map(BatchResult.from_json, answer[0]))
                        weights_log.record(weights_log.Use(*use) for use in answer[1])
                        send(_batches_for_a_task(batch_results))
                        yield from batch_results
        finally:
            if ray.is_initialized():
                queue.shutdown(force=True)

    def _pool(self) -> tuple[int, dict[str, int]]:
        """How many actors, and what each one holds."""
        devices = {model.device for model in self.describe().models if model.device}
        on_gpus = bool(_gpus() and devices - {"cpu"})
        cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        most = _gpus() if on_gpus else sum(cores)
        if not most or (self.workers or 0) > most:
            kind = "GPUs" if on_gpus else "cores"
            raise InputError(f"Ray has {most} {kind}, too few for {self.workers or 1} workers")
        if on_gpus:
            return self.workers or most, {"num_gpus": 1, "num_cpus": min(sum(cores) // most, 1)}
        if not devices:
            return self.workers or most, {"num_cpus": 1}
        # Each actor holds a copy of the model, so there are fewer, with more threads.
        size = self.workers or min(most, max(2, most // _CORES_FOR_A_MODEL))
        threads = next(n for n in range(max(cores), 0, -1) if sum(c // n for c in cores) >= size)
        return size, {"num_cpus": threads}

    def _dataset(self, queue: Queue, size: int, resources: dict[str, Any]) -> Any:
        context = DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        # Each task is a block of its own, and is passed on at once.
        context.target_max_block_size = context.target_min_block_size = 1
        context.execution_no_progress_timeout_s = -1
        log.info("Ray workers for %s: %d", self.name, size)
        # What the reader took from the queue is gone, so it must not be tried again.
        source = ray.data.read_datasource(
            _QueueSource(queue),
            override_num_blocks=1,
            num_cpus=0,
            ray_remote_args={"max_retries": 0},
        )
        return source.map_batches(
            _Worker,
            fn_constructor_args=(self.recipe, self.describe(), max(resources["num_cpus"], 1)),
            batch_size=1,
            batch_format="pyarrow",
            compute=ActorPoolStrategy(size=size),
            max_task_retries=_RETRIES,
            **resources,
        )

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except RayError as error:
            cause = " ".join(str(getattr(error, "cause", error)).split())[:500]
            raise OSError(f"Ray could not run {self.name}: {cause}") from error


@dataclass(frozen=True)
class _Recipe:
    """What a worker needs to build the segmenter, with its own machine's cache."""

    setup: Setup
    cached: bool

    def backend(self) -> LocalBackend:
        return LocalBackend(self.setup, OutputCache.on_disk() if self.cached else OutputCache())


def _describe(recipe: _Recipe) -> tuple[Description, str] | str:
    try:
        backend = recipe.backend()
        description = backend.describe()
    except InputError as error:
        return describe(error)
    hardware = f"{description.hardware} (Ray workers)"
    return replace(description, hardware=hardware), backend.fingerprint()


class _Worker:
    def __init__(self, recipe: _Recipe, expected: Description, threads: int) -> None:
        self.recipe, self.expected, self.threads = recipe, expected, threads

    def __call__(self, block: pa.Table) -> pa.Table:
        answers = map(self._answer, block["json"].to_pylist())
        return pa.table({"json": list(map(json.dumps, answers))})

    @cached_property
    def _backend(self) -> LocalBackend:
        backend = self.recipe.backend()
        if (models := backend.describe().models) != self.expected.models:
            raise InputError(
                f"Ray's workers differ: one has {models}, another {self.expected.models};"
                " --set the revision, dtype and device"
            )
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(self.threads)
        return backend

    def _answer(self, task: str) -> Any:
        """The batches' results and the uses of weights, or the message that ends the run."""
        batches = [[_trace(*row) for row in batch] for batch in json.loads(task)]
        try:
            results, uses = self._backend.run_as_worker(batches, self.expected)
            return [result.as_json() for result in results], uses
        except InputError as error:
            return describe(error)


def _trace(id: str, text: str, question: str | None, spans: list[list[int]] | None) -> Trace:
    if spans is None:
        return Trace(id, text, question)
    return TraceToLabel(id, text, question, tuple((start, end) for start, end in spans))


def _task(batches: Sequence[Sequence[Trace]]) -> str | None:
    """None marks the end of the input."""
    rows = [
        [(t.id, t.text, t.question, getattr(t, "spans", None)) for t in batch] for batch in batches
    ]
    return json.dumps(rows) if rows else None


def _batches_for_a_task(latest: Sequence[BatchResult]) -> int:
    """Ray spends as long on a task as a fast segmenter on a batch, so those get several at once."""
    seconds = max(batch_result.usage.seconds for batch_result in latest)
    return max(1, int(_SECONDS_A_TASK / max(seconds, _SECONDS_A_TASK / _MAX_BATCHES_A_TASK)))


class _QueueSource(Datasource):
    """Lets Ray Data read what only the driver can see, such as its standard input."""

    def __init__(self, queue: Queue) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.queue = queue

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *_: Any, **__: Any) -> list[ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ReadTask(partial(_blocks, self.queue), unknown)]


def _blocks(queue: Queue) -> Iterator[pa.Table]:
    return (pa.table({"json": [task]}) for task in iter(queue.get, None))


def _gpus() -> int:
    return int(ray.cluster_resources().get("GPU", 0))
