"""The benchmark for cutting an LLM's reasoning trace into steps. These names are public."""

from rtseg_bench.core.errors import IncomparableError, InputError, MissingOptionError
from rtseg_bench.core.files import cache_folder
from rtseg_bench.core.hashing import code_digest, digest, file_digest, text_hash
from rtseg_bench.core.schemas import EPISODES, GENERIC, RF, TA, Schema, schema_for
from rtseg_bench.core.spans import boundaries, labelled_by_overlap, segments_from_cuts, tiled
from rtseg_bench.core.traces import GoldTrace, Label, Prediction, Segment, Trace
from rtseg_bench.corpus.steps.limits import StepLimits
from rtseg_bench.corpus.steps.token_stream import TokenStream
from rtseg_bench.corpus.steps.tokens import TokenSegment
from rtseg_bench.datasets.benchmark import Benchmark, load_benchmark
from rtseg_bench.evaluation.run_benchmark import run_benchmark
from rtseg_bench.formats.gold import read_gold
from rtseg_bench.plugins import pretrained
from rtseg_bench.plugins.benchmark import BenchmarkSpec, Card, Reference
from rtseg_bench.plugins.cache import Arrays, OutputCache
from rtseg_bench.plugins.functions import function_segmenter
from rtseg_bench.plugins.hooks import hookimpl
from rtseg_bench.plugins.metric import MetricSpec
from rtseg_bench.plugins.options import Options, Role, TrainedOptions
from rtseg_bench.plugins.registry import installed as _installed
from rtseg_bench.plugins.segmenter import (
    Context,
    Member,
    ModelInfo,
    Segmenter,
    SegmenterSpec,
)
from rtseg_bench.plugins.streaming import LookAhead, Settled, until_last_boundary
from rtseg_bench.report.colours import segments_html
from rtseg_bench.running.conformance import assert_conforms, verify
from rtseg_bench.running.runner import Runner
from rtseg_bench.running.stream import Stream

__all__ = [
    "EPISODES",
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
    "Label",
    "LookAhead",
    "Member",
    "MetricSpec",
    "MissingOptionError",
    "ModelInfo",
    "Options",
    "OutputCache",
    "Prediction",
    "Reference",
    "Role",
    "Runner",
    "Schema",
    "Segment",
    "Segmenter",
    "SegmenterSpec",
    "Settled",
    "StepLimits",
    "Stream",
    "TokenSegment",
    "TokenStream",
    "Trace",
    "TrainedOptions",
    "assert_conforms",
    "boundaries",
    "cache_folder",
    "code_digest",
    "digest",
    "file_digest",
    "find_schema",
    "function_segmenter",
    "hookimpl",
    "labelled_by_overlap",
    "load_benchmark",
    "pretrained",
    "read_gold",
    "run_benchmark",
    "schema_for",
    "segments_from_cuts",
    "segments_html",
    "text_hash",
    "tiled",
    "until_last_boundary",
    "verify",
]


def find_schema(name: str) -> Schema | None:
    """The built-in schema or the plug-in's schema that has this name."""
    return _installed().schema_named(name)
