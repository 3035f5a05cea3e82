"""The text of each span as a labelling model is shown it."""

from collections.abc import Iterable

from ._protected import tool_output_spans


def span_texts(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """A tool's output is no reasoning, so it is left out. A span of nothing else is empty."""
    kept = list(text)
    for start, end in tool_output_spans(text):
        kept[start:end] = [""] * (end - start)
    return ["".join(kept[start:end]).strip() for start, end in spans]
