"""Plain functions of a string as segmenters."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

from pydantic import ConfigDict, create_model

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError
from rtseg_bench.core.traces import Trace
from rtseg_bench.plugins.options import Options
from rtseg_bench.plugins.segmenter import Context, Segmenter, SegmenterSpec

QUESTION = "question"
"""A parameter of this name gets the trace's question, and is no option."""


class _FunctionSpec(SegmenterSpec):
    """Its options class is made on the spot, so a pickle holds the recipe for it."""

    def __reduce__(self) -> tuple[Any, ...]:
        details = {k: v for k, v in vars(self).items() if k not in ("name", "factory", "options")}
        function = cast(partial[Segmenter], self.factory).args[0]
        return partial(function_segmenter, **details), (self.name, function)


def function_segmenter(name: str, function: Callable[..., Any], **details: Any) -> SegmenterSpec:
    """A spec for `function(text, **options)`; `details` are further fields of SegmenterSpec.

    It may return (start, end) pairs, (start, end, label) triples, Segments, or a tuple
    (offsets, labels). Its further parameters become the options, typed by their annotations.
    """
    details.setdefault("description", (inspect.getdoc(function) or "").partition("\n")[0])
    options = options_for(parameters_of(function)[1:])
    return _FunctionSpec(name, partial(_build, function), options, **details)


def _build(function: Callable[..., Any], options: Options, _: Context) -> Segmenter:
    return FunctionSegmenter(function, dict(options))


class FunctionSegmenter(Segmenter):
    def __init__(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
        self.function = partial(function, **arguments)
        self.takes_question = QUESTION in [each.name for each in parameters_of(function)[1:]]

    def segment(self, traces: Sequence[Trace]) -> list[Any]:
        return [self._answer(trace) for trace in traces]

    def _answer(self, trace: Trace) -> Any:
        """A trace that raises costs no other trace a second call."""
        try:
            asked = {QUESTION: trace.question} if self.takes_question else {}
            answer = self.function(trace.text, **asked)
            # A function may fill and return the same list in every call.
            return list(answer) if isinstance(answer, Iterator | list) else answer
        except InputError:
            raise
        except PLUG_IN_ERRORS as error:
            return error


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
        elif parameter.kind is not parameter.VAR_POSITIONAL and parameter.name != QUESTION:
            hint, default = parameter.annotation, parameter.default
            fields[parameter.name] = (
                Any if hint is parameter.empty or isinstance(hint, str) else hint,
                ... if default is parameter.empty else default,
            )
    return create_model("Options", __base__=Options, __config__=config, **fields)
