"""The trace viewer: a local page that holds the traces' text."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import urlencode

from rtseg_bench.core.schemas import label_key
from rtseg_bench.core.spans import boundaries, labelled_by_overlap
from rtseg_bench.core.traces import GoldTrace, Segment, Trace
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.metrics.catalogue import MAIN_METRIC, Metric
from rtseg_bench.metrics.matching import match_boundaries
from rtseg_bench.report.formulas import formulas
from rtseg_bench.report.marks import MEANINGS, marks
from rtseg_bench.report.pages import render_page
from rtseg_bench.report.palette import label_colour
from rtseg_bench.report.plain_text import printable
from rtseg_bench.results.model import Result, TraceResult

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")

Json = dict[str, Any]


class Group(NamedTuple):
    """Results with one signature."""

    name: str
    board: str
    """The address of their table."""
    benchmark: Benchmark
    metric: Metric
    results: Sequence[Result]


def address(benchmark: str, segmenter: str | None = None) -> str:
    """What follows the page's name in a link to one of its views."""
    names = {"benchmark": benchmark, "segmenter": segmenter}
    return "#" + urlencode({key: printable(name) for key, name in names.items() if name})


def viewer_page(items: Iterable[tuple[Trace, Sequence[Segment]]], title: str) -> str:
    """A page of traces and their segments, without gold, in the order given."""
    shared = _Shared()
    traces, answers = [], []
    for place, (trace, segments) in enumerate(items):
        text = _Text(trace, shared)
        column = text.column(segments, boundaries(trace.text, segments))
        answers.append({"trace": place, "columns": [column]})
        traces.append(text.described([]))
    systems = [{"name": "Segments", "answers": answers}]
    return shared.page(title, [{"name": title, "traces": traces, "systems": systems}])


def comparison_page(groups: Iterable[Group]) -> str:
    """A page of gold beside predictions, worst traces first."""
    shared, sets = _Shared(), []
    for name, board, benchmark, metric, results in groups:
        golds = {g.trace.id: _Gold(g, place, shared) for place, g in enumerate(benchmark.traces)}
        tolerance = results[0].tolerance
        systems = [
            {
                "name": result.title,
                "marks": marks(result),
                "note": result.why_unranked,
                "answers": [
                    golds[trace.id].answer(trace, tolerance) | {"value": value and round(value, 4)}
                    for trace, value in _worst_first(result.traces, metric)
                ],
            }
            for result in results
        ]
        traces = [gold.description for gold in golds.values()]
        facts = {"name": name, "board": board, "metric": metric.title, "tolerance": tolerance}
        sets.append(facts | {"traces": traces, "systems": systems})
    return shared.page("Trace viewer", sets)


def _worst_first(
    traces: Sequence[TraceResult], metric: Metric
) -> list[tuple[TraceResult, float | None]]:
    """Each trace with its score. Failures lead; undefined scores come last."""
    values = [metric.of([t]) if metric.pooled else t.values.get(metric.name) for t in traces]
    return sorted(
        zip(traces, values, strict=True),
        key=lambda pair: (
            pair[0].error is None,
            pair[1] is None,
            -metric.loss(pair[1] or 0),
            pair[0].values.get(MAIN_METRIC) or 0,
        ),
    )


class _Shared:
    """Labels and formulas, which the page holds once and refers to by number."""

    def __init__(self) -> None:
        self.labels: dict[str | None, tuple[int, str | None]] = {}
        self.formulas: dict[str, int] = {}

    def label(self, name: str | None) -> int:
        return self.labels.setdefault(name and label_key(name), (len(self.labels), name))[0]

    def formula(self, tree: object) -> int:
        return self.formulas.setdefault(json.dumps(tree), len(self.formulas))

    def page(self, title: str, sets: list[Json]) -> str:
        for named in (sets, *(each[part] for each in sets for part in ("traces", "systems"))):
            _tell_apart(named)
        data = {
            "sets": sets,
            "labels": [{"name": n, "colour": label_colour(n)} for _, n in self.labels.values()],
            "unlabelled": label_colour(None),
            "formulas": [*map(json.loads, self.formulas)],
            "marks": MEANINGS,
        }
        return render_page("viewer.html.j2", title=title, data=data)


