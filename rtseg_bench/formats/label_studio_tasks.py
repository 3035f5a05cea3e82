"""Traces as Label Studio tasks, with their segments as suggestions, and the labelling config."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any
from xml.etree import ElementTree

from rtseg_bench.core.schemas import NO_LABEL, Schema
from rtseg_bench.core.traces import Prediction, Trace
from rtseg_bench.formats.records import Record
from rtseg_bench.plugins.registry import installed

_TEXT, _CONTROL = "text", "label"


def task(
    trace: Trace, meta: Mapping[str, Any], prediction: Prediction, schema: Schema, segmenter: str
) -> Record:
    """A step whose label the schema lacks gets UNK, which reads back as no label."""
    data = {**meta, "id": trace.id, "question": trace.question or "", _TEXT: trace.text}
    regions: list[Record] = []
    for start, end, label, _ in prediction.segments:
        step = trace.text[start:end]
        if quoted := step.strip():
            first = end - len(step.lstrip())
            name = schema.spell(label) if label and schema.fits([label]) else NO_LABEL
            value = {"start": first, "end": first + len(quoted), "text": quoted, "labels": [name]}
            region = {"id": f"step{len(regions) + 1}", "from_name": _CONTROL, "to_name": _TEXT}
            known = name != NO_LABEL and (start, end) in prediction.probabilities
            score = {"score": round(prediction.probabilities[start, end], 4)} if known else {}
            regions.append(region | {"type": "labels", "value": value} | score)
    suggestion: Record = {"model_version": segmenter, "result": regions}
    if scores := [region["score"] for region in regions if "score" in region]:
        suggestion["score"] = round(fmean(scores), 4)
    return {"data": data, "predictions": [suggestion] if regions else []}


def labelling_config(schema: Schema, colour: Callable[[str], str]) -> str:
    """The labels stay in view while a long trace scrolls."""
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Header", value="$question", size="5")
    bar = ElementTree.SubElement(
        view, "View", style="position: sticky; top: 0; z-index: 1; background: Canvas"
    )
    control = ElementTree.SubElement(bar, "Labels", name=_CONTROL, toName=_TEXT)
    # Trained weights keep a schema's name and labels, but not its definitions.
    definitions = (
        schema.definitions or (installed().schema_named(schema.name) or schema).definitions
    )
    for label in (*schema.labels, NO_LABEL):
        hint = {"hint": definitions[label]} if label in definitions else {}
        ElementTree.SubElement(control, "Label", hint, value=label, background=colour(label))
    ElementTree.SubElement(view, "Text", name=_TEXT, value=f"${_TEXT}")
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode") + "\n"
