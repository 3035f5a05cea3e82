"""Finding segmenters, benchmarks, schemas and metrics by entry point."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Generic, TypeVar

import pluggy

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe, unknown_name
from rtseg_bench.core.schemas import KNOWN_SCHEMAS, Schema, label_key
from rtseg_bench.plugins import hooks
from rtseg_bench.plugins.benchmark import BenchmarkSpec
from rtseg_bench.plugins.metric import MetricSpec
from rtseg_bench.plugins.segmenter import SegmenterSpec

Spec = TypeVar("Spec", SegmenterSpec, BenchmarkSpec, Schema, MetricSpec)


@dataclass
class SpecIndex(Generic[Spec]):
    """The specs of one kind, each with the plug-in that declared it."""

    kind: str
    broken: dict[str, str]
    declarations: dict[str, list[tuple[str, Spec]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, plugin: str, specs: Iterable[Spec]) -> None:
        for spec in specs:
            self.declarations[spec.name].append((plugin, spec))

    def specs(self) -> list[Spec]:
        return [spec for declarations in self.declarations.values() for _, spec in declarations]

    def duplicates(self) -> dict[str, str]:
        """The complaint about each name that is declared more than once."""
        return {
            name: f"the {self.kind} {name!r} is declared more than once, by "
            + " and ".join(plugin for plugin, _ in declarations)
            for name, declarations in self.declarations.items()
            if len(declarations) > 1
        }

    def get(self, name: str, also_known: Iterable[str] = ()) -> Spec:
        if name not in self.declarations:
            error = unknown_name(self.kind, name, [*self.declarations, *also_known])
            if self.broken:
                error = InputError(f"{error} (a plug-in failed to load: see `rtseg-bench list`)")
            raise error
        if complaint := self.duplicates().get(name):
            raise InputError(complaint)
        return self.declarations[name][0][1]


class Registry:
    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self.broken: dict[str, str] = {}
        """Why each plug-in that failed to load did so."""
        self.segmenters: SpecIndex[SegmenterSpec] = SpecIndex("segmenter", self.broken)
        self.benchmarks: SpecIndex[BenchmarkSpec] = SpecIndex("benchmark", self.broken)
        self.metrics: SpecIndex[MetricSpec] = SpecIndex("metric", self.broken)
        self.schemas: SpecIndex[Schema] = SpecIndex("schema", self.broken)
        self.schemas.add("rtseg_bench", KNOWN_SCHEMAS.values())
        self.cut_raters: list[Callable[[str], Any]] = []
        for entry in entries:
            try:
                with redirect_stdout(sys.stderr):
                    self.add(entry.value, entry.load())
            except PLUG_IN_ERRORS as error:
                self.broken[entry.value] = describe(error)

    def add(self, name: str, plugin: object) -> None:
        # A manager of its own keeps one plug-in's fault from the others.
        manager = pluggy.PluginManager(hooks.GROUP)
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        if not manager.get_hookcallers(plugin):
            raise TypeError("it has no function marked with @hookimpl")
        segmenters = _declared(manager.hook.rtseg_segmenters(), SegmenterSpec)
        benchmarks = _declared(manager.hook.rtseg_benchmarks(), BenchmarkSpec)
        schemas = _declared(manager.hook.rtseg_schemas(), Schema)
        metrics = _declared(manager.hook.rtseg_metrics(), MetricSpec)
        self.cut_raters += manager.hook.rtseg_cut_rater()
        self.segmenters.add(name, segmenters)
        self.benchmarks.add(name, benchmarks)
        self.schemas.add(name, schemas)
        self.metrics.add(name, metrics)

    def duplicates(self) -> list[str]:
        indexes = (self.segmenters, self.benchmarks, self.schemas, self.metrics)
        return [complaint for index in indexes for complaint in index.duplicates().values()]

    def schema_named(self, name: str) -> Schema | None:
        spellings = {label_key(known): known for known in self.schemas.declarations}
        known = spellings.get(label_key(name))
        return self.schemas.get(known) if known else None

    def recommended(self, schema: str) -> SegmenterSpec:
        specs = [
            spec
            for spec in self.segmenters.specs()
            if spec.recommended and spec.schema and spec.schema.name == schema
        ]
        if len(specs) != 1:
            names = " and ".join(spec.name for spec in specs) or "none"
            raise InputError(
                f"name a --segmenter; for the {schema} schema, plug-ins recommend {names}"
            )
        return specs[0]

    def suites(self) -> dict[str, list[str]]:
        suites = defaultdict(list)
        for spec in self.benchmarks.specs():
            for suite in spec.suites:
                suites[suite].append(spec.name)
        return dict(suites)


def _declared(answers: Iterable[Iterable[object]], kind: type[Spec]) -> list[Spec]:
    specs = []
    for answer in answers:
        for spec in answer:
            if not isinstance(spec, kind):
                raise TypeError(f"a hook returned a {type(spec).__name__}, not a {kind.__name__}")
            specs.append(spec)
    return specs


@cache
def installed() -> Registry:
    return Registry(entry_points(group=hooks.GROUP))
