"""Recursive splitting by size, as retrieval libraries do it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from rtseg_bench import Segment, Settled, segments_from_cuts
from rtseg_segmenters.rules.lines import boundaries_after, line_boundaries, paragraph_boundaries

Splitter = Callable[[str], Sequence[int]]
_SPLITTERS: Sequence[Splitter] = (
    paragraph_boundaries,
    line_boundaries,
    partial(boundaries_after, re.compile(r"\s++")),
    lambda word: range(1, len(word)),
)


def chunks(
    text: str,
    size: Annotated[int, Field(ge=1, description="Most characters in a chunk")] = 512,
) -> list[Segment]:
    """Splits at blank lines, then line ends, then spaces, and packs the pieces up to a size."""
    starts = _chunk_starts(text.strip(), len(text) - len(text.lstrip()), size, _SPLITTERS)
    return segments_from_cuts(text, list(starts)[1:])


def settled_chunks(text: str, segments: Sequence[Segment]) -> Settled:
    """What is left of a long paragraph would be packed otherwise, so only its start will do."""
    restarts = {segment.start for segment in segments} & {0, *paragraph_boundaries(text)}
    return Settled(segments[-1].start, max(restarts))


def _chunk_starts(
    text: str, offset: int, size: int, splitters: Sequence[Splitter]
) -> Iterator[int]:
    """A piece that is too long is split at the next level, and shares no chunk with another."""
    opened = None
    for start, end in pairwise([0, *splitters[0](text), len(text)]):
        piece = text[start:end].rstrip()
        if len(piece) > size:
            yield from _chunk_starts(piece, offset + start, size, splitters[1:])
            opened = None
        elif opened is None or start + len(piece) - opened > size:
            yield offset + start
            opened = start
