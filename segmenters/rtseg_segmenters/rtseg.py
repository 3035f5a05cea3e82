"""One call from Python to any segmenter."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from rtseg_bench import (
    InputError,
    MissingOptionError,
    OutputCache,
    Runner,
    Segment,
    SegmenterSpec,
    StepLimits,
    Trace,
    segments_html,
    tiled,
)

_BASE_UNIT = "seg_base_unit"
_LIMITS = ("min_tokens", "max_tokens", "tokenizer")


class Segmentation(tuple[list[tuple[int, int]], list[str]]):
    """Unpacks as `(offsets, labels)`, and shows itself in colour in a notebook."""

    text: str
    segments: Sequence[Segment]

    def __new__(cls, text: str, segments: Sequence[Segment]) -> Self:
        offsets = [(segment.start, segment.end) for segment in segments]
        self = super().__new__(cls, (offsets, [segment.label or "UNK" for segment in segments]))
        self.text, self.segments = text, segments
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.text, self.segments

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return self[0]

    @property
    def labels(self) -> list[str]:
        return self[1]

    @property
    def steps(self) -> list[str]:
        """The segments' texts, which join back into the trace."""
        return [self.text[start:end] for start, end in self.offsets]

    def _repr_html_(self) -> str:
        return segments_html(self.text, self.segments)


class RTSeg:
    """A segmenter, called with a trace. Options given here hold for every call.

    `engines` is one of the `RT...` names, any name from `rtseg-bench list`, or `file.py:function`.
    Besides the segmenter's own options there are `min_tokens`, `max_tokens` and `tokenizer`.

    >>> RTSeg(engines="sentence")("Plan it. Do it.")
    ([(0, 9), (9, 15)], ['UNK', 'UNK'])
    """

    def __init__(
        self,
        engines: str | SegmenterSpec | Sequence[str | SegmenterSpec],
        seg_base_unit: str | None = None,
        *,
        cache: bool = True,
        **options: Any,
    ) -> None:
        listed = list(engines) if isinstance(engines, list | tuple) else [engines]
        if len(listed) != 1 or not isinstance(listed[0], str | SegmenterSpec):
            raise InputError(f"`engines` takes one segmenter or its name, not {engines!r}")
        self._source, self._cache = listed[0], OutputCache.on_disk() if cache else OutputCache()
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
        limits = {key: options.pop(key, value) for key, value in self._limits.items()}
        fit = tiled if all(v is None for v in limits.values()) else StepLimits(**limits).apply
        given = _as_traces(traces, questions)
        runner, results = self._runner_with(options), []
        for trace, prediction in zip(given, runner.predict(given), strict=True):
            if prediction.error is not None:
                raise RuntimeError(f"{runner.name} failed on trace {trace.id}: {prediction.error}")
            results.append(Segmentation(trace.text, fit(trace.text, prediction.segments)))
        return results

    def _runner_with(self, options: dict[str, Any]) -> Runner:
        """Keeps the latest call's segmenter too, so that a loop loads nothing twice."""
        if self._plain and not options:
            return self._plain
        values = self._options | options
        unit = values.pop(_BASE_UNIT) or self._options[_BASE_UNIT]
        if unit not in (None, "sent", "clause"):
            raise InputError(f"{_BASE_UNIT} must be 'sent' or 'clause', not {unit!r}")
        # Every segmenter accepts a base unit; those that have no use for one ignore it.
        wanted = Runner(
            self._source, values, self._cache, settings={_BASE_UNIT: unit} if unit else {}
        )
        for known in filter(None, (self._plain, self._latest)):
            if (known.options, known.setup.settings) == (wanted.options, wanted.setup.settings):
                return known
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
        # pandas spells a missing question as NaN.
        traces.append(Trace(str(index), text, question if isinstance(question, str) else None))
    return traces
