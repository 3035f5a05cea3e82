"""Registers `fusion`."""

from rtseg_bench import SegmenterSpec, hookimpl


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return []
