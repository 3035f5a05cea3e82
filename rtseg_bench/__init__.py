"""The benchmark for cutting an LLM's reasoning trace into steps. These names are public."""

from rtseg_bench.cache import Arrays, OutputCache
from rtseg_bench.errors import IncomparableError, InputError
from rtseg_bench.hashing import code_digest, digest, file_digest
from rtseg_bench.plugins.benchmark import BenchmarkSpec, Card
from rtseg_bench.plugins.hooks import hookimpl
from rtseg_bench.plugins.segmenter import (
    Context,
    ModelInfo,
    Options,
    Segmenter,
    SegmenterSpec,
    TrainedOptions,
)
from rtseg_bench.schemas import GENERIC, RF, TA, Schema, schema_for
from rtseg_bench.spans import boundaries, segments_from_cuts, tiled
from rtseg_bench.types import GoldTrace, Segment, Trace

__all__ = [
    "GENERIC",
    "RF",
    "TA",
    "Arrays",
    "BenchmarkSpec",
    "Card",
    "Context",
    "GoldTrace",
    "IncomparableError",
    "InputError",
    "ModelInfo",
    "Options",
    "OutputCache",
    "Schema",
    "Segment",
    "Segmenter",
    "SegmenterSpec",
    "Trace",
    "TrainedOptions",
    "boundaries",
    "code_digest",
    "digest",
    "file_digest",
    "hookimpl",
    "schema_for",
    "segments_from_cuts",
    "tiled",
]
