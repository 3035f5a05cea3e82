"""Segmenting token ids while they are sampled."""

import codecs
from bisect import bisect_right
from collections import deque
from typing import TYPE_CHECKING, Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.steps.tokens import TokenSegment, token_segment
from rtseg_bench.running.stream import Stream

if TYPE_CHECKING:
    from rtseg_bench.corpus.steps.vocabulary import Vocabulary

Edge = tuple[int, int]
"""How many characters, and how many tokens, lie before a place where a step may start."""


class TokenStream:
    """A `Stream` that is fed ids. Its boundaries move between tokens as those of a batch do."""

    def __init__(self, stream: Stream, vocabulary: "Vocabulary") -> None:
        self._stream, self._vocabulary = stream, vocabulary
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._characters = self._tokens = 0
        self._started = False
        self._open: Edge = (0, 0)
        self._latest: Edge = (0, 0)
        # For each token with visible text: where that text ends, and the edge before it.
        self._visible_ends: list[int] = []
        self._edges: list[Edge] = []
        self._waiting: deque[Segment] = deque()

    @property
    def text(self) -> str:
        """What the ids so far decode to."""
        return self._stream.text

    def feed(self, ids: Any) -> list[TokenSegment]:
        """One id, or a list, array or tensor of them."""
        if isinstance(ids, str):
            raise InputError("a stream with a tokenizer takes token ids; for text, give none")
        pieces = map(self._decoded, self._vocabulary.checked(ids, scalar=True).tolist())
        self._waiting += self._stream.feed("".join(pieces))
        return self._moved()

    def close(self) -> list[TokenSegment]:
        if rest := self._counted(self._decoder.decode(b"", final=True)):
            self._waiting += self._stream.feed(rest)
        self._waiting += self._stream.close()
        steps, end = self._moved(), (self._characters, self._tokens)
        if self._open != end:
            steps.append(self._step(end, self._waiting[0] if self._waiting else Segment(0, 0)))
        return steps

    def _decoded(self, id: int) -> str:
        piece, broken = self._vocabulary.pieces[id], ""
        if piece and not self._started:
            piece, self._started = self._vocabulary.first_piece(id), True
        if self._vocabulary.opens[id]:
            broken = self._counted(self._decoder.decode(b"", final=True))
            self._latest = (self._characters, self._tokens) if self._characters else (0, 0)
        self._tokens += 1
        return broken + self._counted(self._decoder.decode(piece))

    def _counted(self, text: str) -> str:
        if visible := text.rstrip():
            self._visible_ends.append(self._characters + len(visible))
            self._edges.append(self._latest)
        self._characters += len(text)
        return text

    def _moved(self) -> list[TokenSegment]:
        """A segment waits for the first visible character after it, whose token starts a step."""
        steps = []
        while self._waiting:
            number = bisect_right(self._visible_ends, self._waiting[0].end)
            if number == len(self._edges):
                break
            segment = self._waiting.popleft()
            if self._edges[number] != self._open:
                steps.append(self._step(self._edges[number], segment))
        return steps

    def _step(self, end: Edge, like: Segment) -> TokenSegment:
        start, self._open = self._open, end
        return token_segment(start[0], end[0], like.label, like.score, (start[1], end[1]))
