"""A result as a board takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rtseg_bench.results.model import Result


@dataclass(frozen=True)
class BoardEntry:
    result: Result
    doubt: str | None = None
    """Why its numbers could not be worked out again. It names no path, as boards get published."""
    published: bool = False
    """Whether it ships in the package."""
    earlier: Sequence[Result] = ()
    """Runs that it replaces and that predicted something else, newest first, for the viewer."""
