"""The `rtseg-bench` command. Each subcommand has a file, and imports its machinery on use."""

import logging
import os
import sys
from importlib import import_module

import typer

from rtseg_bench.core.errors import IncomparableError, InputError

_COMMANDS = (
    "list",
    "run",
    "score",
    "fetch",
    "compare",
    "check",
    "leaderboard",
    "verify",
    "segment",
    "analyse",
    "sweep",
    "train",
    "folds",
    "cache",
)

app = typer.Typer(
    help="The benchmark for cutting an LLM's reasoning trace into steps.",
    epilog="Exit codes: 0 fine; 1 a regression, or a failed trace or check;"
    " 2 bad usage or input; 3 results that cannot be compared.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in _COMMANDS:
    app.command(_name)(import_module(f"{__name__}.{_name}_command").command)


def main(arguments: list[str] | None = None) -> None:
    from rtseg_bench.cli.output import MessageHandler, say

    if arguments is None:
        _reserve_standard_output()
    log, handler = logging.getLogger("rtseg_bench"), MessageHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        app(arguments, prog_name="rtseg-bench")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, IncomparableError, OSError) as error:
        say(f"error: {error}")
        sys.exit(3 if isinstance(error, IncomparableError) else 2)
    finally:
        log.removeHandler(handler)


def _reserve_standard_output() -> None:
    """Keep it for `sys.stdout` alone: child processes and C libraries get standard error."""
    out = sys.stdout
    sys.stdout = os.fdopen(os.dup(out.fileno()), "w", encoding=out.encoding, errors=out.errors)
    os.dup2(sys.stderr.fileno(), out.fileno())
