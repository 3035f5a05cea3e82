"""What a board opens with: for each schema, a few rows of one table and what to use."""

from collections.abc import Iterator
from typing import NamedTuple

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.report.board.model import F1, KAPPA, Board, Table
from rtseg_bench.report.board.rows import Row, ranked

_FEW_ROWS, _TOP_ROWS, _MUCH_FASTER = 7, 3, 2


class Summary(NamedTuple):
    table: Table
    metrics: list[Metric]
    rows: list[Row]
    advice: list[str]
    """A few sentences for each metric."""


def summaries(board: Board) -> list[Summary]:
    """One for each gold file of the user's, and one for each schema on its best gold."""
    serious = [table for table in board.tables if not table.is_smoke_test]
    chosen: dict[tuple[str | None, str | None], Table] = {}
    for table in sorted(serious or board.tables, key=_preference):
        schema = table.benchmark.label_schema
        own_gold = None if table.spec else table.benchmark.source
        chosen.setdefault((schema.name if schema else None, own_gold), table)
    return [_summary(table) for table in board.tables if table in chosen.values()]


def _preference(table: Table) -> tuple[bool, bool, bool, int]:
    limited = table.benchmark.limit is not None
    return table.gold_boundaries, limited, not table.has_human_gold, -len(table.checked_results)


def _summary(table: Table) -> Summary:
    metrics = [metric for metric in table.metrics if metric in (table.metric, F1, KAPPA)]
    results = [row for row in table.rows if row.result]
    shown = {row for row in table.rows if not row.result or len(results) <= _FEW_ROWS}
    if any(row.published for row in results):
        shown.update([row for row in results if not row.published][:_FEW_ROWS])
    advice = []
    for metric in metrics:
        if rows := ranked(table.rows, metric):
            shown.update(rows[:_TOP_ROWS], filter(None, _alternatives(rows, metric)))
            advice.append(" ".join(_advice(rows, metric)))
    if not advice:
        shown.update(results[:_FEW_ROWS])
        advice = ["No row is ranked; the notes say why."]
    if table.is_smoke_test:
        advice.insert(0, "This is a smoke test, too small to choose a segmenter by.")
    return Summary(table, metrics, [row for row in table.rows if row in shown], advice)


def _alternatives(rows: list[Row], metric: Metric) -> tuple[Row | None, Row | None, Row | None]:
    """The fastest that none beats, the best without a model, and the best not developed here."""
    timed = {row: row.timing.seconds for row in rows if row.timing and row.rank(metric) == 1}
    runs = {row: row.result for row in rows if row.result and not row.result.segmenter.control}
    # Of predictions that were made elsewhere, nobody knows what they took.
    light = (row for row, run in runs.items() if run.segmenter.source and not row.uses_model)
    fresh = (row for row, run in runs.items() if not run.developed)
    return min(timed, key=timed.__getitem__, default=None), next(light, None), next(fresh, None)


def _advice(rows: list[Row], metric: Metric) -> Iterator[str]:
    def scored(row: Row) -> str:
        return f"{row.name} ({metric.title} {row.value_text(metric)})"

    best, (fastest, light, fresh) = rows[0], _alternatives(rows, metric)
    task = {F1: "For boundaries", KAPPA: "For labels"}.get(metric, f"By {metric.title}")
    level = [row for row in rows if row.rank(metric) == 1]
    lowest = best.interval(metric) or (best.value(metric) or 0,)
    if len(rows) == 1:
        yield f"{task}, only {scored(best)} is ranked."
    elif controls := [row for row in level if row.result and row.result.segmenter.control]:
        yield f"{task}, no segmenter is significantly better than {scored(controls[0])}, a control."
    elif metric == KAPPA and lowest[0] <= 0:
        yield f"{task}, even the best, {scored(best)}, may be no better than chance."
    else:
        yield f"{task}, use {scored(best)}."
        quick = fastest if fastest and _speed_up(best, fastest) >= _MUCH_FASTER else None
        if quick:
            times = _speed_up(best, quick)
            yield f"{scored(quick)} is not significantly worse, and {times:,.0f} times as fast."
        elif others := len(level) - 1:
            rest = f"{scored(level[-1])} shares" if others == 1 else f"{others} others share"
            yield f"{rest} its rank."
        if best.uses_model and light and light is not quick:
            yield f"Without a neural model, use {scored(light)}."
        if best.result and best.result.developed and fresh:
            yield f"The best that was not developed on these texts is {scored(fresh)}."


def _speed_up(slow: Row, fast: Row) -> float:
    """To two digits; 0 unless both were timed on the same hardware."""
    if slow.timing and fast.timing and slow.timing.run.hardware == fast.timing.run.hardware:
        return float(f"{slow.timing.seconds / fast.timing.seconds:.2g}")
    return 0
