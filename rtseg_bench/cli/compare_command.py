from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rtseg_bench.cli import flags

if TYPE_CHECKING:
    from rtseg_bench.results.comparison import Comparison

_SIDE = "A result file or folder, or published:NAME."
_TRACES_SHOWN = 5


def command(
    a: Annotated[str, Argument(help=_SIDE)],
    b: Annotated[list[str], Argument(help=f"{_SIDE} Each is tested against A.")],
    metrics: Annotated[
        list[str], Option("--metric", metavar="NAME", help="What to test. Repeats.")
    ] = ["boundary_f1", "label_kappa"],
    as_json: flags.Json = False,
) -> None:
    """Paired test between results, and the traces that differ most."""
    from rtseg_bench.cli.output import show, show_json
    from rtseg_bench.metrics.catalogue import metric_named
    from rtseg_bench.results.comparison import compare
    from rtseg_bench.results.store import load_results

    chosen = list(dict.fromkeys(map(metric_named, metrics)))
    others = [result for source in b for result in load_results([source])]
    tests = compare(load_results([a]), others, chosen)
    if as_json:
        show_json([_as_json(test) for test in tests])
    else:
        show(*_as_text(tests))


def _as_json(test: "Comparison") -> dict[str, Any]:
    return {
        "benchmark": test.b.benchmark.name,
        "metric": test.metric.name,
        "a": {"segmenter": test.a.title, "value": test.a_value, "note": test.a.note},
        "b": {"segmenter": test.b.title, "value": test.b_value, "note": test.b.note},
        "difference": test.b_value - test.a_value,
        "p": test.p,
        "p_holm": test.p_holm,
        "verdict": test.verdict,
        "traces": [change._asdict() for change in test.changes[:_TRACES_SHOWN]],
    }


def _as_text(tests: Sequence["Comparison"]) -> Iterator[str]:
    from rtseg_bench.report.plain_text import number, printable, terminal_table

    headers = ["benchmark", "metric", "A", "", "B", "", "B - A", "p", "p (Holm)", "verdict"]
    rows = [
        [
            test.b.benchmark.name,
            test.metric.name,
            *(f"{test.a.title} [{test.a.note}]".removesuffix(" []"), number(test.a_value)),
            *(f"{test.b.title} [{test.b.note}]".removesuffix(" []"), number(test.b_value)),
            f"{test.b_value - test.a_value:+.4f}",
            *(f"{p:.2g}" for p in (test.p, test.p_holm)),
            test.verdict,
        ]
        for test in tests
    ]
    yield terminal_table(headers, rows)
    for test in tests:
        if test.changes:
            heading = (
                f"{test.metric.name} on {test.b.benchmark.name},"
                f" from {test.a.title} to {test.b.title}, differs most on:"
            )
            lines = [heading, *(f"  {change}" for change in test.changes[:_TRACES_SHOWN])]
            yield "\n".join(map(printable, lines))
