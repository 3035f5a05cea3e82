"""Ask for every window of a batch at once, and turn the answers into segments."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import chain

from rtseg_bench import Context, InputError, ModelInfo, Segment, Segmenter, Trace, digest, tiled
from rtseg_segmenters.prompted.examples import choose_examples
from rtseg_segmenters.prompted.options import PromptedOptions
from rtseg_segmenters.prompted.prompt import (
    GROUPING,
    MAX_CHARACTERS,
    NEW,
    InvalidReplyError,
    Prompt,
    Window,
    windows,
)
from rtseg_segmenters.prompted.server import RequestError, Server
from rtseg_segmenters.units import base_units, span_texts

Spans = Sequence[tuple[int, int]]
Labels = list[str | None]


class PromptedSegmenter(Segmenter):
    def __init__(self, options: PromptedOptions, context: Context) -> None:
        self.options = options
        self.context = context
        self.schema = options.label_schema
        self.tuned_on = [options.examples] if options.examples else []
        examples = choose_examples(options.examples, options) if options.examples else []
        self.prompt = Prompt(options.definitions or GROUPING, examples)
        self.server = Server(options, context.counts)
        self.model = ModelInfo(self.server.model_name)
        # About ten rounds of requests, so that the wait for a batch's last reply counts for little.
        self.batch_characters = 1000 * options.window * options.concurrency

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment] | Exception]:
        unit = self.options.seg_base_unit
        spans = [base_units(trace.text, unit) for trace in traces]
        return [
            labels if isinstance(labels, Exception) else tiled(trace.text, self._steps(own, labels))
            for trace, own, labels in zip(traces, spans, self._labels(traces, spans), strict=True)
        ]

    def label(self, traces: Sequence[Trace], spans: Sequence[Spans]) -> list[Labels | Exception]:
        """Each span is one unit."""
        if not self.schema:
            raise InputError("prompted needs the option labels to label given spans")
        return self._labels(traces, spans)

    def _steps(self, spans: Spans, labels: Labels) -> list[Segment]:
        """The first unit of each step. A tool's output, which has no label, is a step apart."""
        triples = zip(spans, labels, ["", *labels], strict=False)
        if self.schema:
            return [Segment(*span, label) for span, label, last in triples if label != last]
        return [
            Segment(*span)
            for span, label, last in triples
            if label == NEW or (label != last and not (label and last))
        ]

    def _labels(self, traces: Sequence[Trace], spans: Sequence[Spans]) -> list[Labels | Exception]:
        texts = [span_texts(trace.text, own) for trace, own in zip(traces, spans, strict=True)]
        if shortened := sum(len(text) > MAX_CHARACTERS for text in chain(*texts)):
            self.context.counts["truncated_units"] += shortened
        asked = [
            windows(trace.question, [*filter(None, own)], self.options.window)
            for trace, own in zip(traces, texts, strict=True)
        ]
        answers = iter(self._answers([*chain(*asked)]))
        return [
            _joined(own, [next(answers) for _ in its_windows])
            for own, its_windows in zip(texts, asked, strict=True)
        ]

    def _answers(self, asked: Sequence[Window]) -> list[list[str] | Exception]:
        # The address is in the key because two servers may give different models one name.
        server = self.options.base_url, self.server.model_name, self.options.parameters
        keys = [digest("prompted", server, self.prompt.messages(window)) for window in asked]
        found = self.context.cache.get_many(keys)
        missing = {key: each for key, each in zip(keys, asked, strict=True) if key not in found}
        pool = ThreadPoolExecutor(self.options.concurrency)
        try:
            jobs = {pool.submit(self._fetch, *pair): pair[0] for pair in missing.items()}
            found |= {jobs[job]: job.result() for job in as_completed(jobs)}
        finally:
            # After an interruption, replies that are paid for still reach the cache.
            pool.shutdown(cancel_futures=True)
        return [found[key] for key in keys]

    def _fetch(self, key: str, window: Window) -> list[str] | Exception:
        try:
            labels = self._ask(window)
        except (InvalidReplyError, RequestError) as error:
            return error
        self.context.cache.put_many({key: labels})
        return labels

    def _ask(self, window: Window) -> list[str]:
        messages, schema = self.prompt.messages(window), self.prompt.reply_schema(window)
        for _ in range(self.options.attempts):
            reply = self.server.complete(messages, schema)
            try:
                return self.prompt.labels_in(reply, window)
            except InvalidReplyError as error:
                fault = str(error)
            # At temperature 0 the same request would get the same reply.
            messages = [
                *messages,
                {"role": "assistant", "content": "(an invalid reply)"},
                {"role": "user", "content": f"Reply again: {fault}."},
            ]
        raise InvalidReplyError(f"no valid reply in {self.options.attempts} attempts: {fault}")


def _joined(texts: Sequence[str], answers: Sequence[list[str] | Exception]) -> Labels | Exception:
    labels: list[str] = []
    for answer in answers:
        if isinstance(answer, Exception):
            return answer
        labels += answer
    remaining = iter(labels)
    return [next(remaining) if text else None for text in texts]
