"""A folder of trained weights."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from rtseg_bench.core.errors import InputError, error_context
from rtseg_bench.core.schemas import Schema
from rtseg_bench.datasets.folds import Folds
from rtseg_bench.formats.records import open_binary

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
