"""What a board says in words, the same in every format."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rtseg_bench.core.schemas import EPISODES, RF, TA
from rtseg_bench.metrics.catalogue import Metric
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.plugins.registry import installed
from rtseg_bench.report.board.model import F1, KAPPA, Board, Table
from rtseg_bench.report.board.rows import Row
from rtseg_bench.report.board.timing import CHARACTERS
from rtseg_bench.report.marks import key_to
from rtseg_bench.results.model import Result

TASK = (
    "A segmenter cuts a language model's reasoning trace into steps, and may give each step a"
    " label. It is scored against gold: the same traces, cut and labelled beforehand."
)
EXAMPLE = {
    "I need the last digit of 7^2026.": "Restatement",
    "Perhaps the powers form a cycle.": "Planning",
    "They end in 7, 9, 3, 1, and 2026 = 4 × 506 + 2.": "Reasoning",
    "Hmm, did I start counting at the right power? I did.": "Reflection",
    "So the last digit is 9.": "Conclusion",
}
EXAMPLE_CAPTION = "A model-written trace of five steps, with ReasoningFlow labels."
SECONDS = "s/10k"
MEASURES = {
    "Boundaries": "F1 of the places where steps start, against the gold's; 1 is perfect.",
    "Labels": "Cohen's kappa against the gold's labels; 0 is chance and 1 is perfect.",
    "Time": f"Seconds for {CHARACTERS:,} characters ({SECONDS}), without the cache.",
    "Rank": "One more than the number of rows that are significantly better; = marks a shared"
    " rank. Square brackets hold 95% intervals.",
}
RANKS = (
    "A rank is one more than the number of rows that are significantly better by a paired test, so"
    " ranks need not follow the scores; = marks a shared rank. Intervals are 95%, by"
    " resampling questions."
)
COLUMNS = (
    "F1, P (precision) and R (recall) match boundaries one to one within the tolerance; B is"
    " boundary similarity; IoU is the overlap of segments. Pk and WindowDiff are errors, so lower"
    " is better. Ratio is predicted over gold segments, best at 1. Kappa, Accuracy and Macro-F1"
    f" score labels over characters. {SECONDS} is uncached seconds for {CHARACTERS:,} characters."
)
NOT_RUN = "not run"
_SCHEMAS = {
    RF.name: "ReasoningFlow (RF)",
    TA.name: "Thought Anchors (TA)",
    EPISODES.name: "Schoenfeld episode",
}


def metric_name(metric: Metric) -> str:
    hint = " (lower is better)" if metric.best == metric.bounds[0] else ""
    hint = hint or (f" (best at {metric.best:g})" if metric.best < metric.bounds[1] else "")
    return f"{'boundary ' * metric.name.startswith('boundary_')}{metric.title}{hint}"


def plain_title(metric: Metric) -> str:
    return {F1: "Boundaries (F1)", KAPPA: "Labels (kappa)"}.get(metric, metric.title)


def ranking(metric: Metric) -> str:
    return f"Ranked by {metric_name(metric)}. {RANKS}"


def key(rows: Iterable[Row | None]) -> str:
    """What the marks on these rows mean."""
    return key_to("".join(row.marks for row in rows if row))


def note(row: Row, metric: Metric) -> str:
    if row.result and not row.unranked and row.value(metric) is None:
        return "; ".join(filter(None, [f"has no {metric.title}", row.note]))
    return row.note


def why_missing(row: Row, metric: Metric) -> str:
    """What stands in place of a score that the row lacks."""
    if not row.result:
        return "not scored"
    if not metric.pooled or any(trace.confusion for trace in row.result.traces):
        return "undefined"
    schema = row.result.segmenter.label_schema
    return "other labels" if schema and row.result.benchmark.label_schema else "no labels"


def absent(line: Sequence[Row | None]) -> str:
    """An empty cell in a line of the overview. Annotators are not something that one runs."""
    return NOT_RUN if any(row and row.result for row in line) else "-"


def description(row: Row) -> str:
    """A line that says what the row is."""
    if not row.result:
        return f"Reference: {row.note}"
    segmenter, sweep = row.result.segmenter, row.result.sweep
    if segmenter.source is None:
        return "Predictions made by another program"
    declared = (s.description for s in installed().segmenters.specs() if s.name == segmenter.source)
    text = segmenter.description or next(declared, "") or "No description was given"
    return re.sub(r"(?<!\.)\.$", "", text) + "; settings chosen by a sweep" * bool(sweep)


def descriptions(board: Board) -> dict[str, str]:
    rows = (next(filter(None, line)) for _, line in board.overview)
    return dict(sorted((row.title, description(row)) for row in rows if row.result))


def schema_heading(table: Table) -> str:
    schema = table.benchmark.label_schema
    if not table.spec or not schema:
        return table.title
    return f"{_SCHEMAS.get(schema.name, schema.name)} labels, on {table.title}"


def definitions(table: Table) -> dict[str, str]:
    """Each label of the gold, with its meaning where that is known."""
    if not (schema := table.benchmark.label_schema):
        return {}
    known = (each.definitions for each in installed().schemas.specs() if each == schema)
    meanings: Mapping[str, str] = next(known, {})
    return {label: meanings.get(label, "") for label in schema.labels}


def gold(table: Table) -> str:
    """The data in a line or two."""
    card = table.benchmark.card
    if not card.labelled_by:
        return f"{card.description} Traces: {table.traces}.".strip()
    return f"{card.description} Gold: {card.labelled_by}. {card.limits}".strip()


def card(table: Table) -> dict[str, str]:
    own = table.benchmark.card
    facts = {
        "Traces": str(table.traces),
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
            f"Each fold was segmented with the best of {len(sweep.trials)} settings on the other"
            f" folds, by {sweep.metric}. Best on all traces: {_settings(sweep.best)}."
        )
    return " ".join(sentences)


def _settings(options: Mapping[str, Any]) -> str:
    return ", ".join(as_setting(*option) for option in options.items())
