from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rtseg_bench.cli import flags
from rtseg_bench.cli.boundary_examples import Quote, show_boundaries

if TYPE_CHECKING:
    from rtseg_bench.results.comparison import Comparison

_SIDE = "A result file or folder, or published:NAME."
_CHANGES_SHOWN = 5


def command(
    a: Annotated[str, Argument(help=_SIDE)],
    b: Annotated[list[str], Argument(help=f"{_SIDE} Each is tested against A.")],
    metrics: Annotated[
        list[str], Option("--metric", metavar="NAME", help="What to test. Repeats.")
    ] = ["boundary_f1", "label_kappa"],
    by: flags.By = [],
    quote: Quote = None,
    as_json: flags.Json = False,
) -> None:
    """Paired test between results, and the traces, labels and boundaries that differ."""
    from rtseg_bench.cli.output import check_fields, show, show_json
    from rtseg_bench.metrics.catalogue import metric_named
    from rtseg_bench.results.changed_boundaries import segment_starts
    from rtseg_bench.results.comparison import compare
    from rtseg_bench.results.store import is_published, load_results

    chosen = list(dict.fromkeys(map(metric_named, metrics)))
    others = [result for source in b for result in load_results([source])]
    baselines = load_results([a])
    check_fields(by, (trace.meta for result in baselines + others for trace in result.traces))
    tests = compare(baselines, others, chosen, by)
    if as_json:
        show_json([_as_json(test) for test in tests])
        return
    show(*_as_text(tests))
    # Published results alone are no reason to download their gold.
    if quote or not all(map(is_published, [a, *b])):
        pairs = {_pair(test): test for test in sorted(tests, key=lambda test: test.p_holm)}
        runs = (
            (heading, test.b, segment_starts(test.a), segment_starts(test.b))
            for heading, test in pairs.items()
        )
        show_boundaries(runs, quote)


def _pair(test: "Comparison") -> str:
    return f"On {test.b.benchmark.name}, from {test.a.title} to {test.b.title}"


def _as_json(test: "Comparison") -> dict[str, Any]:
    return {
        "benchmark": test.b.benchmark.name,
        "metric": test.metric.name,
        "by": test.group and dict([test.group]),
        "a": {"segmenter": test.a.title, "value": test.a_value, "note": test.a.note},
        "b": {"segmenter": test.b.title, "value": test.b_value, "note": test.b.note},
        "difference": test.b_value - test.a_value,
        "interval": test.interval,
        "p": test.p,
        "p_holm": test.p_holm,
        "verdict": test.verdict,
        "traces": [change._asdict() for change in test.traces[:_CHANGES_SHOWN]],
        "labels": [
            {"label": label, "before": old, "after": new} for label, old, new in test.labels
        ],
    }


def _as_text(tests: Sequence["Comparison"]) -> Iterator[str]:
    from rtseg_bench.report.plain_text import number, printable, terminal_table

    headers = ["benchmark", "metric", "A", "", "B", "", "B - A", "95% interval", "p", "p (Holm)"]
    rows = [
        [
            test.b.benchmark.name + (", {}={}".format(*test.group) if test.group else ""),
            test.metric.name,
            *(f"{test.a.title} [{test.a.note}]".removesuffix(" []"), number(test.a_value)),
            *(f"{test.b.title} [{test.b.note}]".removesuffix(" []"), number(test.b_value)),
            f"{test.b_value - test.a_value:+.4f}",
            "[{:+.4f}, {:+.4f}]".format(*test.interval) if test.interval else "",
            *(f"{p:.2g}" for p in (test.p, test.p_holm)),
            test.verdict,
        ]
        for test in tests
    ]
    yield terminal_table([*headers, "verdict"], rows)
    blocks = {
        f"{_pair(test)}, {subject} differs most {where}:": changes[:_CHANGES_SHOWN]
        for test in tests
        for subject, where, changes in (
            (test.metric.name, "on", test.traces),
            ("F1", "for the labels", test.labels),
        )
        if changes and not test.group
    }
    for heading, changes in blocks.items():
        yield "\n".join(map(printable, [heading, *(f"  {change}" for change in changes)]))
