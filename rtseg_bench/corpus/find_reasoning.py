"""Finding the reasoning and the question in a record, whatever program wrote it."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from rtseg_bench.core.errors import InputError
from rtseg_bench.corpus.markers import thoughts
from rtseg_bench.formats.records import Record

ID_FIELDS = ("id", "trace_id", "uuid", "custom_id", "_id")
QUESTION_FIELDS = ("question", "problem", "prompt", "query", "instruction", "input")
REASONING_FIELDS = (
    *("reasoning", "reasoning_content", "reasoning_trace", "trace", "traces"),
    *("thinking", "thought", "thoughts", "cot", "chain_of_thought", "rationale"),
)
_CHAT_FIELDS = ("messages", "conversations", "conversation", "choices", "candidates")
OUTPUT_FIELDS = (
    *("text", "content", "value", "parts", "message", "body", "generated_text", "model_output"),
    *("response", "responses", "output", "outputs", "completion", "completions"),
    *("generation", "generations", "solution", *_CHAT_FIELDS),
)
_NEVER_REASONING = {*ID_FIELDS, *QUESTION_FIELDS, "system", "system_prompt"}
_PACKED = re.compile(r"""(?:\[\s*\{?|\{)\s*["']""")
_USERS = ("user", "human")
_ASSISTANTS = ("assistant", "gpt", "model", "ai", "bot")
_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "text", "message")


class AmbiguousFieldError(InputError):
    """Several fields could hold the reasoning."""


class Generation(NamedTuple):
    """One output of a model."""

    reasoning: list[str]
    """The passages that are marked as reasoning; none if nothing is."""
    full: str
    question: str | None = None


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """Field names match without regard to case, and with spaces or hyphens for underscores."""
    return re.sub(r"[\s-]+", "_", name.strip()).lower()


def by_key(record: Record) -> Record:
    return {field_key(name): value for name, value in record.items()} | record


def value_at(value: Any, path: str) -> Any:
    """What a name or a dotted path points at; a list takes a number, or else gives every item."""
    name, _, rest = path.partition(".")
    value = _unpacked(value)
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


def generations_in(record: Record, field: str | None) -> list[Generation]:
    fields = by_key(record)
    annotated = fields.get("segments") is not None or fields.get("annotations") is not None
    if annotated and field in (None, "text") and isinstance(fields.get("text"), str):
        return [Generation([], fields["text"])]
    found = _generations(value_at(record, field)) if field else _in_fields(record)
    if not found:
        names = ", ".join(map(repr, list(record)[:20])) or "none"
        wanted = f"no text at {field!r}" if field else "no reasoning; name its field with --field"
        raise InputError(f"found {wanted} (the record's fields: {names})")
    return found


def generation_of(output: str) -> Generation:
    return Generation(thoughts(output), output)


def id_in(fields: Record) -> str | None:
    for key in ID_FIELDS:
        if isinstance(value := fields.get(key), str | int | float) and str(value).strip() not in (
            "",
            "nan",
        ):
            return str(value).strip()
    return None


def question_in(fields: Record) -> str | None:
    for key in QUESTION_FIELDS:
        value = fields.get(key)
        if isinstance(turns := _unpacked(value), list) and any(map(_role, turns)):
            asked = [_said(turn) for turn in turns if _role(turn) in _USERS]
            value = asked[-1] if asked else None
        if isinstance(value, str) and value.strip():
            return value
    return None


def _generations(value: Any) -> list[Generation]:
    if isinstance(value, str):
        inner = _unpacked(value)
        return (inner is not value and _generations(inner)) or [generation_of(value)]
    if isinstance(value, dict):
        return _in_fields(value)
    if not isinstance(value, list):
        return []
    if any(map(_is_block, value)):
        return _in_blocks([block for block in value if isinstance(block, dict)])
    if any(map(_role, value)):
        return _in_chat(value)
    found = [_generations(item) for item in value]
    # An empty generation keeps its number, and is reported.
    return [each for item in found for each in item or [Generation([], "")]] if any(found) else []


def _in_fields(record: Record) -> list[Generation]:
    named, outputs, empty = {}, {}, False
    for name, value in record.items():
        key = field_key(name)
        if key in REASONING_FIELDS:
            found = _generations(value)
            if _has_text(found):
                named[name] = found
            else:
                empty = True
        elif key in OUTPUT_FIELDS:
            if _has_text(found := _generations(value)):
                outputs[name] = found
        elif key not in _NEVER_REASONING and (marked := _marked_strings(value)):
            outputs[name] = marked
    marked_outputs = {n: found for n, found in outputs.items() if any(g.reasoning for g in found)}
    if not named:
        if empty and not marked_outputs and not _role(record):
            # Otherwise the answer would pass for the reasoning that this row lacks.
            return [Generation([], "")]
        # Beside a model's output, `solution` is the reference solution.
        plain = {n: found for n, found in outputs.items() if field_key(n) != "solution"}
        return _sole(marked_outputs or plain or outputs)
    rivals = {n: found for n, found in outputs.items() if field_key(n) == "text"}
    reasonings = _sole(named | marked_outputs | rivals)
    if marked_outputs:
        return _sole(marked_outputs)
    answers = [found for name, found in outputs.items() if name not in rivals]
    answers.append(_generations(by_key(record).get("answer")))
    ends = answers[0] if len(answers[0]) == len(reasonings) else [None] * len(reasonings)
    return [
        Generation(each.reasoning or [each.full], _joined(each.full, end.full if end else ""))
        for each, end in zip(reasonings, ends, strict=True)
    ]


def _sole(candidates: dict[str, list[Generation]]) -> list[Generation]:
    if len(candidates) > 1:
        distinct = {
            tuple(text.strip() for each in found for text in each.reasoning or [each.full])
            for found in candidates.values()
        }
        if len(distinct) > 1:
            names = " or ".join(map(repr, candidates))
            raise AmbiguousFieldError(f"the reasoning could be in {names}; choose with --field")
    return next(iter(candidates.values()), [])


def _marked_strings(value: Any) -> list[Generation]:
    """A field of any name holds reasoning if it has the markers."""
    texts = value if isinstance(value, list) else [value]
    found = [generation_of(text) for text in texts if isinstance(text, str)]
    return found if any(each.reasoning for each in found) else []


def _in_chat(turns: list[Any]) -> list[Generation]:
    found, question = [], None
    for turn in turns:
        if _role(turn) in _USERS:
            question = _said(turn) or question
        elif _role(turn) in _ASSISTANTS:
            found += [each._replace(question=question) for each in _in_fields(turn)]
    return [each for each in found if each.reasoning] or found


def _in_blocks(blocks: list[Record]) -> list[Generation]:
    thinking: list[str] = []
    answer: list[str] = []
    hidden = False
    for block in blocks:
        if block.get("type") in ("thinking", "redacted_thinking", "reasoning") or (
            block.get("thought") is True
        ):
            thinking += _texts(block)
            hidden = True
        elif _role(block) not in _USERS:
            answer += _texts(block)
    if not hidden:
        return [generation_of("".join(answer))]
    return [Generation([_joined(*thinking)], _joined(*thinking, *answer))]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict) and value.get("type") != "tool_result":
        keys = ("thinking", "text", "content", "value", "parts", "summary")
        yield from _texts(next((value[key] for key in keys if value.get(key)), None))


def _said(turn: Record) -> str:
    return _joined(*_texts(turn))


def _is_block(item: Any) -> bool:
    """Whether this is a part of one message, as opposed to a message or a generation."""
    if not isinstance(item, dict):
        return False
    return item.get("thought") is True or (item.get("type") in _BLOCKS and _role(item) != "user")


def _role(turn: Any) -> str | None:
    role = turn.get("role") or turn.get("from") if isinstance(turn, dict) else None
    return role.lower() if isinstance(role, str) else None


def _has_text(found: list[Generation]) -> bool:
    return any(each.full and not each.full.isspace() for each in found)


def _joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text.strip())


def _unpacked(value: Any) -> Any:
    """Tables hold lists of messages or generations as JSON, or as pandas prints them."""
    if isinstance(value, str) and _PACKED.match(value):
        with suppress(ValueError):
            return json.loads(value)
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return json.loads(json.dumps(ast.literal_eval(value)))
    return value
