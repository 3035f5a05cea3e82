"""The flags that commands share, and the runners that they describe."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.settings import parse_settings
from rtseg_bench.running.runner import Runner, check_settings

DEFAULT_RESULTS = Path("results")
_SEGMENTER = "A name from `list`, file.py:function or package.module:Class.method."

OneSegmenter = Annotated[str, Option("--segmenter", "-s", metavar="NAME", help=_SEGMENTER)]
Segmenters = Annotated[
    list[str], Option("--segmenter", "-s", metavar="NAME", help=f"{_SEGMENTER} Repeats.")
]
Benchmarks = Annotated[
    list[str],
    Option("--benchmark", "-b", metavar="NAME", help="A benchmark, suite or gold file. Repeats."),
]
Model = Annotated[
    str | None, Option("--model", metavar="ID_OR_FOLDER", help="Short for --set model_name=...")
]
Settings = Annotated[
    list[str],
    Option(
        "--set",
        metavar="KEY=VALUE",
        show_default=False,
        help="An option, for all segmenters and members with it; NAME.KEY=VALUE for one. Repeats.",
    ),
]
Limit = Annotated[int | None, Option("--limit", min=1, metavar="N", help="The first N traces.")]
Tolerance = Annotated[
    int, Option("--tolerance", min=0, metavar="N", help="Characters that a boundary may be off.")
]
TunedOn = Annotated[
    list[str],
    Option(
        "--tuned-on",
        metavar="NAME",
        show_default=False,
        help="What the settings were chosen on: a benchmark, suite or gold file, 'nothing', or"
        " 'other' data. Boards rank only results that say. Repeats.",
    ),
]
ResultsFolder = Annotated[Path, Option("--out", metavar="FOLDER", help="Where results are saved.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier output.")]
Resume = Annotated[
    bool, Option("--resume", help="Continue an interrupted run, and try failed traces again.")
]
Name = Annotated[str | None, Option("--name", metavar="NAME", help="The row's name.")]
Boundaries = Annotated[
    str | None,
    Option(
        "--boundaries", metavar="NAME", help="Only label the spans of this segmenter, or of 'gold'."
    ),
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor store model outputs.")]
Ray = Annotated[
    str | None,
    Option("--ray", metavar="ADDRESS", help="Run as Ray actors: 'local', or a cluster's address."),
]
Workers = Annotated[
    int | None,
    Option("--workers", min=1, metavar="N", help="Processes to segment in; with --ray, actors."),
]
Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="Of the files named, such as utf-16 or cp1252.")
]
Json = Annotated[bool, Option("--json", help="Print only JSON.")]
By = Annotated[
    list[str],
    Option(
        "--by",
        metavar="FIELD",
        show_default=False,
        help="Break results down by a meta field, such as generator or domain. Repeats.",
    ),
]
Labels = Annotated[bool, Option("--labels", help="Show each label's scores and the confusion.")]


def output_cache(no_cache: bool) -> OutputCache:
    return OutputCache() if no_cache else OutputCache.on_disk()


def make_runners(
    names: Sequence[str],
    settings: Sequence[str],
    model: str | None,
    no_cache: bool,
    boundaries: str | None = None,
) -> list[Runner]:
    """Use them through `on_workers`, which refuses the settings that none of them takes."""
    shared, cache = parse_settings(settings, model), output_cache(no_cache)
    return [
        Runner(name, None, cache, boundaries=boundaries, settings=shared)
        for name in dict.fromkeys(names)
    ]


@contextmanager
def on_workers(
    runners: Sequence[Runner], address: str | None = None, workers: int | None = None
) -> Iterator[Sequence[Runner]]:
    """The runners with Ray's actors, or else with `workers` processes, as their backends."""
    with ExitStack() as stack:
        if address is not None:
            from rtseg_bench.running.ray.cluster import connected

            stack.enter_context(connected(address))
            from rtseg_bench.running.ray.backend import RayBackend

            for runner in runners:
                runner.backend = RayBackend(runner.setup, runner.cache, workers)
        elif workers and workers > 1:
            for runner in runners:
                # A fork would inherit the output's lock, and any that the progress bar holds.
                stack.callback(runner.use_processes(workers, "spawn").close)
        check_settings(runners, runners[0].setup.settings)
        yield runners


@contextmanager
def resume_hint() -> Iterator[None]:
    from rtseg_bench.cli.output import say

    try:
        yield
    except (KeyboardInterrupt, OSError):
        say("Stopped. The same command with --resume continues from here.")
        raise
