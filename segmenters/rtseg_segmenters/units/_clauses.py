"""Cut sentences further, into clauses."""

import re

from ._mask import mask
from ._sentences import sentence_cuts
from ._tiling import tile

_JOINT = re.compile(
    r"[;:]\s++(?=\S)|,\s++(?=(?:and|but|so|or|yet|which|because|since|then|while|whereas|although|though)\b)"
)


def clauses(text: str) -> list[tuple[int, int]]:
    """Tile the text with clauses. Every sentence starts a clause."""
    masked = mask(text)
    return tile(text, sorted({*sentence_cuts(masked), *(m.end() for m in _JOINT.finditer(masked))}))
