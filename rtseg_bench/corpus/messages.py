"""Chat messages and their blocks of content, as the providers and frameworks write them."""

import re
from collections.abc import Iterator
from typing import Any

from rtseg_bench.corpus.fields import CHAT_FIELDS, QUESTION_FIELDS, by_key
from rtseg_bench.corpus.packed import unpacked
from rtseg_bench.formats.records import Record

USER, ASSISTANT, OTHER = "user", "assistant", "other"
_ROLES = {
    **dict.fromkeys(("user", "human", "request"), USER),
    **dict.fromkeys(("assistant", "gpt", "model", "ai", "bot", "chatbot", "response"), ASSISTANT),
    **dict.fromkeys(("system", "developer", "tool", "function", "observation"), OTHER),
}
_THINKING_BLOCK = re.compile(r"(?:redacted.)?(?:thinking|reasoning|thought)", re.I)
_THINKING_KEYS = ("reasoningContent", "reasoning_content", "reasoningText", "thinking", "reasoning")
_TEXT_KEYS = (*_THINKING_KEYS, "text", "content", "value", "parts", "summary")
_NOT_SAID = ("tool_result", "tool-return", "system-prompt")
_MAY_ASK = (*QUESTION_FIELDS, *CHAT_FIELDS, "contents")
_HOLD_THE_QUESTION = ("doc", "request", "body", "model_input", "inputs", "data")


def unwrapped(turn: Any) -> Any:
    """LangChain and agents' transcripts put each message in an envelope."""
    if isinstance(turn, dict) and "role" not in turn and "type" in turn:
        for key in ("kwargs", "data", "message"):
            if isinstance(inner := turn.get(key), dict) and "content" in inner:
                return {"type": turn["type"]} | inner
    return turn


def role_of(turn: Any) -> str | None:
    """USER, ASSISTANT or OTHER; None for what is no message."""
    if not isinstance(turn := unwrapped(turn), dict):
        return None
    role = turn.get("role") or turn.get("from")
    if isinstance(author := turn.get("author"), dict):
        role = author.get("role")
    elif role is None and "content" in turn:
        role = turn.get("type")
    elif role is None and "parts" in turn:
        role = turn.get("kind")
    return _ROLES.get(role.lower()) if isinstance(role, str) else None


def opens_a_chat(turn: Any) -> bool:
    return role_of(turn) in (USER, OTHER) and not ("text" in turn and "id" in turn)


def _kind(block: Record) -> str:
    return str(block.get("type") or block.get("part_kind"))


def is_thinking(block: Record) -> bool:
    kind = _kind(block)
    return (
        block.get("thought") is True
        or block.get("channel") == "analysis"
        or bool(block.get("reasoningContent") and "role" not in block)
        or bool(_THINKING_BLOCK.match(kind))
    )


def is_block(item: Any) -> bool:
    """Whether this is a part of one message, as opposed to a message or a generation."""
    return isinstance(item, dict) and (is_thinking(item) or _kind(item) in ("text", "output_text"))


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, dict) and not _kind(value).endswith(_NOT_SAID):
        # Inspect keeps encrypted reasoning in the field of the plain one.
        keys = ("summary",) if value.get("redacted") else _TEXT_KEYS
        yield from texts_in(next((value[key] for key in keys if value.get(key)), None))


def said(turn: Record) -> str:
    return joined(*texts_in(unwrapped(turn)))


def joined(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text.strip())


def question_in(fields: Record) -> str | None:
    for key in _MAY_ASK:
        if (value := fields.get(key)) is None:
            continue
        if isinstance(turns := unpacked(value), list) and any(map(role_of, turns)):
            asked = (said(turn) for turn in reversed(turns) if role_of(turn) == USER)
            value = next(filter(None, asked), None)
        elif key not in QUESTION_FIELDS:
            continue
        if isinstance(value, str) and value.strip():
            return value
    for key in _HOLD_THE_QUESTION:
        if isinstance(inner := fields.get(key), dict) and (question := question_in(by_key(inner))):
            return question
    return None
