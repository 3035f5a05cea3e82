"""Turn the starts of units into spans."""

from itertools import pairwise


def tile(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    """Spans that cover the text, given the ascending starts of all but the first."""
    return list(pairwise([0, *cuts, len(text)])) if text else []
