"""The backend that runs a segmenter without a model on several cores of this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from multiprocessing.process import BaseProcess

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Trace
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.running import weights_log
from rtseg_bench.running.backend import BatchResult
from rtseg_bench.running.description import Description
from rtseg_bench.running.local import LocalBackend, WorkerAnswer
from rtseg_bench.running.setup import Setup

_BATCHES_AHEAD_PER_WORKER = 4

_in_worker: tuple[LocalBackend, Description]


class ProcessBackend:
    """The workers start on first use, by multiprocessing's `start_method`, and stay for more."""

    def __init__(
        self, setup: Setup, cache: OutputCache, workers: int, start_method: str | None = None
    ) -> None:
        if not isinstance(workers, int) or workers < 1:
            raise InputError(f"the workers must be a whole number from 1 on, not {workers!r}")
        self._setup, self._cache, self._local = setup, cache, LocalBackend(setup, cache)
        self._workers, self._start_method = workers, start_method

    def describe(self) -> Description:
        description = self._local.describe()
        if any(model.device for model in description.models):
            raise InputError(
                f"{self._setup.spec.name} runs a model, which uses every core already;"
                " leave out the workers, or use --ray"
            )
        return replace(description, hardware=f"{description.hardware} ({self._workers} workers)")

    def fingerprint(self) -> str:
        return self._local.fingerprint()

    def run(self, batches: Iterable[Sequence[Trace]]) -> Iterator[BatchResult]:
        """Reads a few batches ahead for each worker. A lone batch is not worth sending."""
        batches = iter(batches)
        first = list(islice(batches, 2))
        if len(first) < 2:
            yield from self._local.run(first)
            return
        sent: deque[Future[WorkerAnswer]] = deque()
        tasks = (self._pool.submit(_answer, batch) for batch in chain(first, batches))
        try:
            sent += islice(tasks, self._workers * _BATCHES_AHEAD_PER_WORKER)
            while sent:
                results, uses = sent.popleft().result()
                weights_log.record(uses)
                yield from results
                sent += islice(tasks, 1)
        except BrokenProcessPool as error:
            self.close()
            raise OSError(f"a worker of {self._setup.spec.name} died") from error
        finally:
            for task in sent:
                task.cancel()

    def close(self) -> None:
        if pool := vars(self).pop("_pool", None):
            pool.shutdown(cancel_futures=True)

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context(self._start_method)
        recipe = self._setup, self._cache, self.describe()
        return ProcessPoolExecutor(self._workers, context, _start_worker, recipe)


def _start_worker(setup: Setup, cache: OutputCache, expected: Description) -> None:
    global _in_worker
    _in_worker = LocalBackend(setup, cache), expected
    # Ctrl-C reaches the whole group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_exit_after, args=[parent], daemon=True).start()


def _exit_after(parent: BaseProcess) -> None:
    """The worker of a parent that was killed would wait for ever."""
    parent.join()
    os._exit(1)


def _answer(batch: Sequence[Trace]) -> WorkerAnswer:
    backend, expected = _in_worker
    return backend.run_as_worker([batch], expected)
