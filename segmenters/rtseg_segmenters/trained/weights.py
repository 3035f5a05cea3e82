"""One fitted segmenter, and its files."""

from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rtseg_bench import Arrays, InputError

_DESCRIPTION = "model.json"
_ARRAYS = ("cutter.safetensors", "labeller.safetensors")


class Description(BaseModel):
    format_version: Literal[1, 2] = 2
    """Rises with any change to the features that would make old weights mean something else."""
    labels: tuple[str, ...]
    label_costs: tuple[float, ...] = ()
    """Taken from each label's probability before the likeliest is chosen."""
    margin: float
    model_name: str | None = None
    reader: dict[str, Any] = {}
    """For a probe, the settings that its states were read with."""


class Weights(NamedTuple):
    description: Description
    cutter: Arrays
    labeller: Arrays
    """Empty without labels."""

    def write(self, folder: Path) -> None:
        description = self.description.model_dump_json(indent=1, exclude_none=True)
        (folder / _DESCRIPTION).write_text(description + "\n", encoding="utf-8")
        for name, arrays in zip(_ARRAYS, (self.cutter, self.labeller), strict=True):
            (folder / name).write_bytes(save(arrays))

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            description = Description.model_validate_json((folder / _DESCRIPTION).read_bytes())
            parts = [load((folder / name).read_bytes()) for name in _ARRAYS]
        except (OSError, SafetensorError, ValidationError) as error:
            raise InputError(
                f"the weights in {folder} are damaged or from another version; run"
                f" `rtseg-bench train` again ({' '.join(str(error).splitlines()[:3])})"
            ) from error
        return cls(description, *map(_widened, parts))


def _widened(arrays: Arrays) -> Arrays:
    return {
        name: array.astype(np.float32) if array.dtype == np.float16 else array
        for name, array in arrays.items()
    }
