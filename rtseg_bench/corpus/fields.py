"""A record's fields: reaching them by name or path, and what their names say they hold."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from rtseg_bench.corpus.packed import unpacked
from rtseg_bench.formats.records import Record

# A batch's `custom_id` is the user's own, and its `id` the provider's.
ID_FIELDS = ("custom_id", "id", "trace_id", "uuid", "_id", "doc_id", "record_id")
QUESTION_FIELDS = ("question", "problem", "prompt", "query", "instruction", "input")
CHAT_FIELDS = ("messages", "conversations", "conversation")


class Holds(Enum):
    REASONING = auto()
    """`thinking`, `reasoningContent`, `gemini_thinking_trajectory`"""
    PERHAPS_REASONING = auto()
    """`trace`, `rationale`, `reasoning_summary`"""
    ABOUT_REASONING = auto()
    """`cot_source`, `thinking_v2`: the reasoning only if it reads as prose"""
    OUTPUT = auto()
    """`text`, `response`"""
    PERHAPS_OUTPUT = auto()
    """`attempt`, `r1_response`"""
    REFERENCE = auto()
    """`solution`, `gold_cot`, `judge_reasoning`: not from the model that is studied"""
    ABOUT_REFERENCE = auto()
    """`doc`, `scores`, `expected_output`: a reference, only if reasoning is found inside"""
    NO_TRACE = auto()
    """`system_prompt`, `reasoning_effort`, `logprobs`"""
    UNKNOWN = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_THINKING = re.compile(
    r"think|thought(?!ful)|reasoning|scratchpad|monologue|思考|推理|思维|^cots?$"
)
_TEXT_OF = _words(
    "content contents text texts trace traces trajectory trajectories process chain chains path"
    " paths step steps details block blocks"
)
_PERHAPS_REASONING = _words("trace traces rationale rationales")
_OUTPUT = _words(
    "text content value parts message body generated_text model_output response responses output"
    " outputs completion completions generation generations choices candidates resps"
).union(CHAT_FIELDS)
_ENDS_AS_OUTPUT = _words(
    "response responses output outputs completion completions generation generations attempt"
    " attempts prediction predictions"
)
_MODELS_OWN = _words("model generated llm predicted")
_REFERENCE = _words(
    "reference ref gold golden truth gt expected target judge judgement judgment grader grading"
    " critic critique verifier evaluator evaluation annotator feedback doc eval"
    " score scores grade rating quality difficulty prev previous prior history"
)
_INPUT = _words(
    "question problem prompt prompts query instruction instructions input inputs system request"
    " template fewshot shot shots demonstrations"
)
_SETTING = _words(
    "id ids type types effort budget mode level tokens count length format signature encrypted"
    " score style category config params parameters settings usage logprobs error tools calls"
    " arguments delta"
)
_WITHOUT = _words("no non not without wo after")


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """Names match without regard to case, in camelCase, and with spaces or hyphens for `_`."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z]|ID)", "_", name.strip())
    return re.sub(r"[\s-]+", "_", spaced).lower()


@lru_cache(maxsize=1024)
def holds(name: str) -> Holds:
    key = field_key(name)
    words = re.findall(r"[^\W\d_]+", key) or [""]
    first, last = words[0], words[-1]
    if key in _OUTPUT:
        return Holds.OUTPUT
    if key in _PERHAPS_REASONING:
        return Holds.PERHAPS_REASONING
    if (
        last in _INPUT
        or last in _SETTING
        or (first in _INPUT and last in _OUTPUT - _ENDS_AS_OUTPUT)
    ):
        return Holds.NO_TRACE
    thinking = any(map(_THINKING.search, words))
    if key == "solution" or _REFERENCE.intersection(words):
        return Holds.REFERENCE if thinking or key == "solution" else Holds.ABOUT_REFERENCE
    if thinking and not _WITHOUT.intersection(words):
        if "summary" in words:
            return Holds.PERHAPS_REASONING
        plainly = first not in _SETTING and (_THINKING.search(last) or last in _TEXT_OF)
        return Holds.REASONING if plainly else Holds.ABOUT_REASONING
    if last in _ENDS_AS_OUTPUT or (first in _MODELS_OWN and last in ("solution", "answer")):
        return Holds.PERHAPS_OUTPUT
    return Holds.UNKNOWN


def may_hold_a_trace(name: str) -> bool:
    return holds(name) not in (Holds.NO_TRACE, Holds.UNKNOWN, Holds.ABOUT_REFERENCE)


def by_key(record: Record) -> Record:
    if _are_keys(tuple(record)):
        return record
    return {field_key(name): value for name, value in record.items()} | record


@lru_cache(maxsize=64)
def _are_keys(names: tuple[str, ...]) -> bool:
    return all(field_key(name) == name for name in names)


def id_in(fields: Record) -> str | None:
    # Only in Gemini's batches is `key` an id; elsewhere it may be a secret.
    batch = "key" in fields and value_at(fields, "response.candidates")
    for key in (*ID_FIELDS, "key") if batch else ID_FIELDS:
        if (value := fields.get(key)) is None:
            continue
        if isinstance(value, (str, int, float)) and str(value).strip() not in ("", "nan"):
            return str(value).strip()
    return None


def value_at(value: Any, path: str) -> Any:
    """What a name or a dotted path points at; a list takes a number, or else gives every item."""
    name, _, rest = path.partition(".")
    value = unpacked(value)
    if isinstance(value, dict):
        fields = by_key(value)
        for key in (path, field_key(path)):
            if key in fields:
                return fields[key]
        value = fields.get(name, fields.get(field_key(name)))
    elif not isinstance(value, list):
        return None
    elif re.fullmatch(r"-?\d+", name):
        value = value[int(name)] if -len(value) <= int(name) < len(value) else None
    else:
        return [found for item in value if (found := value_at(item, path)) is not None]
    return value_at(value, rest) if rest else value
