"""Registers `lexical-rf`, `lexical-ta`, `probe-rf` and `probe-ta`. Imports no numpy."""

from pathlib import Path

from rtseg_bench import RF, TA, SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions

_FAMILIES = {
    "lexical": (LexicalOptions, "words and layout"),
    "probe": (ProbeOptions, "words, layout and a language model's hidden states"),
}


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            f"{family}-{schema.name}",
            f"{__package__}.segmenters:{family.title()}",
            options,
            schema,
            description=f"Learned cuts and {schema.name.upper()} labels, from {evidence}",
            tuned_on=(),
            developed_on=("human-rf", "human-ta", *BASE_UNITS),
            recommended=family == "probe",
            trainer=f"{__package__}.training:train_{family}",
            weights=Path(__file__).with_name("shipped") / f"{family}-{schema.name}",
        )
        for family, (options, evidence) in _FAMILIES.items()
        for schema in (RF, TA)
    ]
