"""A trace as the model reads it: a prompt, then the trace once, as the reply's reasoning."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from jinja2 import TemplateError
from tokenizers import AddedToken, Tokenizer

from rtseg_bench import InputError, Trace, pretrained

# Some templates print today's date, which would change the scores overnight.
_FIXED_DATE = "{% macro strftime_now(format) %}2025-01-01{% endmacro %}"
# The names under which chat templates look for a reply's reasoning.
_REASONING_FIELDS = ("thinking", "reasoning_content", "reasoning")
_SEPARATORS = ("Step", " Step")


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
    separators: Sequence[int] = ()
    """The ids with which the model would announce a new step."""


class Encoder:
    def __init__(self, tokenizer: Any, position_limit: int) -> None:
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(f"{tokenizer.name_or_path} has no tokenizer that gives offsets")
        self._tokenizer, self._limit = tokenizer, position_limit
        # A copy that spells out every marker, also those not flagged as special, like <think>.
        self._plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._plain.add_special_tokens(
            [AddedToken(text, special=True) for text in tokenizer.get_added_vocab() if text.strip()]
        )
        self._plain.encode_special_tokens = True
        self._plain.no_truncation()
        self._plain.no_padding()
        self._opening = self._reasoning_opening() if tokenizer.chat_template else []
        self._separators = [token for word in _SEPARATORS for token in self._first_token(word)]
        self._prompt = lru_cache(maxsize=64)(self._encode_prompt)

    def encode(self, trace: Trace, system_prompt: str, max_kv_tokens: int | None) -> Tokens:
        encoding = self._plain.encode(pretrained.encodable(trace.text), add_special_tokens=False)
        ends = np.maximum.accumulate(np.array([end for _, end in encoding.offsets], np.int32))
        window = max(1, min(len(ends), max_kv_tokens or len(ends)))

        prompt = self._prompt(system_prompt, trace.question or "")
        room = self._limit - min(window, self._limit // 2)
        if shortened := len(prompt) > room:
            prompt = [*prompt[: room // 2], *prompt[room // 2 - room :]]
        window = min(window, self._limit - len(prompt))

        pairs = zip(prompt[:-1], self._prompt(system_prompt, "?"), strict=False)
        shared = [*(own == other for own, other in pairs), False].index(False)
        return Tokens(prompt, encoding.ids, ends, window, shared, shortened, self._separators)

    def _first_token(self, word: str) -> list[int]:
        """The id that holds the word's first letter, unless the tokenizer drops that."""
        encoding = self._plain.encode(word, add_special_tokens=False)
        letter = len(word) - len(word.lstrip())
        pairs = zip(encoding.ids, encoding.offsets, strict=True)
        # A space that the tokenizer adds has the first letter's offsets too, and comes before it.
        return [token for token, (start, end) in pairs if start <= letter < end][-1:]

    def _encode_prompt(self, system_prompt: str, question: str) -> Sequence[int]:
        turns = {"system": system_prompt, "user": question}
        turns = {
            role: pretrained.encodable(text).strip() for role, text in turns.items() if text.strip()
        }
        joined = "\n\n".join(turns.values())
        if not self._tokenizer.chat_template:
            return list(self._plain.encode(f"{joined}\n\n").ids)
        # A template that refuses or drops the system message gets it in the user's turn.
        with suppress(TemplateError):
            if turns and turns.get("system", "") in self._apply_template(turns, tokenize=False):
                return self._template_ids(turns)
        try:
            return self._template_ids({"user": joined})
        except TemplateError as error:
            name = self._tokenizer.name_or_path
            raise InputError(f"the chat template of {name} fails: {error}") from error

    def _template_ids(self, turns: dict[str, str]) -> Sequence[int]:
        silent = {"verbose": False}
        output = self._apply_template(turns, sanitize_control_tokens=True, tokenizer_kwargs=silent)
        return [*output["input_ids"], *self._opening]

    def _reasoning_opening(self) -> list[int]:
        """What the template puts between its generation prompt and the reasoning, if anything.

        gpt-oss's prompt stops inside a message's header, before the channel is named.
        """
        turns, mark = {"user": "Why?"}, "Some-reasoning-goes-here"
        reply = {"role": "assistant", "content": "So."} | dict.fromkeys(_REASONING_FIELDS, mark)
        with suppress(TemplateError):
            prompt = self._apply_template(turns, tokenize=False)
            before, found, _ = self._apply_template(turns, reply, tokenize=False).partition(mark)
            if found and before.startswith(prompt):
                return list(self._tokenizer.encode(before[len(prompt) :], add_special_tokens=False))
        return []

    def _apply_template(
        self, turns: dict[str, str], *reply: dict[str, str], **settings: Any
    ) -> Any:
        return self._tokenizer.apply_chat_template(
            [*({"role": role, "content": text} for role, text in turns.items()), *reply],
            chat_template=_FIXED_DATE + self._tokenizer.get_chat_template(),
            add_generation_prompt=not reply,
            enable_thinking=True,
            **settings,
        )
