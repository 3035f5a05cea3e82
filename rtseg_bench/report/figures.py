"""What any plot needs: one style, a fixed layout, and small SVG whose text stays text.

Draw inside `own_style()`. Sizes are in points. What is drawn in INK, FAINT, RULE, WASH and PAPER
follows the reader's light or dark theme.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import quote

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from rtseg_bench.report.plain_text import printable

FONT = 9
INK, FAINT, RULE, WASH, PAPER = "#1c2430", "#6b7583", "#e4e8ed", "#f3f5f8", "#ffffff"
COLOURS = ("#2f7fd0", "#d9620f", "#1a9a6e", "#b05ac6", "#b89400", "#de3a4b")

_LONGEST_NAME = 34
_IN_THE_DARK = {
    INK: "#e3e8ef",
    FAINT: "#9aa6b5",
    RULE: "#333c48",
    WASH: "#1f2630",
    PAPER: "#14181f",
}
_STYLE = {
    "font.size": FONT,
    "text.parse_math": False,
    "text.color": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "board",
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": FONT + 1,
    "axes.titleweight": "bold",
    "grid.color": RULE,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
}


class Plot(NamedTuple):
    path: str
    title: str
    caption: str
    svg: str

    @property
    def data_url(self) -> str:
        """For an <img> in a page that needs no other file."""
        return "data:image/svg+xml," + quote(self.svg, safe=" /=:;,()")


@contextmanager
def own_style() -> Iterator[None]:
    """The same plots whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The reader's browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_figure(width: float, height: float) -> Figure:
    """The layout is fixed: solving for one would double the time."""
    return Figure(figsize=(width / 72, height / 72), dpi=72)


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches() * 72
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def single_axes(frame: tuple[int, int], title: str, room_below: int) -> tuple[Figure, Axes]:
    """A figure around one frame of (width, height), with room for a line of legend."""
    figure = new_figure(frame[0] + 70, frame[1] + 88 + room_below)
    axes = add_axes(figure, 50, 60 + room_below, *frame)
    axes.set_title(title, loc="left")
    axes.grid()
    return figure, axes


def add_legend(figure: Figure, bottom: float, columns: int = 3) -> None:
    """One legend for all the figure's axes."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        anchor = (0.5, bottom / 72 / figure.get_figheight())
        figure.legend(
            entries.values(), entries, loc="lower center", bbox_to_anchor=anchor, ncols=columns
        )


def to_svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    dark = "".join(
        f'[style*="{part}: {light}"]{{{part}:{colour}!important}}'
        for light, colour in _IN_THE_DARK.items()
        for part in ("fill", "stroke")
    )
    svg = re.sub(r"<[^>]+>\s*", _compact, text.getvalue())
    return svg.replace("</style>", f"@media(prefers-color-scheme:dark){{{dark}}}</style>", 1)


def _compact(tag: re.Match[str]) -> str:
    """A tag at half the size: no indentation, two decimals, and the font named only once."""
    text = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(tag[0].split()))
    text = re.sub(r'font-family: [^;"]*;? ?| transform="rotate\(-?0 [^"]*"', "", text)
    return text.replace("<svg ", '<svg font-family="DejaVu Sans,Arial,sans-serif" ')


def short_name(name: str) -> str:
    """Cut in the middle, since rows of one segmenter differ at the end."""
    name, half = printable(name), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def text_width(text: str) -> float:
    font = get_font(findfont(FontProperties()))
    font.set_size(FONT, 720)
    font.set_text(text)
    return font.get_width_height()[0] / 640
