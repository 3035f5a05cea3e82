"""A segmenter's spec, options and weights: all that is known without building it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.plugins.lookup import find_segmenter
from rtseg_bench.plugins.options import Options, validate_options
from rtseg_bench.plugins.segmenter import SegmenterSpec
from rtseg_bench.plugins.settings import Settings, claim
from rtseg_bench.running.weights import Manifest


@dataclass(frozen=True)
class Setup:
    """A pickle holds only the fields, so that any process can build the segmenter from it."""

    source: str | SegmenterSpec
    given: Mapping[str, Any] = field(default_factory=dict)
    """Its own options."""
    settings: Settings = field(default_factory=dict)
    """The user's, for it or for any of its members. They override `given`."""
    boundaries: str | SegmenterSpec | None = None
    """The segmenter whose spans this one only labels."""
    within: tuple[str, ...] = ()
    """For a member, the names of the segmenters around it, outermost first."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Setup, (self.source, self.given, self.settings, self.boundaries, self.within)

    @cached_property
    def spec(self) -> SegmenterSpec:
        return find_segmenter(self.source) if isinstance(self.source, str) else self.source

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.within, self.spec.name)

    @cached_property
    def claimed(self) -> dict[str, tuple[str, Any]]:
        return claim(self.spec.options, self.names, self.settings)

    @cached_property
    def values(self) -> dict[str, Any]:
        return dict(self.given) | dict(self.claimed.values())

    @cached_property
    def options(self) -> Options:
        trained_with = self.manifest.options if self.manifest else {}
        return validate_options(self.spec.name, self.spec.options, trained_with | self.values)

    @cached_property
    def weights(self) -> Path | None:
        if not self.spec.trainer:
            return None
        given = self.values.get("weights")
        if folder := Path(str(given)).expanduser() if given else self.spec.weights:
            return folder
        name = self.spec.name
        raise InputError(f"{name} ships no weights: `train` it, then --set weights=FOLDER")

    @cached_property
    def manifest(self) -> Manifest | None:
        manifest = Manifest.read(self.weights) if self.weights else None
        if manifest and manifest.segmenter != self.spec.name:
            raise InputError(
                f"{self.weights} holds weights for {manifest.segmenter}, not {self.spec.name}"
            )
        return manifest

    def member(self, source: str | SegmenterSpec, options: Mapping[str, Any]) -> "Setup":
        """It gets the settings that this segmenter has no option for."""
        return Setup(source, dict(options), self._unclaimed, within=self.names)

    def builds_the_same_as(self, other: "Setup") -> bool:
        """For two setups of one segmenter."""
        return (self.options, self._unclaimed) == (other.options, other._unclaimed)

    @property
    def _unclaimed(self) -> Settings:
        return {key: value for key, value in self.settings.items() if key not in self.claimed}
