"""The errors that users are meant to read."""

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from rtseg_bench.core.files import is_installed
from rtseg_bench.core.privacy import without_secrets

PLUG_IN_ERRORS = (Exception, SystemExit)
"""What to catch around others' code: its `sys.exit(0)` must not pass for our success."""
_NOT_PLUG_INS = ("rtseg_bench", "pluggy")


class InputError(ValueError):
    """Bad usage or input. The message names the place and the cause; commands exit with 2."""


class MissingOptionError(InputError):
    """A segmenter lacks a required option, and nothing else is wrong."""


class IncomparableError(ValueError):
    """Results that were not scored on the same data in the same way; commands exit with 3."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest match or else the choices."""
    choices = sorted(known)
    if close := get_close_matches(name.lower(), choices, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {close[0]!r}?")
    return InputError(f"unknown {kind} {name!r}; the choices are: {', '.join(choices) or 'none'}")


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in a plug-in's code that raised it."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        message = f"{place}: {cause}" if place else cause
    elif isinstance(error, InputError):
        message = str(error)
    else:
        message = f"{type(error).__name__}: {error}{raised_at(error)}"
    return " ".join(without_secrets(message).split())


def raised_at(error: BaseException) -> str:
    """The last line of the plug-in's own code, as " (FILE, line N)"; a library's is less use."""
    owner, place = None, ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        path = Path(frame.f_code.co_filename)
        if package in (*_NOT_PLUG_INS, *sys.stdlib_module_names):
            continue
        owner = owner or package
        if package == owner or not is_installed(path):
            place = f" ({path.name}, line {line})"
    return place


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Put `place` in front of any complaint about the input."""
    try:
        yield
    except (InputError, ValidationError) as error:
        raise InputError(f"{place}: {describe(error)}") from None
