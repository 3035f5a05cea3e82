"""Counting tokens as a Hugging Face tokenizer does, without special tokens."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.plugins.pretrained import encodable, from_pretrained, loading_errors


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
        encoded = self._tokenizer.encode_batch_fast(
            [*map(encodable, texts)], add_special_tokens=False
        )
        return [len(each) for each in encoded]

    def spans(self, text: str) -> list[tuple[int, int]]:
        encoded = self._tokenizer.encode(encodable(text), add_special_tokens=False)
        return list(encoded.offsets)


@lru_cache(maxsize=4)
def token_counter(tokenizer: Any) -> TokenCounter:
    """For a model id, a folder, a tokenizer.json file, or a tokenizer."""
    return TokenCounter(_load(str(tokenizer)) if isinstance(tokenizer, str | Path) else tokenizer)


def _load(name: str) -> Any:
    if (path := Path(name).expanduser()).is_file():
        from tokenizers import Tokenizer

        with loading_errors("tokenizer", name):
            return Tokenizer.from_file(str(path))
    from transformers import AutoTokenizer

    return from_pretrained(AutoTokenizer, name, kind="tokenizer")
