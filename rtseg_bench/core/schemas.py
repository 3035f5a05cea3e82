"""Label schemas, and how labels are matched to them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rtseg_bench.core.errors import InputError, unknown_name

CUSTOM = "custom"
NO_LABEL = "UNK"


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Labels match without regard to case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]", "", label).casefold()


@dataclass(frozen=True)
class Schema:
    """A named set of labels."""

    name: str
    labels: tuple[str, ...]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {label_key(label): label for label in self.labels}

    def fits(self, labels: Iterable[str]) -> bool:
        return all(label_key(label) in self._spellings for label in labels)

    def spell(self, label: str) -> str:
        """The schema's own spelling of `label`."""
        try:
            return self._spellings[label_key(label)]
        except KeyError:
            raise InputError(
                f"label {label!r} is not in the {self.name} schema ({', '.join(self.labels)})"
            ) from None


RF = Schema(
    "rf",
    (
        "Context",
        "Planning",
        "Fact",
        "Reasoning",
        "Restatement",
        "Assumption",
        "Example",
        "Reflection",
        "Conclusion",
    ),
)
TA = Schema(
    "ta",
    (
        "Problem Setup",
        "Plan Generation",
        "Fact Retrieval",
        "Active Computation",
        "Uncertainty Management",
        "Result Consolidation",
        "Self Checking",
        "Final Answer Emission",
    ),
)
GENERIC = Schema(
    "generic", tuple(label for label in RF.labels if label not in ("Reasoning", "Assumption"))
)
KNOWN_SCHEMAS = {schema.name: schema for schema in (RF, TA, GENERIC)}


def schema_named(name: str) -> Schema:
    try:
        return KNOWN_SCHEMAS[label_key(name)]
    except KeyError:
        raise unknown_name("schema", name, KNOWN_SCHEMAS) from None


def schema_for(labels: Iterable[str]) -> Schema | None:
    """The first known schema that fits, else one made of the labels; None without labels."""
    distinct: dict[str, str] = {}
    for label in labels:
        distinct.setdefault(label_key(label), label)
    if not distinct:
        return None
    for schema in KNOWN_SCHEMAS.values():
        if schema.fits(distinct.values()):
            return schema
    return Schema(CUSTOM, tuple(sorted(distinct.values())))
