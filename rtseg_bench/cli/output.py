"""What commands print: results on standard output, messages and progress on standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from rtseg_bench.core.errors import unknown_name
from rtseg_bench.core.privacy import without_secrets
from rtseg_bench.report.plain_text import printable

if TYPE_CHECKING:
    from rtseg_bench.results.model import Result

_FAILURES_SHOWN = 5
_SECONDS_BETWEEN_LOG_LINES = 15


def say(message: str) -> None:
    print(printable(without_secrets(message)), file=sys.stderr, flush=True)


def show(*blocks: str) -> None:
    """Print to a terminal that may not have every character."""
    encoding = sys.stdout.encoding or "utf-8"
    print("\n\n".join(blocks).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def show_json(value: Any) -> None:
    show(json.dumps(value, indent=2))


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yields `update(task, done, total)`: a bar on a terminal, else a line now and then."""
    if not sys.stderr.isatty():
        shown, last = "", 0.0

        def log(task: str, done: int, total: int | None) -> None:
            nonlocal shown, last
            if task != shown or time.monotonic() - last > _SECONDS_BETWEEN_LOG_LINES:
                say(f"{task}: {done}" + (f"/{total}" if total else ""))
                shown, last = task, time.monotonic()

        yield log
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        line = bar.add_task("", total=None)
        yield lambda task, done, total: bar.update(
            line, description=escape(printable(task)), completed=done, total=total
        )


def check_fields(fields: Iterable[str], metas: Iterable[Iterable[str]]) -> None:
    known = {field for meta in metas for field in meta}
    for field in fields:
        if field not in known:
            raise unknown_name("meta field", field, known)


def show_results(
    results: Sequence["Result"], *, as_json: bool, by: Sequence[str] = (), labels: bool = False
) -> None:
    """Print the results, then exit with 1 if any trace failed."""
    from rtseg_bench.report.terminal import result_tables

    if as_json:
        show_json([result.summary() | _breakdowns(result, by) for result in results])
    else:
        show(*result_tables(results, by, labels))
    if any(result.exposure == "unstated" for result in results):
        say("Boards rank a result only if it says what it was tuned on: add --tuned-on nothing,")
        say("or name the benchmarks.")
    for result in results:
        failures = [trace for trace in result.traces if trace.error is not None]
        for trace in failures[:_FAILURES_SHOWN]:
            error = trace.error_in_full or trace.error
            say(f"{result.title} failed on {trace.id} ({result.benchmark.name}): {error}")
        if len(failures) > _FAILURES_SHOWN:
            say(f"... and on {len(failures) - _FAILURES_SHOWN} more traces.")
    if any(result.failed for result in results):
        raise typer.Exit(1)


def _breakdowns(result: "Result", fields: Sequence[str]) -> dict[str, Any]:
    groups = {
        field: {
            name: {"traces": size} | estimates.model_dump()
            for name, (size, estimates) in result.by(field).items()
        }
        for field in fields
    }
    return {"by": groups} if groups else {}
