"""Imported only when the segmenter is used."""

from collections.abc import Sequence

import pysbd

from rtseg_bench import Context, InputError, Segment, Segmenter, Trace, segments_from_cuts
from rtseg_pysbd import PysbdOptions


class PysbdSegmenter(Segmenter):
    def __init__(self, options: PysbdOptions, context: Context) -> None:
        try:
            self.splitter = pysbd.Segmenter(language=options.language, char_span=True)
        except ValueError as error:
            raise InputError(f"pysbd has no language {options.language!r}") from error

    def segment(self, traces: Sequence[Trace]) -> list[list[Segment]]:
        return [self._segment(trace.text) for trace in traces]

    def _segment(self, text: str) -> list[Segment]:
        # pysbd's spans can overlap or skip text, so only their starts are used.
        starts = sorted({span.start for span in self.splitter.segment(text)})
        return segments_from_cuts(text, starts[1:])
