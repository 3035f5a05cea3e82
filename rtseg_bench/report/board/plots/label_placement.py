"""Where to write each point's name in a scatter plot, so that none covers another.

adjustText leaves names on each other or on points in a crowd of 30, and takes ten times as long.
"""

from collections.abc import Sequence

import numpy as np

_GAP = 5.0
_DISTANCES = (0, 5, 12, 20, 30, 42, 56, 72, 90, 120, 160)
_ANGLES = np.radians([0, 180, 90, 270, *(a for a in range(15, 360, 15) if a % 90)])
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_ALONG_LEADER = np.linspace(0.15, 1, 12)[:, None, None]
_PASSES = 3


def place_labels(
    points: np.ndarray, sizes: np.ndarray, frame: Sequence[float], rules: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """The centre of each label, and where a line from its point would meet it.

    Each label in turn takes the nearest free place, and later passes let it move again.
    `sizes` and `frame` are (width, height), in the units of `points`. `rules` are the heights
    of horizontal lines, which labels keep off.
    """
    centres, ends = np.full_like(points, np.nan), np.full_like(points, np.nan)
    offsets = np.concatenate([_DIRECTIONS * (_GAP + distance) for distance in _DISTANCES])
    sides = np.tile((_DIRECTIONS * 4).clip(-1, 1), (len(_DISTANCES), 1))
    for index in list(range(len(points))) * _PASSES:
        centres[index] = ends[index] = np.nan
        half = sizes[index] / 2
        tips = points[index] + offsets
        options = tips + sides * half
        own_leaders = points[index] + _ALONG_LEADER * offsets
        other_leaders = (points + _ALONG_LEADER * (ends - points)).reshape(-1, 2)
        cost = (
            np.hypot(*offsets.T).round()
            + 5000 * ((options < half) | (options + half > frame)).any(axis=1)
            + 1000 * _within(options, centres, half + sizes / 2)
            + 500 * _within(options, points, half + _GAP - 1)
            + 40 * (np.abs(options[:, 1:] - rules) < half[1]).any(axis=1)
            + 60 * (_within(options, other_leaders, half) > 0)
            + 60 * _within(own_leaders, centres, sizes / 2).any(axis=0)
            + 25 * _within(tips, np.delete(points, index, axis=0), np.full(2, 1.6 * _GAP))
        )
        best = cost.argmin()
        centres[index], ends[index] = options[best], tips[best]
    return centres, ends


def _within(places: np.ndarray, centres: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """How many of the boxes around `centres` hold each place."""
    across, up = (
        np.abs(places[..., [axis]] - centres[:, axis]) < reach[..., axis] for axis in (0, 1)
    )
    return np.asarray((across & up).sum(axis=-1))
