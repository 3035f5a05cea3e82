"""The errors that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from pydantic import ValidationError


class InputError(ValueError):
    """Bad usage or input. The message names the place and the cause; commands exit with 2."""


class IncomparableError(ValueError):
    """Results that were not scored on the same data in the same way; commands exit with 3."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest match or else the choices."""
    choices = sorted(known)
    if close := get_close_matches(name.lower(), choices, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {close[0]!r}?")
    return InputError(f"unknown {kind} {name!r}; the choices are: {', '.join(choices) or 'none'}")


def describe(error: BaseException) -> str:
    """An exception in one line."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        return f"{place}: {cause}" if place else cause
    message = " ".join(str(error).split())
    return message if isinstance(error, InputError) else f"{type(error).__name__}: {message}"


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Put `place` in front of any complaint about the input."""
    try:
        yield
    except (InputError, ValidationError) as error:
        raise InputError(f"{place}: {describe(error)}") from None
