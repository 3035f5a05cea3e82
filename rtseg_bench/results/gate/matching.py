"""Which current result each result of a baseline is held against."""

from collections.abc import Callable, Sequence

from rtseg_bench.core.errors import InputError
from rtseg_bench.results.gate.baseline import BaselineEntry


def match(
    baseline: Sequence[BaselineEntry], current: Sequence[BaselineEntry]
) -> list[BaselineEntry | None]:
    """The current result for each of the baseline's; None where it is missing.

    Options may have changed since the baseline was made, but a result with the baseline's own
    comes first. Each current result serves once, and where two would do, none is guessed.
    """
    found: list[BaselineEntry | None] = [None] * len(baseline)
    free = list(current)
    for fits in _FROM_BEST_TO_WORST:
        wanted = {
            index: [
                after
                for after in free
                if after.segmenter == before.segmenter and fits(before, after)
            ]
            for index, before in enumerate(baseline)
            if found[index] is None
        }
        for index, candidates in wanted.items():
            comparable = [
                each for each in candidates if each.signature == baseline[index].signature
            ]
            if len(comparable) > 1:
                raise _ambiguous("baseline's", baseline[index], comparable)
            if comparable and (rivals := [i for i in wanted if comparable[0] in wanted[i]])[1:]:
                raise _ambiguous("current", comparable[0], [baseline[i] for i in rivals])
            found[index] = candidates[-1] if candidates else None
            free = [each for each in free if each not in comparable]
    return found


def _same_gold(before: BaselineEntry, after: BaselineEntry) -> bool:
    """A baseline of the first release knows its gold only by name."""
    return (
        before.gold == after.gold
        if before.gold and after.gold
        else before.benchmark == after.benchmark
    )


_FROM_BEST_TO_WORST: list[Callable[[BaselineEntry, BaselineEntry], bool]] = [
    lambda a, b: (a.signature, a.title, a.origin) == (b.signature, b.title, b.origin),
    lambda a, b: (a.signature, a.title) == (b.signature, b.title),
    lambda a, b: _same_gold(a, b) and a.title == b.title,
    lambda a, b: a.signature == b.signature,
    lambda a, b: a.benchmark == b.benchmark,
]


def _ambiguous(side: str, entry: BaselineEntry, choices: Sequence[BaselineEntry]) -> InputError:
    named = " or ".join(f"{each.title!r} from {each.origin or 'a baseline'}" for each in choices)
    return InputError(
        f"the {side} {entry.title!r} on {entry.benchmark} could be compared with {named};"
        " give `check` a folder with only the results that you mean, or --update the baseline"
    )
