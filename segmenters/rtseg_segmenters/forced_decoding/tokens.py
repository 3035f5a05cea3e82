"""A trace as the model reads it: a prompt, then the trace once, as the reply."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from jinja2 import TemplateError
from tokenizers import AddedToken, Tokenizer

from rtseg_bench import InputError, Trace

# Some templates print today's date, which would change the scores overnight.
_TEMPLATE_DATE = date(2025, 1, 1)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Tokens:
    prompt: Sequence[int]
    trace: Sequence[int]
    ends: np.ndarray
    """The offset in the text after each trace token's last character."""
    window: int
    """The trace tokens that a token may see; with the prompt, they fit the position limit."""
    shared: int = 0
    """How many of the prompt's first tokens come before any question."""
    shortened: bool = False


class Encoder:
    def __init__(self, tokenizer: Any, position_limit: int) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(f"{tokenizer.name_or_path} has no tokenizer that gives offsets")
        self._tokenizer, self._limit = tokenizer, position_limit
        self._markers = {
            id_: token.content
            for id_, token in tokenizer.added_tokens_decoder.items()
            if token.content.strip()
        }
        # A copy that spells out every marker, also those not flagged as special, like <think>.
        self._plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._plain.add_special_tokens(
            [AddedToken(marker, special=True) for marker in self._markers.values()]
        )
        self._plain.encode_special_tokens = True
        self._plain.no_truncation()
        self._plain.no_padding()
        self._prompt = lru_cache(maxsize=64)(self._encode_prompt)

    def encode(self, trace: Trace, system_prompt: str, max_kv_tokens: int | None) -> Tokens:
        encoding = self._plain.encode(_encodable(trace.text), add_special_tokens=False)
        ends = np.maximum.accumulate(np.array([end for _, end in encoding.offsets], np.int32))
        window = max(1, min(len(ends), max_kv_tokens or len(ends)))

        prompt = self._prompt(system_prompt, trace.question or "")
        room = self._limit - min(window, self._limit // 2)
        if shortened := len(prompt) > room:
            prompt = prompt[: room // 2] + prompt[room // 2 - room :]
        window = min(window, self._limit - len(prompt))

        pairs = zip(prompt[:-1], self._prompt(system_prompt, "?"), strict=False)
        shared = [*(own == other for own, other in pairs), False].index(False)
        return Tokens(prompt, encoding.ids, ends, window, shared, shortened)

    def _encode_prompt(self, system_prompt: str, question: str) -> list[int]:
        tokenizer, question = self._tokenizer, _encodable(question).strip()
        system_prompt = _encodable(system_prompt).strip()
        if not tokenizer.chat_template:
            text = "".join(f"{part}\n\n" for part in (system_prompt, question) if part)
            # The first trace token needs a token to be predicted from.
            return self._plain.encode(text).ids or self._plain.encode("\n").ids  # type: ignore[no-any-return]

        text = self._render(system_prompt, question)
        first = text.rfind(question)
        encoding = tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        ids = []
        for id_, (start, end) in zip(encoding.input_ids, encoding.offset_mapping, strict=True):
            if id_ in self._markers and first <= start < first + len(question):
                ids += self._plain.encode(text[start:end], add_special_tokens=False).ids
            else:
                ids.append(id_)
        return ids

    def _render(self, system_prompt: str, question: str) -> str:
        """A template that refuses or drops the system message gets it in the user's turn."""
        turns = {"system": system_prompt, "user": question}
        apart = [{"role": role, "content": text} for role, text in turns.items() if text]
        merged = [{"role": "user", "content": "\n\n".join(filter(None, turns.values()))}]
        with suppress(TemplateError):
            if apart and system_prompt in (text := self._apply_template(apart)):
                return text
        try:
            return self._apply_template(merged)
        except TemplateError as error:
            name = self._tokenizer.name_or_path
            raise InputError(f"the chat template of {name} fails: {error}") from error

    def _apply_template(self, messages: list[dict[str, str]]) -> str:
        text: str = self._tokenizer.apply_chat_template(
            messages,
            tokenize=False,
            add_generation_prompt=True,
            strftime_now=_TEMPLATE_DATE.strftime,
        )
        return text


def _encodable(text: str) -> str:
    """JSON can hold half an emoji, which tokenizers refuse. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)
