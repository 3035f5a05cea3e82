"""A colour for each label, the same on every page and in every terminal."""

import colorsys
import zlib

from rtseg_bench.core.schemas import RF, TA, label_key

_UNLABELLED = "#e9ecef"
# Labels that play a like part in the two schemas share a colour.
_RF = (
    "#d9d2c5",
    "#ffc9c9",
    "#ffec99",
    "#bfdfff",
    "#e3cdf7",
    "#d5ec9f",
    "#ffd8a8",
    "#a8ecec",
    "#abe8bc",
)
_TA = ("#e3cdf7", "#ffc9c9", "#ffec99", "#bfdfff", "#ffd8a8", "#d5ec9f", "#a8ecec", "#abe8bc")
_KNOWN = dict(zip(map(label_key, RF.labels + TA.labels), _RF + _TA, strict=True))


def label_colour(label: str | None) -> str:
    """A hex colour that is light enough to stand behind dark text.

    >>> label_colour("self_checking") == label_colour("Self Checking")
    True
    """
    if label is None:
        return _UNLABELLED
    key = label_key(label)
    if key in _KNOWN:
        return _KNOWN[key]
    shade, hue = divmod(zlib.crc32(key.encode(errors="surrogatepass")), 360)
    channels = colorsys.hls_to_rgb(hue / 360, 0.8 + shade % 3 * 0.04, 0.75)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
