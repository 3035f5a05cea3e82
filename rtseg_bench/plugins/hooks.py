"""The hooks that a module under the `rtseg_bench` entry-point group may implement."""

from collections.abc import Callable, Iterable
from typing import Any

import pluggy

from rtseg_bench.core.schemas import Schema
from rtseg_bench.plugins.benchmark import BenchmarkSpec
from rtseg_bench.plugins.metric import MetricSpec
from rtseg_bench.plugins.segmenter import SegmenterSpec

GROUP = "rtseg_bench"

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def rtseg_segmenters() -> Iterable[SegmenterSpec]:  # type: ignore[empty-body]
    """The plug-in's segmenters. Every command calls this, so import nothing heavy."""


@hookspec
def rtseg_benchmarks() -> Iterable[BenchmarkSpec]:  # type: ignore[empty-body]
    """The plug-in's benchmarks."""


@hookspec
def rtseg_schemas() -> Iterable[Schema]:  # type: ignore[empty-body]
    """The plug-in's label schemas, which files can then name."""


@hookspec
def rtseg_metrics() -> Iterable[MetricSpec]:  # type: ignore[empty-body]
    """The plug-in's metrics, which every result then reports."""


@hookspec
def rtseg_cut_rater() -> Callable[[str], Any]:  # type: ignore[empty-body]
    """A function from a text to an array with a small whole number for each character.

    The higher it is, the better to start a step there when a segment has too many tokens.
    The plug-ins' numbers are added up.
    """
