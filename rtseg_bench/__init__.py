"""The benchmark for cutting an LLM's reasoning trace into steps. These names are public."""

from rtseg_bench.api import run_benchmark
from rtseg_bench.benchmark import Benchmark, load_benchmark
from rtseg_bench.cache import Arrays, OutputCache
from rtseg_bench.conformance import assert_conforms, verify
from rtseg_bench.corpus.colours import segments_html
from rtseg_bench.errors import IncomparableError, InputError
from rtseg_bench.files import cache_folder
from rtseg_bench.hashing import code_digest, digest, file_digest, text_hash
from rtseg_bench.plugins.benchmark import BenchmarkSpec, Card
from rtseg_bench.plugins.functions import function_segmenter
from rtseg_bench.plugins.hooks import hookimpl
from rtseg_bench.plugins.segmenter import (
    Context,
    ModelInfo,
    Options,
    Segmenter,
    SegmenterSpec,
    TrainedOptions,
)
from rtseg_bench.readers.gold import read_gold
from rtseg_bench.runner import Runner
from rtseg_bench.schemas import GENERIC, RF, TA, Schema, schema_for
from rtseg_bench.spans import boundaries, segments_from_cuts, tiled
from rtseg_bench.steps.limits import StepLimits
from rtseg_bench.types import GoldTrace, Prediction, Segment, Trace

__all__ = [
    "GENERIC",
    "RF",
    "TA",
    "Arrays",
    "Benchmark",
    "BenchmarkSpec",
    "Card",
    "Context",
    "GoldTrace",
    "IncomparableError",
    "InputError",
    "ModelInfo",
    "Options",
    "OutputCache",
    "Prediction",
    "Runner",
    "Schema",
    "Segment",
    "Segmenter",
    "SegmenterSpec",
    "StepLimits",
    "Trace",
    "TrainedOptions",
    "assert_conforms",
    "boundaries",
    "cache_folder",
    "code_digest",
    "digest",
    "file_digest",
    "function_segmenter",
    "hookimpl",
    "load_benchmark",
    "read_gold",
    "run_benchmark",
    "schema_for",
    "segments_from_cuts",
    "segments_html",
    "text_hash",
    "tiled",
    "verify",
]
