"""The checks that every segmenter should pass."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rtseg_bench.core.spans import gaps
from rtseg_bench.core.traces import Prediction, Trace
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.segmenter import SegmenterSpec
from rtseg_bench.running.runner import Runner

_ORDINARY = [
    Trace(
        "maths",
        "We need the roots of \\( x^2 - 5x + 6 \\). Try to factor it.\n\n\\[ (x - 2)(x - 3) = 0 \\]"
        "\n\nWait, is that right? Expanding gives 6, so yes! The answer is 2 or 3.",
        "Solve x^2 - 5x + 6 = 0.",
    ),
    Trace("list", "\n  Plan:\n- halve 3.5\n- add 4\n\n```python\nprint(3.5 / 2 + 4)\n```\nDone.  "),
    Trace("repeats", "Check it. Check it. Check it.\r\n\r\nCheck it."),
    Trace("no punctuation", "just one thought"),
]
_EMPTY = [Trace("empty", ""), Trace("blank", " \n\n\t")]
_NON_ASCII = [Trace("signs", "√2 ≈ 1.41 🧮. Cafe\u0301 costs 3 €!\n\n先算一半。再加四！ So 𝑥 = π.")]
_LONG = [Trace("long", "Add the next term, then compare both sides. It still holds.\n\n" * 800)]


def verify(
    segmenter: str | SegmenterSpec,
    options: Mapping[str, Any] | None = None,
    boundaries: str | None = None,
) -> dict[str, str | None]:
    """What is wrong, by the name of each check; None where it passed."""
    return verify_runner(Runner(segmenter, options, boundaries=boundaries))


def verify_runner(runner: Runner) -> dict[str, str | None]:
    def predict(traces: Sequence[Trace]) -> list[Prediction]:
        # Built anew each time, so that no cache can make two answers agree.
        runner.cache = OutputCache()
        runner.unload()
        return runner.predict(traces)

    ordinary = predict(_ORDINARY)
    mislabelled = [each.error for each in ordinary if each.error and "schema" in each.error]
    return {
        "tiling": _untiled(_ORDINARY, ordinary),
        "labels within the schema": next(iter(mislabelled), None),
        "empty text": _untiled(_EMPTY, predict(_EMPTY)),
        "non-ASCII text": _untiled(_NON_ASCII, predict(_NON_ASCII)),
        "long trace": _untiled(_LONG, predict(_LONG)),
        "determinism": _differing(ordinary, predict(_ORDINARY), "on a second run"),
        "batch independence": _batch_dependence(ordinary, predict),
    }


def assert_conforms(
    segmenter: str | SegmenterSpec,
    options: Mapping[str, Any] | None = None,
    boundaries: str | None = None,
) -> None:
    """`verify` for a test suite: raises AssertionError with every failed check."""
    checks = verify(segmenter, options, boundaries)
    faults = [f"{check}: {fault}" for check, fault in checks.items() if fault]
    if faults:
        raise AssertionError("\n".join(faults))


def _untiled(traces: Sequence[Trace], predictions: Sequence[Prediction]) -> str | None:
    for trace, prediction in zip(traces, predictions, strict=True):
        if prediction.error is not None:
            return f"failed on {trace.text[:40]!r}: {prediction.error}"
        for start, end in gaps(trace.text, prediction.segments):
            if left_out := trace.text[start:end].strip():
                return f"no segment holds {left_out[:40]!r} ({start}-{end} of {trace.text[:40]!r})"
    return None


def _differing(first: Sequence[Prediction], second: Sequence[Prediction], when: str) -> str | None:
    for trace, *both in zip(_ORDINARY, first, second, strict=True):
        ours, theirs = ([segment[:3] for segment in each.segments] for each in both)
        if ours != theirs:
            return f"{trace.text[:40]!r} is cut or labelled otherwise {when}"
    return None


def _batch_dependence(
    together: Sequence[Prediction], predict: Callable[[Sequence[Trace]], list[Prediction]]
) -> str | None:
    alone = [predict([trace])[0] for trace in _ORDINARY]
    backwards = predict(_ORDINARY[::-1])[::-1]
    return _differing(together, alone, "when alone") or _differing(
        together, backwards, "in another order"
    )
