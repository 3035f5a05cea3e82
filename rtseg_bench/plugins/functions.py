"""Plain functions of a string as segmenters."""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from pydantic import ConfigDict, create_model

from rtseg_bench.core.traces import Segment, Trace
from rtseg_bench.plugins.segmenter import Options, Segmenter, SegmenterSpec


def function_segmenter(name: str, function: Callable[..., Any], **details: Any) -> SegmenterSpec:
    """A spec for `function(text, **options)`; `details` are further fields of SegmenterSpec.

    It may return (start, end) pairs, (start, end, label) triples, Segments, or a tuple
    (offsets, labels). Its further parameters become the options, typed by their annotations.
    """
    details.setdefault("description", (inspect.getdoc(function) or "").partition("\n")[0])
    return SegmenterSpec(
        name,
        lambda options, _: FunctionSegmenter(function, dict(options)),
        options_for(parameters_of(function)[1:]),
        **details,
    )


class FunctionSegmenter(Segmenter):
    def __init__(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        self.function = function
        self.arguments = arguments

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        return [as_segments(self.function(trace.text, **self.arguments)) for trace in traces]


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # An annotation that is imported only for type checkers.
        signature = inspect.signature(function)
    return list(signature.parameters.values())


def options_for(parameters: Iterable[inspect.Parameter]) -> type[Options]:
    fields: dict[str, Any] = {}
    config = ConfigDict(arbitrary_types_allowed=True)
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            config["extra"] = "allow"
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            hint, default = parameter.annotation, parameter.default
            fields[parameter.name] = (
                Any if hint is parameter.empty or isinstance(hint, str) else hint,
                ... if default is parameter.empty else default,
            )
    return create_model("Options", __base__=Options, __config__=config, **fields)


def as_segments(output: Any) -> list[Segment]:
    """Any of the accepted shapes, with plain ints for offsets."""
    if output is None or isinstance(output, str):
        raise TypeError(f"expected (start, end) pairs, got {type(output).__name__}")
    items = list(output)
    if len(items) == 2 and _is_list_of_pairs(items[0]):
        offsets, labels = items
        if len(offsets) != len(labels):
            raise ValueError(f"got {len(offsets)} offsets but {len(labels)} labels")
        items = [(*pair, label) for pair, label in zip(offsets, labels, strict=True)]
    return [_as_segment(item) for item in items]


def _is_list_of_pairs(item: Any) -> bool:
    if isinstance(item, str | Mapping) or not hasattr(item, "__len__"):
        return False
    return len(item) == 0 or hasattr(item[0], "__len__")


def _as_segment(item: Any) -> Segment:
    try:
        start, end, label, score = item if type(item) is Segment else Segment(*item)
        segment = Segment(
            operator.index(start),
            operator.index(end),
            None if label is None else str.__str__(label),
            None if score is None else float(score),
        )
    except TypeError:
        raise TypeError(
            f"expected (start, end) or (start, end, label) with whole numbers, got {item!r:.60}"
        ) from None
    if segment.score is not None and math.isnan(segment.score):
        raise ValueError(f"the score of span {start}-{end} is NaN")
    return segment
