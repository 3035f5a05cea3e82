"""Label each piece, choose the cuts, and give each segment the label of most of its text."""

from collections.abc import Sequence

import numpy as np

from rtseg_bench import Context, InputError, Segment, Segmenter, Trace
from rtseg_segmenters.trained.cut_features import cut_table
from rtseg_segmenters.trained.decision import best_f1_boundaries, shift_log_odds
from rtseg_segmenters.trained.label_features import label_table
from rtseg_segmenters.trained.linear import probabilities
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions
from rtseg_segmenters.trained.parsed_trace import ParsedTrace
from rtseg_segmenters.trained.states import StateReader, States
from rtseg_segmenters.trained.weights import Weights


class Lexical(Segmenter):
    def __init__(self, options: LexicalOptions, context: Context) -> None:
        if options.weights is None:
            raise InputError("a trained segmenter needs the option `weights`")
        with context.loading():
            self._weights = Weights.read(options.weights)
        self._threshold = options.threshold

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        return [self._segments(ParsedTrace(trace), None) for trace in traces]

    def _segments(self, parsed: ParsedTrace, states: States | None) -> list[Segment]:
        if not parsed.trace.text:
            return []
        description, cutter, labeller = self._weights
        labels = probabilities(labeller, label_table(parsed, states)) if labeller else None
        chances = probabilities(cutter, cut_table(parsed, states, labels))[1:, 1]
        chances = shift_log_odds(chances, parsed.opens_sentence[1:], description.margin)
        cuts = best_f1_boundaries(chances) if self._threshold is None else chances > self._threshold

        firsts = np.append(0, np.flatnonzero(cuts) + 1)
        edges = parsed.offsets[np.append(firsts, -1)].tolist()
        names: list[str | None] = [None] * len(firsts)
        if labels is not None:
            shares = np.add.reduceat(labels * np.diff(parsed.offsets)[:, None], firsts)
            names = [description.labels[best] for best in shares.argmax(1)]
        return [*map(Segment, edges, edges[1:], names, [None, *chances[cuts].tolist()])]


class Probe(Lexical):
    batch_characters = 20_000

    def __init__(self, options: ProbeOptions, context: Context) -> None:
        super().__init__(options, context)
        self._states = StateReader(options, context)
        self.model = self._states.model
        fitted = self._weights.description
        for name, value in self._states.settings.items():
            if value != fitted.reader.get(name):
                raise InputError(
                    f"these weights were fitted on {fitted.model_name} with {name}"
                    f" {fitted.reader.get(name)!r}, not on {self.model.name} with {value!r};"
                    " fit new ones with `rtseg-bench train`, then --set weights=FOLDER"
                )

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        parsed_traces = [ParsedTrace(trace) for trace in traces]
        return [*map(self._segments, parsed_traces, self._states.read(parsed_traces))]
