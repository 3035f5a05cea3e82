"""Cut a trace into sentences: by its layout first, then with sentencex inside each line."""

import re

import sentencex

from ._mask import BLOCK, mask
from ._tiling import tile

_LINE = re.compile(rf"\S[^\n]*+(?:\n[^\S\n]*+{BLOCK}[^\n]*+)*+")
_LEAD = re.compile(r"(?:[#>*+\-\s]|\d++[.)])*+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def sentence_cuts(masked: str) -> list[int]:
    masked = _SURROGATE.sub("_", masked)
    cuts = []
    for line in _LINE.finditer(masked):
        cuts.append(line.start())
        start = _LEAD.match(masked, line.start(), line.end()).end()
        for piece in sentencex.get_sentence_boundaries("en", masked[start : line.end()])[1:]:
            text = piece["text"].lstrip()
            if text:
                cuts.append(start + piece["end_index"] - len(text))
    return cuts[1:]


def sentences(text: str) -> list[tuple[int, int]]:
    """Tile the text with sentences."""
    return tile(text, sentence_cuts(mask(text)))
