"""A segmenter built in this process, and called so that one bad trace costs only itself."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.spans import labelled_by_overlap, tiled
from rtseg_bench.core.traces import Prediction, Segment, Span, Trace, TraceToLabel
from rtseg_bench.plugins.cache import OutputCache
from rtseg_bench.plugins.segmenter import (
    Context,
    NoLabelMethodError,
    Segmenter,
    SegmenterSpec,
    imported,
)
from rtseg_bench.plugins.streaming import Streaming
from rtseg_bench.running.answers import ReorderedBatchError, answers_in_order, as_prediction
from rtseg_bench.running.out_of_fold import CrossFitted
from rtseg_bench.running.setup import Setup

MAX_DEPTH = 10

log = logging.getLogger(__name__)


class Instance:
    """The segmenter of a run, or, as `context.segmenter` returns it, a member of one."""

    def __init__(self, setup: Setup, cache: OutputCache, parent: "Instance | None" = None) -> None:
        self.setup = setup
        self.members: list[Instance] = []
        self._outermost: Instance = parent._outermost if parent else self
        self._running: dict[str, Trace] = {}
        self._one_at_a_time = False
        self.context = Context(cache, build_member=self._member)
        if parent:
            shared = self._outermost.context
            self.context.counts, self.context.outermost = shared.counts, shared

    @cached_property
    def segmenter(self) -> Segmenter:
        setup = self.setup
        try:
            with self.context.loading(), redirect_stdout(sys.stderr):
                if setup.weights and setup.manifest:
                    return CrossFitted(setup.weights, setup.manifest, self._build, self._whole_of)
                return self._build()
        except InputError:
            raise
        except PLUG_IN_ERRORS as error:
            raise InputError(f"cannot start {setup.spec.name}: {describe(error)}") from error

    @cached_property
    def _boundaries(self) -> "Instance | None":
        source = self.setup.boundaries
        return (
            self._adopt(Setup(source, {}, self.setup.settings, within=self.setup.names))
            if source
            else None
        )

    @property
    def schema(self) -> Schema | None:
        return self.segmenter.schema or (None if self.setup.manifest else self.setup.spec.schema)

    @property
    def streaming(self) -> Streaming | None:
        """A declaration covers a segmenter's own boundaries, not those that it is given."""
        return None if self._boundaries else self.segmenter.streaming or self.setup.spec.streaming

    def parts(self) -> Iterator[tuple[Setup, Segmenter]]:
        """Builds them all."""
        segmenter, _ = self.segmenter, self._boundaries
        yield self.setup, segmenter
        for member in self.members:
            yield from member.parts()

    def predict(self, traces: Sequence[Trace]) -> list[Prediction]:
        if self is self._outermost:
            self._running = {trace.id: trace for trace in traces}
        if self._boundaries is None:
            return self._predict(traces)
        cut = list(zip(traces, self._boundaries.predict(traces), strict=True))
        to_label = [
            _to_label(trace, [each[:2] for each in tiled(trace.text, found.segments)])
            for trace, found in cut
            if found.error is None
        ]
        labelled = iter(self._predict(to_label))
        return [next(labelled) if found.error is None else found for _, found in cut]

    def segment(self, traces: Sequence[Trace]) -> list[Sequence[Segment]]:
        return [self._or_raise(prediction) for prediction in self.predict(list(traces))]

    def label(
        self, traces: Sequence[Trace], spans: Sequence[Sequence[Span]]
    ) -> list[list[str | None]]:
        given = [_to_label(*pair) for pair in zip(traces, spans, strict=True)]
        labels = []
        for trace, segments in zip(given, self.segment(given), strict=True):
            label_of = {segment[:2]: segment.label for segment in segments}
            labels.append([label_of[span] for span in trace.spans])
        return labels

    def _or_raise(self, prediction: Prediction) -> Sequence[Segment]:
        if prediction.error is not None:
            raise RuntimeError(f"the member {self.setup.spec.name} failed: {prediction.error}")
        return prediction.segments

    def _predict(self, traces: Sequence[Trace]) -> list[Prediction]:
        if len(traces) != 1 and (self._one_at_a_time or not traces):
            return [each for trace in traces for each in self._predict([trace])]
        counts = self.context.counts.copy()
        try:
            answers = self._answers(traces)
        except NoLabelMethodError:
            return self._labelled_by_overlap(traces)
        except InputError:
            raise
        except PLUG_IN_ERRORS as error:
            self.context.counts.clear()
            self.context.counts.update(counts)
            if isinstance(error, ReorderedBatchError):
                self._one_at_a_time = True
                log.warning(
                    "%s changes the order of its batch, so it gets one trace at a time. To keep"
                    " batches, sort a copy and answer in the order given.",
                    self.setup.spec.name,
                )
            if len(traces) > 1:
                return [each for trace in traces for each in self._predict([trace])]
            answers = [error]
        return [as_prediction(*pair, self.schema) for pair in zip(traces, answers, strict=True)]

    def _answers(self, traces: Sequence[Trace]) -> list[Any]:
        spans = [list(trace.spans) for trace in traces if isinstance(trace, TraceToLabel)]
        if not spans:
            return answers_in_order(self.segmenter.segment, traces)
        plain = [_plain(trace) for trace in traces]
        return answers_in_order(lambda given: self.segmenter.label(given, spans), plain)

    def _labelled_by_overlap(self, traces: Iterable[Trace]) -> list[Prediction]:
        given = [trace for trace in traces if isinstance(trace, TraceToLabel)]
        distinct = list(dict.fromkeys(map(_plain, given)))
        own = dict(zip(distinct, self._predict(distinct), strict=True))
        return [
            Prediction.labelling(
                trace.spans, labelled_by_overlap(trace.text, trace.spans, found.segments)
            )
            if (found := own[_plain(trace)]).error is None
            else found
            for trace in given
        ]

    def _build(self, weights: Path | None = None) -> Segmenter:
        options = self.setup.options
        options = options.model_copy(update={"weights": weights}) if weights else options
        segmenter = imported(self.setup.spec.factory)(options, self.context)
        if not isinstance(segmenter, Segmenter):
            raise TypeError(f"its factory returned a {type(segmenter).__name__}, not a Segmenter")
        return segmenter

    def _member(self, source: str | SegmenterSpec, options: Mapping[str, Any]) -> "Instance":
        return self._adopt(self.setup.member(source, options))

    def _adopt(self, setup: Setup) -> "Instance":
        if len(setup.within) > MAX_DEPTH:
            raise InputError(f"{setup.spec.name} is a member of itself, or nested too deeply")
        # Each fold's weights run the factory again, and need no members of their own.
        if known := [member for member in self.members if member.setup == setup]:
            return known[0]
        member = Instance(setup, self.context.cache, self)
        list(member.parts())
        self.members.append(member)
        return member

    def _whole_of(self, piece: Trace) -> Trace:
        """An id alone could be a plug-in's own number for the piece."""
        whole = self._outermost._running.get(piece.id, piece)
        same_question = piece.question and piece.question == whole.question
        return whole if same_question or piece.text in whole.text else piece


def _plain(trace: Trace) -> Trace:
    return Trace(trace.id, trace.text, trace.question)


def _to_label(trace: Trace, spans: Iterable[Sequence[int]]) -> TraceToLabel:
    return TraceToLabel(trace.id, trace.text, trace.question, tuple((s[0], s[1]) for s in spans))
