"""What a built segmenter says about itself, with all that it inherits from its members."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from rtseg_bench.core.hashing import digest, file_digest
from rtseg_bench.core.schemas import Schema
from rtseg_bench.datasets.benchmark import load_benchmarks
from rtseg_bench.plugins.code import segmenter_digest
from rtseg_bench.plugins.environment import hardware, library_versions
from rtseg_bench.plugins.options import Role, changed_options, options_with
from rtseg_bench.plugins.segmenter import ModelInfo, Segmenter
from rtseg_bench.running.setup import Setup

Item = TypeVar("Item")
Parts = Sequence[tuple[Setup, Segmenter]]
"""A segmenter, then its members at any depth."""


@dataclass(frozen=True)
class Description:
    schema: Schema | None
    """The declared schema; None if there are no labels, or they are free."""
    models: list[ModelInfo]
    hardware: str
    batch_characters: int
    options: dict[str, Any]
    changed_options: dict[str, Any]
    """Those that name the row: its own, and as MEMBER.KEY those that the user set for members."""
    runtime_options: dict[str, Any]
    tuned_on: list[str]
    tuning_is_declared: bool
    """By every part."""
    retuned: bool
    """Whether the user changed a tuning option; only they know how they chose it."""
    developed_on: list[str]
    trained: dict[tuple[str, ...], Setup]
    """The parts that have weights, by the names that lead to each."""
    claimed_settings: set[str]
    option_names: dict[tuple[str, ...], list[str]]


def describe_parts(parts: Parts, schema: Schema | None) -> Description:
    setups = [setup for setup, _ in parts]
    specs = [setup.spec for setup in setups]
    models = _distinct(segmenter.model for _, segmenter in parts if segmenter.model)
    return Description(
        schema=schema,
        models=models,
        hardware=hardware(next((m.device for m in models if m.device not in (None, "cpu")), None)),
        batch_characters=min(segmenter.batch_characters for _, segmenter in parts),
        options=options_with(setups[0].options, Role.TUNING, Role.MODEL, Role.RUNTIME),
        changed_options=_set_by_user(setups, Role.TUNING, Role.MODEL),
        runtime_options=_set_by_user(setups, Role.RUNTIME),
        tuned_on=_distinct(
            name
            for setup, built in parts
            for name in (*(setup.spec.tuned_on or ()), *built.tuned_on)
        ),
        tuning_is_declared=all(spec.tuned_on is not None for spec in specs),
        retuned=bool(_set_by_user(setups, Role.TUNING)),
        developed_on=_distinct(name for spec in specs for name in spec.developed_on),
        trained={setup.names: setup for setup in setups if setup.weights},
        claimed_settings={setting for setup in setups for setting in setup.claimed},
        option_names={setup.names: list(setup.spec.options.model_fields) for setup in setups},
    )


def fingerprint_parts(parts: Parts) -> str:
    return digest(library_versions(), [_fingerprint(*part) for part in parts])


def _fingerprint(setup: Setup, segmenter: Segmenter) -> str:
    weights = sorted(setup.weights.rglob("*")) if setup.weights else []
    return digest(
        setup.names,
        options_with(setup.options, Role.TUNING, Role.MODEL),
        repr(segmenter.model),
        segmenter_digest(setup.source, setup.spec),
        [file_digest(path) for path in weights if path.is_file()],
        [benchmark.data_hash for benchmark in load_benchmarks(segmenter.tuned_on)],
    )


def _set_by_user(setups: Sequence[Setup], *roles: Role) -> dict[str, Any]:
    """What a segmenter's own code gives its members is part of that segmenter."""
    changed = changed_options(setups[0].options, *roles)
    for member in setups[1:]:
        values = options_with(member.options, *roles)
        for key, _ in member.claimed.values():
            if key in values:
                changed[".".join([*member.names[1:], key])] = values[key]
    return changed


def _distinct(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))
