"""What is timed: text from `wide-rf`, which no code path was tuned on, and hostile text."""

import json
import math
from functools import cache
from pathlib import Path

from rtseg_bench import load_benchmark
from rtseg_segmenters.units import sentences

USUAL_TRACES, USUAL_LENGTH = 31, 4800  # As in `human`.
SHORT_TRACES = 2000
HOSTILE = {
    "no punctuation": "and so on ",
    "only punctuation": ".!? ",
    "unclosed $": "pay $a ",
    "unclosed \\(": "let \\( x ",
}


@cache
def _texts() -> list[str]:
    return [gold.trace.text for gold in load_benchmark("wide-rf").traces]


def workloads(share: float = 1) -> dict[str, list[str]]:
    """The four sizes of input. Slow segmenters get only a `share` of the larger three."""
    usual = [text[:USUAL_LENGTH] for text in _texts() if len(text) >= USUAL_LENGTH]
    pieces = (text[start:end] for text in _texts() for start, end in sentences(text))
    short = list(dict.fromkeys(piece for piece in pieces if 40 <= len(piece) <= 80))
    split = _spread(usual, math.ceil(USUAL_TRACES * share))
    length = round(USUAL_LENGTH * USUAL_TRACES * share / len(split))
    return {
        "one short trace": [usual[0][:200]],
        "many short traces": _spread(short, round(SHORT_TRACES * share)),
        "a usual split": [text[:length] for text in split],
        "one long trace": [long_text(round(10 * USUAL_LENGTH * share))],
    }


def long_text(length: int) -> str:
    return "\n\n".join(sorted(_texts(), key=len, reverse=True))[:length]


def _spread(items: list[str], count: int) -> list[str]:
    return items[:: len(items) // count][:count]


def write_gold(path: Path, texts: list[str]) -> Path:
    """A file that `run` takes as gold and `segment` as input."""
    records = (
        {
            "id": number,
            "text": text,
            "segments": [{"start": a, "end": b} for a, b in sentences(text)],
        }
        for number, text in enumerate(texts)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
