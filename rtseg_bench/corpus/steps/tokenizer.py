"""A Hugging Face tokenizer, from text to tokens and from ids to text."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest
from rtseg_bench.corpus.steps.tokens import Tokens
from rtseg_bench.corpus.steps.vocabulary import Vocabulary
from rtseg_bench.plugins.pretrained import encodable, from_pretrained, loading_errors


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer) -> None:
        definition = backend.to_str()
        self.digest = digest(definition)
        self._backend = own = tokenizers.Tokenizer.from_str(definition)
        own.no_truncation()
        own.no_padding()
        # It would only trim the white space off the tokens' offsets.
        own.post_processor = tokenizers.processors.Sequence([])
        self.vocabulary = cache(lambda skip_special_tokens: Vocabulary(own, skip_special_tokens))

    def encode(self, text: str) -> Tokens:
        """The tokens of the whole text, with no special ones added."""
        spans = self._backend.encode(encodable(text), add_special_tokens=False).offsets
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        opens = starts < ends
        opens[1:] &= starts[1:] >= np.maximum.accumulate(ends)[:-1]
        return _tokens(text, starts, opens)

    def decode(self, ids: Any, skip_special_tokens: bool) -> Tokens:
        return _tokens(*self.vocabulary(skip_special_tokens).decode(ids))


def _tokens(text: str, starts: np.ndarray, opens: np.ndarray) -> Tokens:
    inner = np.flatnonzero((opens & (starts > 0))[1:]) + 1
    offsets = np.concatenate([[0], starts[inner], [len(text)]])
    indices = np.concatenate([[0], inner, [len(starts)]])
    # A view gives plain ints, without the cost of a list of them all.
    return Tokens(text, offsets.data, indices.data)


def load_tokenizer(source: Any) -> Tokenizer:
    """From a model id, a folder, a tokenizer.json file, or a loaded tokenizer."""
    if isinstance(source, str | Path):
        return _named(str(source))
    backend = getattr(source, "backend_tokenizer", source)
    if not isinstance(backend, tokenizers.Tokenizer):
        raise InputError(f"a {type(source).__name__} is not a fast Hugging Face tokenizer")
    return _copied(backend, len(backend.get_added_tokens_decoder()))


@lru_cache(maxsize=4)
def _copied(backend: tokenizers.Tokenizer, added_tokens: int) -> Tokenizer:
    """`added_tokens` is in the key because a trainer may add some after the first use."""
    return Tokenizer(backend)


@lru_cache(maxsize=4)
def _named(name: str) -> Tokenizer:
    if (path := Path(name).expanduser()).is_file():
        with loading_errors("tokenizer", name):
            return Tokenizer(tokenizers.Tokenizer.from_file(str(path)))
    from transformers import AutoTokenizer

    return load_tokenizer(from_pretrained(AutoTokenizer, name, kind="tokenizer"))
