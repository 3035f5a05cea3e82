"""The trace viewer: a local page that holds the traces' text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from rtseg_bench.core.spans import boundaries
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.metrics.catalogue import MAIN_METRIC, Metric
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_bench.report.pages import render_page
from rtseg_bench.report.palette import label_colour
from rtseg_bench.results.model import Result, TraceResult

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

Json = dict[str, Any]


def viewer_page(items: Iterable[tuple[Trace, Sequence[Segment]]], title: str) -> str:
    """A page of traces and their segments, without gold, in the order given."""
    labels: dict[str | None, int] = {}
    traces: list[Json] = []
    answers = []
    for trace, segments in items:
        text = _Text(trace, labels)
        column = text.column(segments, boundaries(trace.text, segments))
        answers.append(column | {"trace": len(traces)})
        traces.append(text.described([]))
    systems = [{"name": "Segments", "answers": answers}]
    return _page(
        title, [{"name": title, "tolerance": 0, "traces": traces, "systems": systems}], labels
    )


def comparison_page(
    groups: Iterable[tuple[str, Benchmark, Sequence[Result]]], metric: Metric
) -> str:
    """A page of gold beside predictions, worst traces first. A group shares one signature."""
    labels: dict[str | None, int] = {}
    sets = []
    for name, benchmark, results in groups:
        golds = {
            gold.trace.id: _Gold(gold, place, labels) for place, gold in enumerate(benchmark.traces)
        }
        tolerance = results[0].tolerance
        systems = [
            {
                "name": f"{result.title} [{result.note}]".removesuffix(" []"),
                "answers": [
                    golds[trace.id].answer(trace, tolerance) | {"score": score}
                    for trace, score in _worst_first(result.traces, metric)
                ],
            }
            for result in results
        ]
        traces = [gold.description for gold in golds.values()]
        sets.append({"name": name, "tolerance": tolerance, "traces": traces, "systems": systems})
    return _page("Trace viewer", sets, labels)


def _worst_first(traces: Sequence[TraceResult], metric: Metric) -> list[tuple[TraceResult, str]]:
    """Each trace with its score in words. Failures lead; undefined scores come last."""
    values = [metric.of([t]) if metric.pooled else t.values.get(metric.name) for t in traces]
    scored = sorted(
        zip(traces, values, strict=True),
        key=lambda pair: (
            pair[0].error is None,
            pair[1] is None,
            -metric.loss(pair[1] or 0),
            pair[0].values.get(MAIN_METRIC) or 0,
        ),
    )
    return [(t, "" if value is None else f"{metric.title} {value:.2f}") for t, value in scored]


class _Text:
    """A trace as the page wants it: JavaScript counts UTF-16 units, not code points."""

    def __init__(self, trace: Trace, labels: dict[str | None, int]) -> None:
        self.trace, self.labels = trace, labels
        self.astral = [found.start() for found in _ASTRAL.finditer(trace.text)]

    def column(self, segments: Sequence[Segment], cuts: list[int]) -> Json:
        """The cuts as they are scored, and the number of each piece's label."""
        text, starts = self.trace.text, [segment.start for segment in segments]
        first = max([len(text) - len(text.lstrip()), *starts[:1]])
        names = [
            segments[bisect_right(starts, offset) - 1].label if segments else None
            for offset in (first, *cuts)
        ]
        return {
            "cuts": [cut + bisect_left(self.astral, cut) for cut in cuts] if self.astral else cuts,
            "labels": [self.labels.setdefault(name, len(self.labels)) for name in names]
            if any(names)
            else [],
        }

    def described(self, gold: list[Json]) -> Json:
        trace = self.trace
        return {"id": trace.id, "text": trace.text, "question": trace.question, "gold": gold}


class _Gold:
    def __init__(self, gold: GoldTrace, place: int, labels: dict[str | None, int]) -> None:
        self.text, self.place = _Text(gold.trace, labels), place
        self.gold = gold
        annotations = sorted(gold.annotations.items())
        self.cuts = [boundaries(gold.trace.text, segments) for _, segments in annotations]
        self.description = self.text.described(
            [
                self.text.column(segments, cuts) | {"name": name}
                for (name, segments), cuts in zip(annotations, self.cuts, strict=True)
            ]
        )

    def answer(self, result: TraceResult, tolerance: int) -> Json:
        """A prediction, with the places of the cuts that found no partner, for each annotator."""
        segments = result.predictions(self.gold)[0].segments
        cuts = boundaries(self.text.trace.text, segments)
        missed, spurious = [], []
        for gold in self.cuts:
            pairs = match_boundaries(gold, cuts, tolerance)
            missed.append(_unmatched(gold, {pair[0] for pair in pairs}))
            spurious.append(_unmatched(cuts, {pair[1] for pair in pairs}))
        marks = {"trace": self.place, "missed": missed, "spurious": spurious, "error": result.error}
        return self.text.column(segments, cuts) | marks


def _unmatched(cuts: Sequence[int], matched: set[int]) -> list[int]:
    return [place for place, cut in enumerate(cuts) if cut not in matched]


def _page(title: str, sets: list[Json], labels: Iterable[str | None]) -> str:
    data = {
        "sets": sets,
        "labels": [{"name": label, "colour": label_colour(label)} for label in labels],
        "unlabelled": label_colour(None),
    }
    return render_page("viewer.html.j2", title=title, data=data)
