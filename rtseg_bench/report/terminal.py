"""Results as tables for a terminal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rtseg_bench.metrics.catalogue import MAIN_METRIC, all_metrics
from rtseg_bench.report.plain_text import number, printable, terminal_table
from rtseg_bench.report.references import reference_rows
from rtseg_bench.results.model import Result
from rtseg_bench.statistics.bootstrap import Estimates
from rtseg_bench.statistics.changes import label_scores

_MOST_SIDE_BY_SIDE = 3


class _Row(NamedTuple):
    title: str
    estimates: Estimates
    time: str = ""
    note: str = ""


def result_tables(results: Sequence[Result], by: Sequence[str], show_labels: bool) -> Iterator[str]:
    """Blocks of text: for each benchmark, its table and whatever details were asked for."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        groups.setdefault((result.benchmark.name, result.signature), []).append(result)
    for group in groups.values():
        yield f"{_heading(group[0])}\n\n{_table(_rows(group))}"
        for result in group:
            for name, count in result.usage.counts.items():
                if count:
                    yield printable(f"{result.title}: {count} {name.replace('_', ' ')}")
            for field in by:
                parts = result.by(field).items()
                rows = [_Row(f"{name} ({size})", estimates) for name, (size, estimates) in parts]
                yield f"{printable(f'{result.title} by {field}')}\n\n{_wide_table(rows)}"
            if show_labels:
                yield from _label_tables(result)


def _heading(result: Result) -> str:
    benchmark, card = result.benchmark, result.benchmark.card
    first = "the first " if benchmark.limit else ""
    lines = [f"{benchmark.name}: {first}{len(result.traces)} traces, {result.signature}"]
    lines += [f"Gold: {card.labelled_by}."] if card.labelled_by else []
    lines += [card.limits] if card.limits else []
    return "\n".join(map(printable, lines))


def _rows(results: Sequence[Result]) -> list[_Row]:
    rows = [_Row(result.title, result, _time(result), result.note) for result in results]
    return rows + [
        _Row(title, scores, "", note) for title, scores, note in reference_rows(results[0])
    ]


def _time(result: Result) -> str:
    usage = result.usage
    return f"{usage.seconds:.2f}{'' if usage.uncached else ' (cached)'}" if usage.seconds else ""


def _interval(estimates: Estimates, metric: str) -> str:
    ends = estimates.intervals.get(metric)
    return f"[{ends[0]:.3f}, {ends[1]:.3f}]" if ends else ""


def _defined_metrics(rows: Sequence[_Row]) -> list[str]:
    return [
        m for m in all_metrics() if any(row.estimates.metrics.get(m) is not None for row in rows)
    ]


def _remarks(rows: Sequence[_Row]) -> dict[str, list[str]]:
    remarks = {"seconds": [row.time for row in rows], "note": [row.note for row in rows]}
    return {title: cells for title, cells in remarks.items() if any(cells)}


def _table(rows: Sequence[_Row]) -> str:
    if len(rows) > _MOST_SIDE_BY_SIDE:
        return _wide_table(rows)
    lines = [
        [m, *(f"{number(r.estimates.metrics.get(m))} {_interval(r.estimates, m)}" for r in rows)]
        for m in _defined_metrics(rows)
    ]
    lines += [[title, *cells] for title, cells in _remarks(rows).items()]
    return terminal_table(["metric [95% interval]", *(row.title for row in rows)], lines)


def _wide_table(rows: Sequence[_Row]) -> str:
    columns = {"": [row.title for row in rows]}
    for name in _defined_metrics(rows):
        columns[all_metrics()[name].title] = [
            number(row.estimates.metrics.get(name)) for row in rows
        ]
        if name == MAIN_METRIC:
            columns["95% interval"] = [_interval(row.estimates, name) for row in rows]
    columns |= _remarks(rows)
    return terminal_table(list(columns), zip(*columns.values(), strict=True))


def _label_tables(result: Result) -> Iterator[str]:
    title = printable(result.title)
    if result.metrics["label_accuracy"] is None:
        yield f"{title} has no labels in this benchmark's schema."
        return
    columns, matrix = result.confusion()
    predicted = dict(zip(columns, map(sum, zip(*matrix.values(), strict=True)), strict=True))
    rows: list[list[object]] = [
        [name, *map(number, scores), sum(matrix[name]), predicted[name]]
        for name, scores in label_scores(result.traces).items()
    ]
    headers = ["label", "P", "R", "F1", "gold characters", "predicted"]
    yield f"{title} by label\n\n{terminal_table(headers, rows)}"

    rows = [[gold, *counts] for gold, counts in matrix.items()]
    headers = ["gold \\ predicted", *(column or "(none)" for column in columns)]
    yield f"{title}: confusion, in characters\n\n{terminal_table(headers, rows)}"
