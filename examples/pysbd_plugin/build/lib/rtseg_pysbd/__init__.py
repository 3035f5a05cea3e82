"""Declares the plug-in. Every command imports this module, so it stays light."""

from pathlib import Path

from rtseg_bench import RF, BenchmarkSpec, Card, Options, SegmenterSpec, hookimpl, read_gold


class PysbdOptions(Options):
    language: str = "en"


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            "pysbd",
            factory="rtseg_pysbd.segmenter:PysbdSegmenter",
            options=PysbdOptions,
            description="Sentences as pysbd finds them.",
            tuned_on=(),
        )
    ]


@hookimpl
def rtseg_benchmarks() -> list[BenchmarkSpec]:
    return [
        BenchmarkSpec(
            "riddles",
            load=lambda: read_gold(Path(__file__).with_name("riddles.jsonl")),
            schema=RF,
            card=Card(
                description="Three short riddles.",
                labelled_by="Model-written and model-labelled",
                limits="An example, far too small to measure anything.",
                licence="MIT",
            ),
        )
    ]
