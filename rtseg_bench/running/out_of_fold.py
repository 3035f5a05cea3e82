"""Running trained weights so that no trace meets weights that know it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from rtseg_bench.core.hashing import question_hash, text_hash
from rtseg_bench.core.traces import Span, Trace
from rtseg_bench.plugins.segmenter import Segmenter
from rtseg_bench.running import weights_log
from rtseg_bench.running.answers import answers_in_order
from rtseg_bench.running.weights import Manifest, part_name


class CrossFitted(Segmenter):
    """Sends each trace to weights that have seen neither its text nor its question.

    Every command goes through this. `whole_of` gives the trace that a piece was taken from.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        load: Callable[[Path], Segmenter],
        whole_of: Callable[[Trace], Trace],
    ) -> None:
        self._folder, self._folds, self._whole_of = str(folder.resolve()), manifest.folds, whole_of
        self._part = cache(lambda fold: load(folder / part_name(fold)))
        full = self._part(None)
        self.schema = manifest.label_schema
        self.model = full.model
        self.batch_characters = full.batch_characters
        self.streaming = full.streaming

    def segment(self, traces: Sequence[Trace]) -> list[Any]:
        return self._routed(traces, lambda part, _, own: part.segment(own))

    def label(self, traces: Sequence[Trace], spans: Sequence[Sequence[Span]]) -> list[Any]:
        return self._routed(traces, lambda part, at, own: part.label(own, [spans[i] for i in at]))

    def _routed(
        self,
        traces: Sequence[Trace],
        call: Callable[[Segmenter, list[int], list[Trace]], Iterable[Any]],
    ) -> list[Any]:
        wholes = [self._whole_of(trace) for trace in traces]
        groups = defaultdict(list)
        for index, whole in enumerate(wholes):
            groups[self._folds.of(whole)].append(index)
        weights_log.record(
            weights_log.Use(self._folder, fold, text_hash(wholes[i].text), question_hash(wholes[i]))
            for fold, indices in groups.items()
            for i in indices
        )
        answers: dict[int, Any] = {}
        for fold, indices in groups.items():
            ask = partial(call, self._part(fold), indices)
            found = answers_in_order(ask, [traces[index] for index in indices])
            answers.update(zip(indices, found, strict=True))
        return [answers[index] for index in range(len(traces))]
