"""Label schemas, and how labels are matched to them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, Self

from pydantic import Field

from rtseg_bench.core.errors import InputError

CUSTOM = "custom"
NO_LABEL = "UNK"


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """Labels match without regard to case, spaces, hyphens, underscores or Unicode form."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", label)).casefold()


@dataclass(frozen=True)
class Schema:
    """A named set of labels."""

    name: str
    labels: tuple[str, ...]
    definitions: Annotated[Mapping[str, str], Field(exclude=True)] = field(
        default_factory=dict, compare=False, repr=False
    )
    """What each label means. Results and weights store only the labels."""

    @classmethod
    def from_definitions(cls, name: str, definitions: Mapping[str, str]) -> Self:
        return cls(name, tuple(definitions), dict(definitions))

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


RF = Schema.from_definitions(
    "rf",
    {
        "Context": "The question itself. It never occurs inside a trace.",
        "Planning": "Says what will be done next, or poses the next question.",
        "Fact": "Brings in general knowledge that the problem did not give.",
        "Reasoning": "Derives something: a calculation, an inference or a comparison.",
        "Restatement": "Repeats the question or an earlier step, and adds nothing.",
        "Assumption": "Supposes something for the sake of argument, or opens a case.",
        "Example": "Gives a concrete instance of a general point.",
        "Reflection": "Judges earlier steps, or voices doubt or confidence.",
        "Conclusion": "States an answer to the question, tentative or final.",
    },
)
TA = Schema.from_definitions(
    "ta",
    {
        "Problem Setup": "Reads or rephrases the problem.",
        "Plan Generation": "States or chooses a plan or the next action.",
        "Fact Retrieval": "Recalls facts, formulas or details of the problem.",
        "Active Computation": "Does the work: calculates, infers or argues.",
        "Uncertainty Management": "Voices doubt, reconsiders or backtracks.",
        "Result Consolidation": "Gathers or summarises the results so far.",
        "Self Checking": "Verifies earlier steps.",
        "Final Answer Emission": "States the final answer.",
    },
)
GENERIC = Schema.from_definitions(
    "generic",
    {key: text for key, text in RF.definitions.items() if key not in ("Reasoning", "Assumption")},
)
EPISODES = Schema.from_definitions(
    "episodes",
    {
        "Read": "Restates what the problem gives and asks.",
        "Analyze": "Recalls and relates facts, and draws inferences from them.",
        "Plan": "Announces the next step.",
        "Implement": "Carries a planned step out.",
        "Explore": "Tries a guess or another approach.",
        "Verify": "Checks a result or a method.",
        "Monitor": "Remarks briefly on how the work is going.",
    },
)
KNOWN_SCHEMAS = {schema.name: schema for schema in (RF, TA, GENERIC, EPISODES)}


def schema_for(labels: Iterable[str]) -> Schema | None:
    """The first built-in schema that fits, else one made of the labels; None without labels."""
    own = schema_of_own_labels(labels)
    return own and next((each for each in KNOWN_SCHEMAS.values() if each.fits(own.labels)), own)


def schema_of_own_labels(labels: Iterable[str], name: str = CUSTOM) -> Schema | None:
    """Each label is spelt as it first occurs."""
    distinct: dict[str, str] = {}
    for label in labels:
        distinct.setdefault(label_key(label), label)
    return Schema(name, tuple(sorted(distinct.values()))) if distinct else None
