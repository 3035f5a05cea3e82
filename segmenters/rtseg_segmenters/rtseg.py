"""One call from Python to any segmenter."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from rtseg_bench import (
    InputError,
    MissingOptionError,
    OutputCache,
    Runner,
    Segment,
    StepLimits,
    Stream,
    TokenStream,
    Trace,
    tiled,
)
from rtseg_segmenters.rt_seg_names import Engine, resolve_engines
from rtseg_segmenters.segmentation import Segmentation, Segmentations

_BASE_UNIT = "seg_base_unit"
_LIMITS = ("min_tokens", "max_tokens", "tokenizer")


class RTSeg:
    """A segmenter, called with a trace. Options given here hold for every call.

    `engines` is one of the `RT...` names, any name from `rtseg-bench list`, or `file.py:function`.
    A list of several is fused by the `aligner`, and an option goes to each that has it.
    Besides the segmenter's own options there are `min_tokens`, `max_tokens` and `tokenizer`.
    With `workers`, a segmenter without a model runs its batches in that many processes.

    >>> RTSeg(engines="sentence")("Plan it. Do it.")
    ([(0, 9), (9, 15)], ['UNK', 'UNK'])
    """

    def __init__(
        self,
        engines: Engine | Sequence[Engine],
        seg_base_unit: str | None = None,
        *,
        aligner: str | None = None,
        label_fusion_type: str | None = None,
        cache: bool = True,
        workers: int = 1,
        **options: Any,
    ) -> None:
        self._source, self._given = resolve_engines(engines, aligner, label_fusion_type)
        self._cache = OutputCache.on_disk() if cache else OutputCache()
        self._workers = workers
        self._limits = {key: options.pop(key, None) for key in _LIMITS}
        self._options = {_BASE_UNIT: seg_base_unit} | options
        self._plain: Runner | None = None
        self._latest: Runner | None = None
        # A call may still bring the required options.
        with suppress(MissingOptionError):
            self._runner_with({})

    def __getstate__(self) -> dict[str, Any]:
        """Without what calls have built, so that `datasets.map` finds its cached work again."""
        return vars(self) | {"_plain": None, "_latest": None}

    def __call__(self, trace: str, *, question: str | None = None, **options: Any) -> Segmentation:
        """The options hold for this call alone."""
        return self.batch([trace], questions=[question], **options)[0]

    def batch(
        self,
        traces: Iterable[str],
        *,
        questions: Iterable[str | None] | None = None,
        **options: Any,
    ) -> list[Segmentation]:
        """Many traces at once, which is faster with a model. A trace that fails raises."""
        limits = self._pop_limits(options)
        fit = tiled if all(v is None for v in limits.values()) else StepLimits(**limits).apply
        given = _as_traces(traces, questions)
        return [
            Segmentation(trace.text, fit(trace.text, segments))
            for trace, segments in zip(given, self._segments(given, options), strict=True)
        ]

    def batch_ids(
        self,
        ids: Any,
        attention_mask: Any = None,
        *,
        questions: Iterable[str | None] | None = None,
        skip_special_tokens: bool = True,
        **options: Any,
    ) -> Segmentations:
        """Rows of the `tokenizer`'s ids, as lists, arrays or a tensor. They are only decoded.

        Token spans count a row's columns, padding included. A special token has no text and joins
        the step before it, unless `skip_special_tokens` is False.
        """
        from rtseg_segmenters.padded_ids import PaddedIds

        sizing = self._pop_limits(options)
        if sizing["tokenizer"] is None:
            raise InputError("token ids need their tokenizer: RTSeg(..., tokenizer=tokenizer)")
        limits, rows = StepLimits(**sizing), PaddedIds(ids, attention_mask)
        decoded = rows.map(lambda row: limits.tokenizer.decode(row, skip_special_tokens))
        given = _as_traces([tokens.text for tokens in decoded], questions)
        return rows.placed(
            Segmentation(tokens.text, limits.apply_to_tokens(tokens, segments))
            for tokens, segments in zip(decoded, self._segments(given, options), strict=True)
        )

    def stream(
        self, *, question: str | None = None, skip_special_tokens: bool = True, **options: Any
    ) -> Stream | TokenStream:
        """For one trace while it is written. It is fed text or, with a tokenizer, token ids.

        >>> stream = RTSeg("paragraph").stream()
        >>> stream.feed("Plan it.\\n"), stream.feed("\\nDo"), stream.close()[0][:2]
        ([], [Segment(start=0, end=10, label=None, score=None)], (10, 12))
        """
        sizing = self._pop_limits(options)
        if sizing["min_tokens"] or sizing["max_tokens"]:
            raise InputError("limits on a step's tokens need the whole trace; stream without them")
        stream = Stream(self._runner_with(options), _question(question))
        if sizing["tokenizer"] is None:
            return stream
        return TokenStream(stream, StepLimits(**sizing).tokenizer.vocabulary(skip_special_tokens))

    def _pop_limits(self, options: dict[str, Any]) -> dict[str, Any]:
        return {key: options.pop(key, value) for key, value in self._limits.items()}

    def _segments(
        self, traces: list[Trace], options: dict[str, Any]
    ) -> Iterator[Sequence[Segment]]:
        """As they come, so that the workers go on while the caller resizes them."""
        runner = self._runner_with(options)
        found = (each for batch in runner.stream(traces) for each in batch.predictions)
        for trace, prediction in zip(traces, found, strict=True):
            if prediction.error is not None:
                raise RuntimeError(f"{runner.name} failed on trace {trace.id}: {prediction.error}")
            yield prediction.segments

    def _runner_with(self, options: dict[str, Any]) -> Runner:
        """Keeps the latest call's segmenter too, so that a loop loads nothing twice."""
        if self._plain and not options:
            return self._plain
        values = self._options | options
        unit = values.pop(_BASE_UNIT) or self._options[_BASE_UNIT]
        if unit not in (None, "sent", "clause"):
            raise InputError(f"{_BASE_UNIT} must be 'sent' or 'clause', not {unit!r}")
        settings = values | ({_BASE_UNIT: unit} if unit else {})
        wanted = Runner(self._source, self._given, self._cache, settings=settings)
        for known in filter(None, (self._plain, self._latest)):
            if known.setup.builds_the_same_as(wanted.setup):
                return known
        # Every segmenter accepts a base unit; those that have no use for one ignore it.
        wanted.check_settings(values)
        if self._workers != 1:
            wanted.use_processes(self._workers)
        if options:
            self._latest = wanted
        else:
            self._plain = wanted
        return wanted


def _as_traces(texts: Iterable[str], questions: Iterable[str | None] | None) -> list[Trace]:
    if isinstance(texts, str):
        raise InputError("`batch` takes a list of traces; call the segmenter itself for one")
    texts = list(texts)
    asked = [None] * len(texts) if questions is None else list(questions)
    if len(asked) != len(texts):
        raise InputError(f"got {len(texts)} traces but {len(asked)} questions")
    traces = []
    for index, (text, question) in enumerate(zip(texts, asked, strict=True)):
        if not isinstance(text, str):
            raise InputError(
                f"trace {index} is a {type(text).__name__}, not a string; `batch` takes many"
            )
        traces.append(Trace(str(index), text, _question(question)))
    return traces


def _question(given: Any) -> str | None:
    """pandas spells a missing question as NaN."""
    return given if isinstance(given, str) else None
