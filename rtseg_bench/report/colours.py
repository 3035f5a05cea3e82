"""Segments in colour, for a terminal and for a notebook."""

import re
from collections.abc import Sequence
from html import escape

from rtseg_bench.core.traces import Segment, Trace
from rtseg_bench.report.palette import label_colour
from rtseg_bench.report.plain_text import printable

_STEP_STYLE = (
    "color:#111;white-space:pre-wrap;overflow-wrap:anywhere;text-align:left;"
    "margin:2px 0;padding:2px 6px;border-radius:3px"
)


def terminal_text(trace: Trace, segments: Sequence[Segment], *, colour: bool) -> str:
    """The id, then each step under its number and label."""
    lines = [printable(trace.id)]
    for number, (start, end, label, _) in enumerate(segments, 1):
        step = re.split(r"\r\n|\r|\n", trace.text[start:end].strip().expandtabs(4))
        step[0] = f"[{label}] {step[0]}" if label else step[0]
        red, green, blue = bytes.fromhex(label_colour(label)[1:])
        on, off = (f"\x1b[38;5;16;48;2;{red};{green};{blue}m", "\x1b[0m") if colour else ("", "")
        lines += [
            f"{'' if row else number:>4} {on}{printable(line)}{off}"
            for row, line in enumerate(step)
        ]
    return "\n".join(lines) + "\n\n"


def segments_html(text: str, segments: Sequence[Segment]) -> str:
    """An HTML fragment with a coloured block for each segment."""
    blocks = "".join(
        f'<div style="{_STEP_STYLE};background:{label_colour(label)}">'
        + (f"<b>{escape(label)}</b> " if label else "")
        + f"{escape(text[start:end].strip())}</div>"
        for start, end, label, _ in segments
    )
    # The classes keep a notebook from typesetting the trace's dollar signs.
    fragment = f'<div class="tex2jax_ignore mathjax_ignore">{blocks}</div>'
    return fragment.encode(errors="backslashreplace").decode()
