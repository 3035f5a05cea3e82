"""RT-SEG's Label Studio HyperText export: `human-ta`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rtseg_bench import GoldTrace, Segment
from rtseg_benchmarks.reasoning_flow import human_rf
from rtseg_benchmarks.sources import Source

EXPORT = "annotated_data.json"
_BOX_NUMBER = re.compile(r"\d+")


def human_ta() -> Iterator[GoldTrace]:
    export = Source.pinned("rt-seg").read(EXPORT.__eq__)[EXPORT]
    tasks = {task["data"]["origin_id"]: task for task in export}
    for gold in human_rf():
        task = tasks[gold.trace.id]
        annotations = {
            str(annotation["completed_by"]): [
                span_segment(region["value"], gold.trace.text, task["data"]["offsets"])
                for region in annotation["result"]
            ]
            for annotation in task["annotations"]
        }
        yield replace(gold, annotations=dict(sorted(annotations.items())))


def span_segment(span: dict[str, Any], text: str, boxes: list[list[int]]) -> Segment:
    start, end = (
        _offset(text, boxes[int(_BOX_NUMBER.findall(span[side])[0]) - 1], span[f"{side}Offset"])
        for side in ("start", "end")
    )
    return Segment(start, end, span["hypertextlabels"][0])


def _offset(text: str, box: list[int], shown_offset: int) -> int:
    """The annotators saw each `"` as `\\"`, and their offsets count the backslash."""
    start, end = box
    shown = text[start:end].replace('"', '\0"')[:shown_offset]
    return start + len(shown) - shown.count("\0")
