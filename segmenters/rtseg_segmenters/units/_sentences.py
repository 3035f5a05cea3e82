"""Cut a trace into sentences: by its layout first, then inside each line."""

import re
from collections.abc import Iterator

from ._mask import BLOCK, Masked, mask
from ._patterns import THINK_TAG
from ._stops import stop_cuts
from ._tiling import tile

_REST = rf"(?:[^\n<]++|(?!{THINK_TAG})<)*+"
_BREAK = r"[^\S\n]*+\n[^\S\n]*+"
# A long line that stops at a word, before one that starts with a word in lower case.
_WRAPPED = r"(?:(?<=.{40}[a-z,])|(?<=.{40}[a-z,]\r))" + _BREAK + r"(?=[a-z]++[ ,.](?!=))"
_LINE = re.compile(rf"{THINK_TAG}|(?=\S){_REST}(?:(?:{_BREAK}(?={BLOCK})|{_WRAPPED}){_REST})*+")
# Heading marks, bullets and list numbers, whose full stops end no sentence.
_LIST_NUMBER = r"(?:(?:Step|Case) )?(?:\d++(?:\.\d++)*+|[A-Za-z]|[IVXivx]++)\.[\s*]"
_LEAD = re.compile(rf"(?:[-+*_#>\u2022\s]|{_LIST_NUMBER})*+")
_WORD = re.compile(r"[^\W_]")


def sentence_cuts(masked: Masked) -> list[int]:
    """The starts of all sentences but the first, ascending."""
    starts: list[int] = []
    for start, end in tile(masked.text, masked.tool_edges):
        starts += start, *(start + cut for cut in _prose_cuts(masked.text[start:end]))
    return starts[1:]


def _prose_cuts(masked: str) -> list[int]:
    starts = []
    for line in _LINE.finditer(masked):
        start, end = line.span()
        starts.append(start)
        if masked[start] == "|":  # a table's row stays whole
            continue
        body = _body(masked, start, end)
        for cut in stop_cuts(masked[body:end].rstrip()):
            starts.append(body + cut)
    # A rule such as "---", or any other piece without a word, joins the sentence before it.
    spans = zip(starts, [*starts[1:], len(masked)], strict=False)
    return [start for start, end in spans if _WORD.search(masked, start, end)][1:]


def _body(masked: str, start: int, end: int) -> int:
    return lead.end() if (lead := _LEAD.match(masked, start, end)) else start


def line_bodies(masked: Masked) -> Iterator[tuple[int, int]]:
    """The stretches in which stops are looked for: each line after its bullet or number."""
    for start, end in tile(masked.text, masked.tool_edges):
        prose = masked.text[start:end]
        for line in _LINE.finditer(prose):
            yield start + _body(prose, *line.span()), start + line.end()


def sentences(text: str) -> list[tuple[int, int]]:
    """Tile the text with sentences.

    >>> sentences("Halve 3.5. Is $n! > 2$?")
    [(0, 11), (11, 23)]
    """
    return tile(text, sentence_cuts(mask(text)))
