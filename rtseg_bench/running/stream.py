"""Segmenting a trace while it is written."""

from io import StringIO
from itertools import pairwise

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.spans import labelled_by_overlap, tiled
from rtseg_bench.core.traces import Segment, Trace
from rtseg_bench.plugins.streaming import LookAhead
from rtseg_bench.running.runner import Runner

# A longer window is segmented again only once it has grown by a share, which keeps time linear.
_EAGER_CHARACTERS = 2000
_GROWTH = 32


class Stream:
    """`feed` returns the segments that have just become final, and `close` the rest.

    They tile all the text that was fed, and do not depend on how it was chunked.
    """

    def __init__(self, runner: Runner, question: str | None = None) -> None:
        streaming = runner.streaming
        if streaming is None:
            raise InputError(
                f"{runner.name} needs the whole trace, so it cannot stream; call it on the"
                " finished text"
            )
        self._runner, self._streaming, self._question = runner, streaming, question
        self._text = StringIO(newline="")
        self._length = 0
        self._closed = False
        # The window that was last segmented, and how far its boundaries are final.
        self._start = self._end = self._settled = 0
        self._open = Segment(0, 0)

    @property
    def text(self) -> str:
        """All that was fed."""
        return self._text.getvalue()

    def feed(self, text: str) -> list[Segment]:
        if self._closed:
            raise InputError("the stream is closed")
        if not isinstance(text, str):
            raise InputError(f"got a {type(text).__name__}, not text; token ids need a tokenizer")
        self._text.seek(self._length)
        self._length += self._text.write(text)
        steps = []
        while (end := self._next_end()) <= self._length:
            window, segments = self._segmented(end)
            until, restart = self._streaming(window, segments)
            if not 0 <= restart <= max(until, 0) < len(window):
                raise RuntimeError(
                    f"{self._runner.name} settled {len(window)} characters until {until}, to"
                    f" restart at {restart}; both must lie in the text, the restart first"
                )
            steps += self._steps(window, segments, until)
            self._start, self._end = self._start + restart, end
        return steps

    def close(self) -> list[Segment]:
        steps = []
        if self._length and not self._closed:
            window, segments = self._segmented(self._length)
            steps = self._steps(window, [*segments, Segment(len(window), len(window))], len(window))
        self._closed = True
        return steps

    def _next_end(self) -> int:
        if isinstance(self._streaming, LookAhead):
            return self._end + self._streaming.stride
        wait = (self._end - self._start - _EAGER_CHARACTERS) // _GROWTH
        return max(self._end + max(1, wait), self._length)

    def _segmented(self, end: int) -> tuple[str, list[Segment]]:
        self._text.seek(self._start)
        window = self._text.read(end - self._start)
        # The question routes each window to the weights that its whole trace would get.
        [found] = self._runner.predict([Trace("stream", window, self._question)])
        if found.error is not None:
            raise RuntimeError(f"{self._runner.name} failed on the stream: {found.error}")
        return window, tiled(window, found.segments)

    def _steps(self, window: str, segments: list[Segment], until: int) -> list[Segment]:
        """Each segment that starts in the newly settled text ends a step."""
        offset = self._start
        opened = [self._open if self._settled else segments[0]] + [
            segment._replace(start=segment.start + offset)
            for segment in segments[1:]
            if self._settled - offset < segment.start <= until
        ]
        self._open, self._settled = opened[-1], max(self._settled, until + offset)
        spans = [
            (max(0, step.start - offset), end.start - offset) for step, end in pairwise(opened)
        ]
        labels = labelled_by_overlap(window, spans, segments) if spans else []
        return [
            Segment(step.start, end + offset, label, step.score)
            for step, (_, end), label in zip(opened, spans, labels, strict=False)
        ]
