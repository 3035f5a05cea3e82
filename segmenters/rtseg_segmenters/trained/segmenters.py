"""Label each piece, choose the boundaries, and give each segment the label of most of its text."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from rtseg_bench import Arrays, Context, InputError, Label, Segment, Segmenter, Trace
from rtseg_segmenters.trained.boundary_features import boundary_table
from rtseg_segmenters.trained.decision import best_f1_boundaries, shift_log_odds
from rtseg_segmenters.trained.label_features import label_table
from rtseg_segmenters.trained.network import Table, probabilities
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions
from rtseg_segmenters.trained.parsed_traces import ParsedTraces
from rtseg_segmenters.trained.states import StateReader, States
from rtseg_segmenters.trained.version_1 import with_trace_length
from rtseg_segmenters.trained.weights import Weights
from rtseg_segmenters.trained.window import Window, windows

# Unless fairly sure, a step is no final answer: that would pass an unfinished trace for finished.
_FINAL_ANSWERS = ("Conclusion", "Final Answer Emission")
_LEAST_FOR_FINAL_ANSWER = 0.4


class Lexical(Segmenter):
    batch_characters = 200_000

    def __init__(self, options: LexicalOptions, context: Context) -> None:
        if options.weights is None:
            raise InputError("a trained segmenter needs the option `weights`")
        with context.loading():
            self._weights = Weights.read(options.weights)
        self._threshold = options.threshold

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        if not traces:
            return []
        parsed = ParsedTraces(traces)
        states = self._states(parsed)
        labels = self._piece_labels(parsed, states)
        chances = self._predicted(
            self._weights.cutter, parsed, lambda window: boundary_table(window, states, labels)
        )[:, 1]
        chances = shift_log_odds(chances, parsed.opens_sentence, self._weights.description.margin)
        chances[parsed.follows_list_letter] = 0
        # A trace's start, and both ends of a tool's output, always open a segment.
        certain = (parsed.positions == 0) | parsed.outputs | np.roll(parsed.outputs, 1)
        chances[certain] = 1
        opens = certain | self._boundaries(parsed, chances)

        firsts = np.flatnonzero(opens)
        starts = parsed.offsets[firsts]
        spans = np.column_stack([starts, np.append(starts[1:], parsed.offsets[-1])])
        names = self._names(span_probabilities(parsed, labels, spans))
        places, scores = parsed.positions[firsts].tolist(), chances[firsts].tolist()
        edges = firsts.searchsorted(parsed.firsts).tolist()
        found = []
        for trace, first, end in zip(traces, edges, edges[1:], strict=False):
            ends = [*places[first + 1 : end], len(trace.text)]
            own = (places[first:end], ends, names[first:end], [None, *scores[first + 1 : end]])
            found.append([*map(Segment, *own)] if trace.text else [])
        return found

    def label(
        self, traces: Sequence[Trace], spans: Sequence[Sequence[tuple[int, int]]]
    ) -> list[list[str | None]]:
        if not traces:
            return []
        parsed, counts = ParsedTraces(traces), [*map(len, spans)]
        joined = np.array([span for own in spans for span in own], np.int64).reshape(-1, 2)
        joined += parsed.bases[:-1].repeat(counts)[:, None]
        labels = self._piece_labels(parsed, self._states(parsed))
        names = iter(self._names(span_probabilities(parsed, labels, joined)))
        return [[next(names) for _ in own] for own in spans]

    def _states(self, parsed: ParsedTraces) -> States | None:
        return None

    def _piece_labels(self, parsed: ParsedTraces, states: States | None) -> np.ndarray:
        if not self._weights.labeller:
            return np.zeros((parsed.count, 0), np.float32)
        return self._predicted(
            self._weights.labeller, parsed, lambda each: label_table(each, states)
        )

    def _predicted(
        self, weights: Arrays, parsed: ParsedTraces, table_of: Callable[[Window], Table]
    ) -> np.ndarray:
        found = []
        for window in windows(parsed):
            table = table_of(window)
            if self._weights.description.format_version == 1:
                table = with_trace_length(table, window)
            found.append(probabilities(weights, table))
        return np.concatenate(found)

    def _boundaries(self, parsed: ParsedTraces, chances: np.ndarray) -> np.ndarray:
        if self._threshold is not None:
            return chances > self._threshold
        flags = np.zeros(parsed.count, bool)
        for first, end in pairwise(parsed.firsts.tolist()):
            if end - first > 1:
                flags[first + 1 : end] = best_f1_boundaries(chances[first + 1 : end])
        return flags

    def _names(self, shares: np.ndarray) -> list[str | None]:
        description = self._weights.description
        names, costs = (*description.labels, None), np.zeros(shares.shape[1], np.float32)
        costs[: len(description.label_costs)] = description.label_costs
        least = [_LEAST_FOR_FINAL_ANSWER * (name in _FINAL_ANSWERS) for name in names]
        merits = np.where(shares < least, -np.inf, shares - costs)
        best = merits.argmax(1)
        chances = shares[np.arange(len(best)), best].astype(float).round(3).clip(0, 1)
        return [*map(_label, [names[each] for each in best.tolist()], chances.tolist())]


class Probe(Lexical):
    batch_characters = 20_000

    def __init__(self, options: ProbeOptions, context: Context) -> None:
        super().__init__(options, context)
        fitted = self._weights.description
        self._reader = StateReader(options, context, fitted.reader)
        self.model = self._reader.model
        for name, value in self._reader.settings.items():
            if value != fitted.reader.get(name):
                raise InputError(
                    f"these weights were fitted on {fitted.model_name} with {name}"
                    f" {fitted.reader.get(name)!r}, not on {self.model.name} with {value!r};"
                    " fit new ones with `rtseg-bench train`, then --set weights=FOLDER"
                )

    def _states(self, parsed: ParsedTraces) -> States:
        return self._reader.read(parsed)


@cache
def _label(name: str | None, probability: float) -> Label | None:
    """Shared between segments, of which a trace may have a million."""
    return None if name is None else Label(name, probability)


def span_probabilities(parsed: ParsedTraces, labels: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """[spans, labels + 1]: the mean of the pieces' probabilities over each span's characters.

    The last column is the share of tool output, which has no label. An empty span counts as the
    character after it.
    """
    starts, ends = spans[:, 0], np.maximum(spans[:, 1], spans[:, 0] + 1)
    firsts = parsed.offsets.searchsorted(starts, "right") - 1
    counts = parsed.offsets.searchsorted(ends) - firsts
    rows = np.append(0, counts.cumsum())
    pieces = np.arange(rows[-1]) + (firsts - rows[:-1]).repeat(counts)
    overlaps = np.minimum(parsed.offsets[pieces + 1], ends.repeat(counts))
    overlaps -= np.maximum(parsed.offsets[pieces], starts.repeat(counts))
    shares = (overlaps / (ends - starts).repeat(counts)).astype(np.float32)
    outputs = parsed.outputs[:, None]
    means = csr_array((shares, pieces, rows), (len(spans), parsed.count))
    return np.asarray(means @ np.hstack([labels * ~outputs, outputs]))
