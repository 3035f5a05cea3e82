"""Registers `lexical-*` and `probe-*` for `rf`, `ta` and `episodes`. Imports no numpy."""

from pathlib import Path

from rtseg_bench import EPISODES, RF, TA, LookAhead, SegmenterSpec, hookimpl
from rtseg_segmenters.development import BASE_UNITS
from rtseg_segmenters.trained.options import LexicalOptions, ProbeOptions

_FAMILIES = {
    "lexical": (LexicalOptions, "words and layout"),
    "probe": (ProbeOptions, "words, layout and a language model's hidden states"),
}
_TITLES = {"rf": "RF", "ta": "TA", "episodes": "episode"}
# Those of the base units also shaped these designs directly. human-episodes played no part.
_DEVELOPED_ON = ("starter-ta", "human-rf", "human-ta", "varied-rf", "varied-ta", *BASE_UNITS)


@hookimpl
def rtseg_segmenters() -> list[SegmenterSpec]:
    return [
        SegmenterSpec(
            f"{family}-{schema.name}",
            f"{__package__}.segmenters:{family.title()}",
            options,
            schema,
            description=f"Learned boundaries and {_TITLES[schema.name]} labels, from {evidence}",
            tuned_on=(),
            developed_on=_DEVELOPED_ON,
            streaming=LookAhead(),
            recommended=family == "probe",
            trainer=f"{__package__}.training:train_{family}",
            weights=Path(__file__).with_name("shipped") / f"{family}-{schema.name}",
        )
        for family, (options, evidence) in _FAMILIES.items()
        for schema in (RF, TA, EPISODES)
    ]
