"""The bytes that each token id stands for. A tokenizer's own `decode` gives no offsets."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rtseg_bench.core.errors import InputError

# A model's output layer is often padded beyond the vocabulary. Such ids decode to nothing.
_SPARE_IDS = 2048
_BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_CONTINUATIONS = bytes(range(0x80, 0xC0))
# Byte-level tokens spell a printable byte as itself, and the others in order from U+0100 on.
_UNPRINTABLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_BYTE_OF = {0x100 + number: byte for number, byte in enumerate(_UNPRINTABLE)}


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, skip_special_tokens: bool) -> None:
        self._tokenizer = tokenizer
        ids = tokenizer.get_vocab()
        self.size = max(ids.values()) + 1
        added = tokenizer.get_added_tokens_decoder()
        skipped = {id for id, token in added.items() if token.special and skip_special_tokens}
        # Many decoders treat the first token apart, so each is decoded after another.
        anchor = ids.get("a", next(iter(ids.values())))
        lead = len(self._text([anchor]))
        pieces = [b""] * (self.size + _SPARE_IDS)
        for token, id in ids.items():
            if id not in skipped:
                pieces[id] = _bytes_of(token, self._text([anchor, id])[lead:])
        if self._text([anchor] * 3) != self._text([anchor]) + 2 * pieces[anchor].decode():
            raise InputError("this tokenizer's tokens cannot be decoded one by one")
        self.pieces = np.array(pieces, object)
        self.opens = np.array([each[:1] not in _CONTINUATIONS for each in pieces])
        """Whether a token starts with the start of a character."""
        self._characters = np.array([len(each.translate(None, _CONTINUATIONS)) for each in pieces])

    def checked(self, ids: Any, *, scalar: bool = False) -> np.ndarray:
        """A list, array or tensor of ids, or with `scalar` one id, as an array."""
        array = np.asarray(ids.cpu() if hasattr(ids, "cpu") else ids)
        array = np.atleast_1d(array) if scalar else array
        if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
            raise InputError(f"expected one row of token ids, got {ids!r:.60}")
        if array.size and not 0 <= array.min() <= array.max() < len(self.pieces):
            wrong = array.min() if array.min() < 0 else array.max()
            raise InputError(
                f"{wrong} is no id of this tokenizer, which has {self.size:,}; give the model's"
                " own tokenizer, and mask any padding"
            )
        return array.astype(np.int64, copy=False)

    def first_piece(self, id: int) -> bytes:
        """At the start of a text, SentencePiece drops the space before a word."""
        alone = self._text([id])
        return self.pieces[id] if "\ufffd" in alone else alone.encode()

    def decode(self, ids: Any) -> tuple[str, np.ndarray, np.ndarray]:
        """The text, each token's offset in it, and whether a step may start with each."""
        ids = self.checked(ids)
        pieces, opens, sizes = self.pieces[ids].tolist(), self.opens[ids], self._characters[ids]
        first = next((index for index, piece in enumerate(pieces) if piece), None)
        if first is not None:
            pieces[first] = self.first_piece(int(ids[first]))
            sizes[first] = len(pieces[first].translate(None, _CONTINUATIONS))
        try:
            text = b"".join(pieces).decode()
        except UnicodeDecodeError:
            # Sampled bytes may spell no character. Their stretch of tokens is counted as decoded.
            starts = [0, *(np.flatnonzero(opens[1:]) + 1).tolist()]
            runs = [
                b"".join(pieces[start:end]).decode(errors="replace")
                for start, end in pairwise([*starts, len(ids)])
            ]
            text, sizes = "".join(runs), np.zeros_like(sizes)
            sizes[starts] = [len(run) for run in runs]
        return text, sizes.cumsum() - sizes, opens

    def _text(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))


def _bytes_of(token: str, text: str) -> bytes:
    """Only a token that holds part of a character needs more than its decoded text."""
    if "\ufffd" not in text or "\ufffd" in token:
        return text.encode()
    if byte := _BYTE_TOKEN.fullmatch(token):
        return bytes.fromhex(byte[1])
    return token.translate(_BYTE_OF).encode("latin-1")
