"""A folder of trained weights, and running it so that no trace meets weights that know it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Segment, Trace
from rtseg_bench.datasets.folds import Folds
from rtseg_bench.formats.records import open_binary
from rtseg_bench.plugins.segmenter import Segmenter

MANIFEST = "manifest.json"


class Manifest(BaseModel, defer_build=True):
    format_version: Literal[1] = 1
    segmenter: str
    options: dict[str, Any]
    """Those changed for training; they apply again when the weights are used."""
    label_schema: Schema | None
    benchmarks: list[str]
    folds: Folds

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} has no {MANIFEST}; give the folder that `train` wrote")
        with open_binary(path) as file, error_context(str(path)):
            return cls.model_validate_json(file.read())


def part_name(fold: int | None) -> str:
    """The subfolder with the weights that never saw `fold`, or those that saw everything."""
    return "full" if fold is None else f"without-fold-{fold}"


class CrossFitted(Segmenter):
    """Sends each trace to weights that have seen neither its text nor its question.

    Every command goes through this, so no in-sample prediction exists to be scored later.
    """

    def __init__(self, folder: Path, manifest: Manifest, load: Callable[[Path], Segmenter]) -> None:
        self.folds = manifest.folds
        self._part = cache(lambda fold: load(folder / part_name(fold)))
        full = self._part(None)
        self.schema = manifest.label_schema
        self.model = full.model
        self.batch_characters = full.batch_characters

    def segment(self, traces: Sequence[Trace]) -> list[Sequence[Segment]]:
        groups = defaultdict(list)
        for index, trace in enumerate(traces):
            groups[self.folds.of(trace)].append(index)
        answers: dict[int, Sequence[Segment]] = {}
        for fold, indices in groups.items():
            segmented = self._part(fold).segment([traces[index] for index in indices])
            answers.update(zip(indices, segmented, strict=True))
        return [answers[index] for index in range(len(traces))]
