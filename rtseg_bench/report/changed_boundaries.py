"""Gained and lost boundaries, for a terminal: these lines may quote the traces."""

from collections.abc import Iterable, Iterator

from rtseg_bench.results.changed_boundaries import ChangedBoundary

_EXAMPLES = 3
_CONTEXT = 40
_KINDS = {
    (False, True): "Right boundaries lost",
    (True, False): "Wrong boundaries gained",
    (True, True): "Right boundaries gained",
    (False, False): "Wrong boundaries lost",
}


def boundary_lines(changed: Iterable[ChangedBoundary], *, quote: bool) -> Iterator[str]:
    """For each kind of change, its count and a few examples, from as many traces as may be."""
    changed = list(changed)
    for kind, title in _KINDS.items():
        if own := [each for each in changed if (each.gained, each.right) == kind]:
            yield f"  {title}: {len(own):,}"
            one_a_trace = {each.trace.id: each for each in own}.values()
            for each in list(dict.fromkeys([*one_a_trace, *own[:_EXAMPLES]]))[:_EXAMPLES]:
                place = f"    {each.trace.id}, offset {each.offset}"
                yield f"{place}: {_in_its_text(each)}" if quote else place


def _in_its_text(boundary: ChangedBoundary) -> str:
    text, offset = boundary.trace.text, boundary.offset
    start, end = max(offset - _CONTEXT, 0), offset + _CONTEXT
    marked = f"{text[start:offset]} [{'gained' if boundary.gained else 'lost'}] {text[offset:end]}"
    return "..." * (start > 0) + " ".join(marked.split()) + "..." * (end < len(text))
