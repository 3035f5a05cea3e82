"""What a board says in words, the same in every format."""

from collections.abc import Mapping, Sequence
from typing import Any

from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.report.board.model import Row, Table
from rtseg_bench.report.board.timing import CHARACTERS
from rtseg_bench.results.model import Result

OUT_OF_FOLD, DEVELOPED, UNRANKED = "†", "§", "‡"
NOT_RUN = "not run"
SECONDS = "s/10k"
MARKS = (
    f"{OUT_OF_FOLD} Out of fold: it learned from these texts, but each trace was cut with weights"
    f" or settings that never met its question."
    f" {DEVELOPED} Developed on these texts: their scores or errors shaped its design, which"
    " flatters it."
    f" {UNRANKED} Unranked; the benchmark's table says why."
)
COLUMNS = (
    "P, R and F1 match cuts one to one within the tolerance; B is boundary similarity; IoU is the"
    " overlap of segments. Pk and WindowDiff are errors, so lower is better. Ratio is predicted"
    " over gold segments. Accuracy, Kappa and Macro-F1 score labels over characters."
    f" A dash means undefined. {SECONDS} is uncached seconds for {CHARACTERS:,} characters."
)


def metric_name(metric: Metric) -> str:
    hint = " (lower is better)" if metric.best == metric.bounds[0] else ""
    hint = hint or (f" (best at {metric.best:g})" if metric.best < metric.bounds[1] else "")
    return f"{'boundary ' * metric.name.startswith('boundary_')}{metric.title}{hint}"


def ranking(metric: Metric) -> str:
    return (
        f"Ranked by {metric_name(metric)}. Rows that a paired test cannot tell from the best of"
        " their tier share a rank, as in =1. Intervals are 95%, by resampling questions."
    )


def mark(row: Row) -> str:
    if row.unranked:
        return UNRANKED
    if not row.result:
        return ""
    return OUT_OF_FOLD * (row.result.exposure == "out-of-fold") + DEVELOPED * row.result.developed


def absent(line: Sequence[Row | None]) -> str:
    """An empty cell in a line of the overview. Annotators are not something that one runs."""
    return NOT_RUN if any(row and row.result for row in line) else "-"


def card(table: Table) -> dict[str, str]:
    own = table.benchmark.card
    facts = {
        "Data": own.description,
        "Traces": str(table.traces),
        "Gold": own.labelled_by,
        "Limits": own.limits,
        "Source": own.source,
        "Licence": own.licence,
        "Cite": own.citation,
        "Signature": table.signature,
    }
    return {name: fact for name, fact in facts.items() if fact}


def provenance(row: Row) -> dict[str, str]:
    """How a row was made, apart from its command."""
    if not row.result:
        return {}
    segmenter, sweep, timing = row.result.segmenter, row.result.sweep, row.timing
    models = [segmenter.model, *segmenter.other_models] if segmenter.model else []
    searched = sweep.best if sweep else {}
    facts = {
        "Model": "; ".join(map(str, models)),
        "Options": _settings({k: v for k, v in segmenter.options.items() if k not in searched}),
        "Tuning": _tuning(row.result),
        "Timed": timing
        and f"{timing.run.title} on {timing.run.benchmark.name}; {timing.run.hardware}",
    }
    return {name: fact for name, fact in facts.items() if fact}


def _tuning(result: Result) -> str:
    segmenter, sweep = result.segmenter, result.sweep
    if segmenter.tuned_on is None:
        sentences = ["Not stated."]
    elif segmenter.tuned_on:
        sentences = [f"Tuned on {', '.join(segmenter.tuned_on)}."]
    else:
        sentences = [] if sweep or segmenter.trained_on else ["Tuned on nothing."]
    if segmenter.trained_on:
        sentences.append(f"Trained on {', '.join(segmenter.trained_on)}.")
    if segmenter.developed_on:
        sentences.append(f"Developed on {', '.join(segmenter.developed_on)}.")
    if sweep:
        sentences.append(
            f"Each fold was cut with the best of {len(sweep.trials)} settings on the other folds,"
            f" by {sweep.metric}. Best on all traces: {_settings(sweep.best)}."
        )
    return " ".join(sentences)


def _settings(options: Mapping[str, Any]) -> str:
    return ", ".join(as_setting(*option) for option in options.items())
