"""A batch of token ids as a trainer holds it, and its steps in the same layout."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

import numpy as np

from rtseg_bench import InputError, TokenSegment
from rtseg_segmenters.segmentation import Segmentation, Segmentations

Result = TypeVar("Result")


class PaddedIds:
    def __init__(self, ids: Any, mask: Any) -> None:
        self._tensor = ids if hasattr(ids, "new_tensor") else None
        self._rows = _rows_of(ids, "ids")
        self._columns: list[np.ndarray] | None = None
        if mask is not None:
            masks = _rows_of(mask, "attention_mask")
            if [*map(len, masks)] != [*map(len, self._rows)]:
                raise InputError("the attention_mask must have the shape of the ids")
            self._columns = [np.flatnonzero(row) for row in masks]

    def map(self, function: Callable[[Any], Result]) -> list[Result]:
        """Over the rows, without their masked tokens."""
        results = []
        for number, row in enumerate(self._rows):
            kept = np.asarray(row)[self._columns[number]] if self._columns else row
            try:
                results.append(function(kept))
            except InputError as error:
                raise InputError(f"row {number}: {error}") from None
        return results

    def placed(self, segmentations: Iterable[Segmentation]) -> Segmentations:
        """Moves the token spans from the kept tokens to the rows' columns."""
        results = Segmentations(segmentations)
        index = np.full((len(self._rows), max(map(len, self._rows), default=0)), -1, np.int64)
        for number, result in enumerate(results):
            steps = cast(list[TokenSegment], result.segments)
            sizes = [step.token_span[1] - step.token_span[0] for step in steps]
            columns = self._columns[number] if self._columns else slice(sum(sizes))
            index[number, columns] = np.arange(len(steps)).repeat(sizes)
            if isinstance(columns, np.ndarray):
                column = columns.data
                for step in steps:
                    start, end = step.token_span
                    step.token_span = column[start], column[end - 1] + 1
        results.step_index = (
            index if self._tensor is None else self._tensor.long().new_tensor(index)
        )
        return results


def _rows_of(batch: Any, name: str) -> list[Any]:
    batch = _on_cpu(batch)
    listed = isinstance(batch, Iterable) and not isinstance(batch, str | Mapping)
    rows = [_on_cpu(row) for row in batch] if listed else [None]
    if not all(hasattr(row, "__len__") for row in rows):
        raise InputError(f"`{name}` must be a list of lists, or a 2-D array or tensor")
    return rows


def _on_cpu(values: Any) -> Any:
    return values.cpu().numpy() if hasattr(values, "cpu") else values
