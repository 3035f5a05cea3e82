"""The hooks that a module under the `rtseg_bench` entry-point group may implement."""

from collections.abc import Iterable

import pluggy

from rtseg_bench.plugins.benchmark import BenchmarkSpec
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
