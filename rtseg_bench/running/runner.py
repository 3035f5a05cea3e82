"""A segmenter with its options, and traces on their way through it in batches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from rtseg_bench.core.errors import unknown_name
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import check_length
from rtseg_bench.core.traces import Prediction, Trace
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.segmenter import Context, ModelInfo, Segmenter, SegmenterSpec
from rtseg_bench.plugins.settings import Settings, in_scope, scope_and_key
from rtseg_bench.plugins.streaming import Streaming
from rtseg_bench.running.backend import Backend, BatchResult
from rtseg_bench.running.local import LocalBackend
from rtseg_bench.running.setup import Setup

if TYPE_CHECKING:
    from rtseg_bench.running.processes import ProcessBackend

MAX_BATCH_TRACES = 1024


class Runner:
    """`Runner("surprisal", {"window": 10}).predict(traces)`; without a cache, one in memory.

    An option called MEMBER.KEY goes to a member. With `boundaries`, the segmenter only labels
    that other segmenter's spans. `settings` may hold some that are meant for other runners.
    """

    def __init__(
        self,
        segmenter: str | SegmenterSpec,
        options: Mapping[str, Any] | None = None,
        cache: OutputCache | None = None,
        *,
        boundaries: str | SegmenterSpec | None = None,
        settings: Settings | None = None,
    ) -> None:
        self._options, self._settings = dict(options or {}), dict(settings or {})
        self._scoped = {key: value for key, value in self._options.items() if "." in key}
        own = {key: value for key, value in self._options.items() if "." not in key}
        self.setup = Setup(segmenter, own, self._settings | self._scoped, boundaries)
        self.spec, self.options = self.setup.spec, self.setup.options
        self.name = self.spec.name
        self.cache = cache or OutputCache()
        self.unload()

    def __getstate__(self) -> tuple[Any, ...]:
        """The same before and after use: the recipe, without what was built from it."""
        return self.setup.source, self._options, self.cache, self.setup.boundaries, self._settings

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, options, cache, boundaries, settings = state
        Runner.__init__(self, source, options, cache, boundaries=boundaries, settings=settings)

    def with_settings(self, settings: Settings) -> Self:
        """Another runner, in which these override the options and settings of this one."""
        kept = {key: value for key, value in self.setup.settings.items() if key not in settings}
        setup = self.setup
        return type(self)(
            setup.source,
            setup.given,
            self.cache,
            boundaries=setup.boundaries,
            settings=kept | dict(settings),
        )

    def check_settings(self, settings: Iterable[str]) -> None:
        """Refuses any of these that neither the segmenter nor a member takes."""
        check_settings([self], settings)

    def unload(self) -> None:
        self._local = LocalBackend(self.setup, self.cache)
        self.backend: Backend = self._local

    def use_processes(self, workers: int, start_method: str | None = None) -> "ProcessBackend":
        """Runs on that many cores from now on."""
        from rtseg_bench.running.processes import ProcessBackend

        self.backend = backend = ProcessBackend(self.setup, self.cache, workers, start_method)
        return backend

    @property
    def segmenter(self) -> Segmenter:
        return self._local.instance.segmenter

    @property
    def context(self) -> Context:
        return self._local.instance.context

    @property
    def schema(self) -> Schema | None:
        return self.backend.describe().schema

    @property
    def streaming(self) -> Streaming | None:
        return self._local.instance.streaming

    @property
    def model(self) -> ModelInfo | None:
        return next(iter(self.backend.describe().models), None)

    def fingerprint(self) -> str:
        return self.backend.fingerprint()

    def predict(self, traces: Iterable[Trace]) -> list[Prediction]:
        return [each for batch in self.stream(traces) for each in batch.predictions]

    def stream(self, traces: Iterable[Trace]) -> Iterator[BatchResult]:
        """A result for each batch, in order. Reads only as far ahead as the backend needs."""
        return self.backend.run(self._batches(traces))

    def _batches(self, traces: Iterable[Trace]) -> Iterator[list[Trace]]:
        self.check_settings(self._scoped)
        batch, size, most = [], 0, 0
        for trace in traces:
            check_length(trace.text)
            most = most or self.backend.describe().batch_characters
            batch.append(trace)
            size += len(trace.text)
            if size >= most or len(batch) == MAX_BATCH_TRACES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def check_settings(runners: Sequence[Runner], settings: Iterable[str]) -> None:
    """Refuses a setting that no segmenter takes. Only building one shows its members."""
    for setting in settings:
        if any(setting in runner.setup.claimed for runner in runners):
            continue
        descriptions = [runner.backend.describe() for runner in runners]
        if any(setting in each.claimed_settings for each in descriptions):
            continue
        parts = {names: keys for each in descriptions for names, keys in each.option_names.items()}
        scope, key = scope_and_key(setting)
        meant = [names for names in parts if in_scope(setting, names)]
        if not meant:
            raise unknown_name("segmenter in --set", scope, {names[-1] for names in parts})
        owners = " or ".join(dict.fromkeys(names[-1] for names in meant))
        raise unknown_name(f"{owners} option", key, {k for names in meant for k in parts[names]})