def _tell_apart(items: Iterable[Json]) -> None:
    """Links hold names, and traces from several files may share an id."""
    uses = Counter[str]()
    for item in items:
        name = printable(item["name"])
        uses[name] += 1
        item["name"] = name if uses[name] == 1 else f"{name} ({uses[name]})"


class _Text:
    """A trace as the page wants it: JavaScript counts UTF-16 units, not code points."""

    def __init__(self, trace: Trace, shared: _Shared) -> None:
        self.trace, self.shared = trace, shared
        self.astral = [found.start() for found in _ASTRAL.finditer(trace.text)]

    def offsets(self, offsets: Iterable[int]) -> list[int]:
        return [offset + bisect_left(self.astral, offset) for offset in offsets]

    def column(self, segments: Sequence[Segment], cuts: list[int]) -> Json:
        """The boundaries as they are scored, and the number of each segment's label."""
        text, starts = self.trace.text, [segment.start for segment in segments]
        first = max([len(text) - len(text.lstrip()), *starts[:1]])
        names = [
            segments[bisect_right(starts, offset) - 1].label if segments else None
            for offset in (first, *cuts)
        ]
        labels = [*map(self.shared.label, names)] if any(names) else []
        return {"cuts": self.offsets(cuts), "labels": labels}

    def described(self, gold: list[Json]) -> Json:
        trace = self.trace
        drawn = [
            [*self.offsets(span), self.shared.formula(tree)] for *span, tree in formulas(trace.text)
        ]
        facts = {"name": trace.id, "text": trace.text, "question": trace.question}
        return facts | {"gold": gold, "formulas": drawn}


class _Gold:
    def __init__(self, gold: GoldTrace, place: int, shared: _Shared) -> None:
        self.gold, self.place, self.text = gold, place, _Text(gold.trace, shared)
        annotations = sorted(gold.annotations.items())
        self.segments = [segments for _, segments in annotations]
        self.cuts = [boundaries(gold.trace.text, segments) for segments in self.segments]
        self.description = self.text.described(
            [
                self.text.column(segments, cuts) | {"name": name}
                for (name, segments), cuts in zip(annotations, self.cuts, strict=True)
            ]
        )

    def answer(self, result: TraceResult, tolerance: int) -> Json:
        """A column with its errors against each annotator; for given spans, a column for each."""
        everyone = range(len(self.segments))
        judges = [everyone] if result.labels is None else [[at] for at in self._given_order()]
        columns = []
        for prediction, annotators in zip(result.predictions(self.gold), judges, strict=True):
            cuts = boundaries(self.gold.trace.text, prediction.segments)
            column = self.text.column(prediction.segments, cuts)
            errors = [{"gold": at} for at in annotators]
            for own, at in zip(errors, annotators, strict=True):
                if result.labels is None:
                    own |= self._unmatched(at, cuts, tolerance)
                if result.confusion and column["labels"]:
                    own |= self._mislabelled(at, cuts, column["labels"])
            columns.append(column | {"errors": errors})
        return {"trace": self.place, "columns": columns, "error": result.error}

    def _given_order(self) -> Iterator[int]:
        """The annotators, in the order in which their spans were given to the segmenter."""
        left = dict(enumerate(self.segments))
        for given in self.gold.sorted_annotations():
            yield (at := next(at for at, own in left.items() if own is given))
            del left[at]

    def _unmatched(self, annotator: int, cuts: list[int], tolerance: int) -> Json:
        """The places of the gold's and the segmenter's boundaries that found no partner."""
        gold = self.cuts[annotator]
        pairs = match_boundaries(gold, cuts, tolerance)
        found, right = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        return {
            "missed": [place for place, cut in enumerate(gold) if cut not in found],
            "extra": [place for place, cut in enumerate(cuts) if cut not in right],
        }

    def _mislabelled(self, annotator: int, cuts: list[int], labels: list[int]) -> Json:
        """For each segment whose label is not the one that the gold gives most of it, that one."""
        text = self.gold.trace.text
        spans = list(pairwise([0, *cuts, len(text)]))
        expected = enumerate(labelled_by_overlap(text, spans, self.segments[annotator]))
        numbers = {place: self.text.shared.label(name) for place, name in expected if name}
        return {"wrong": {place: n for place, n in numbers.items() if n != labels[place]}}
