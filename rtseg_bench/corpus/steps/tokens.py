"""Counting tokens as a Hugging Face tokenizer does, without special tokens."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest

DEFAULT_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_DEFAULT_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
_SURROGATE = re.compile("[\ud800-\udfff]")


class TokenCounter:
    def __init__(self, tokenizer: Any) -> None:
        from tokenizers import Tokenizer, processors

        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if not isinstance(backend, Tokenizer):
            raise InputError(f"a {type(tokenizer).__name__} is not a fast Hugging Face tokenizer")
        definition = backend.to_str()
        self.digest = digest(definition)
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # It would only trim the white space off the tokens' offsets.
        self._tokenizer.post_processor = processors.Sequence([])

    def counts(self, texts: Sequence[str]) -> list[int]:
        encodable = [_SURROGATE.sub("\ufffd", text) for text in texts]
        encoded = self._tokenizer.encode_batch_fast(encodable, add_special_tokens=False)
        return [len(each) for each in encoded]

    def spans(self, text: str) -> list[tuple[int, int]]:
        encoded = self._tokenizer.encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False)
        return list(encoded.offsets)


@lru_cache(maxsize=4)
def token_counter(tokenizer: Any) -> TokenCounter:
    """For a model id, a folder, a tokenizer.json file, or a tokenizer."""
    if not isinstance(tokenizer, str | Path):
        return TokenCounter(tokenizer)
    try:
        loaded = _load(str(tokenizer))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot load the tokenizer {str(tokenizer)!r}, which must be a folder, a"
            f" tokenizer.json, or a Hugging Face id that is cached or can be downloaded: {cause}"
        ) from error
    return TokenCounter(loaded)


def _load(name: str) -> Any:
    path = Path(name).expanduser()
    if path.is_file():
        from tokenizers import Tokenizer

        return Tokenizer.from_file(str(path))
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(
        path if path.is_dir() else name,
        revision=_DEFAULT_REVISION if name == DEFAULT_TOKENIZER else None,
        trust_remote_code=False,
    )
