"""The boundaries behind a difference, as `check` and `compare` show them.

They go to standard error, so that output which is saved or passed on never holds a trace's text.
"""

import os
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from rtseg_bench.results.changed_boundaries import Starts
    from rtseg_bench.results.model import Result

_RESULTS_SHOWN = 3
# Most CI services set the first; Azure Pipelines, Jenkins and TeamCity set one of the others.
_CI_VARIABLES = ("CI", "TF_BUILD", "BUILD_NUMBER")

Quote = Annotated[
    bool | None,
    Option(
        "--quote/--no-quote",
        show_default=False,
        help="Show changed boundaries in their text, on standard error. By default not under CI,"
        " nor for a benchmark that hides its text.",
    ),
]


def show_boundaries(
    runs: Iterable[tuple[str, "Result", "Starts", "Starts"]], quote: bool | None
) -> None:
    """Each run is a heading, a result that names the gold, and the starts before and after."""
    from rtseg_bench.cli.output import say
    from rtseg_bench.evaluation.board_entries import GoldCache
    from rtseg_bench.evaluation.exposure import was_met_in
    from rtseg_bench.plugins.registry import installed
    from rtseg_bench.report.changed_boundaries import boundary_lines
    from rtseg_bench.results.changed_boundaries import changed_boundaries

    gold_cache, withheld = GoldCache(), False
    hidden = [spec.name for spec in installed().benchmarks.specs() if spec.hide_text]
    logged = any(map(os.environ.get, _CI_VARIABLES))
    differing = (run for run in runs if any(run[3].get(k, v) != v for k, v in run[2].items()))
    for heading, result, before, after in islice(differing, _RESULTS_SHOWN):
        gold = gold_cache.fetch(result)
        if gold is None or not result.is_scored_on(gold):
            continue
        quoted = not (logged or was_met_in(gold, hidden)) if quote is None else quote
        changed = changed_boundaries(gold.traces, before, after, result.tolerance)
        if lines := list(boundary_lines(changed, quote=quoted)):
            known = len(before.keys() & after.keys())
            part = f", in {known} of {len(gold.traces)} traces" * (known < len(gold.traces))
            for line in ("", f"{heading}{part}:", *lines):
                say(line)
            withheld |= not quoted
    if withheld and quote is None:
        say("--quote would show these boundaries in their text.")
