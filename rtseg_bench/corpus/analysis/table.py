"""A row of counts for each trace: all that is kept of a corpus."""

import json
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rtseg_bench.core.errors import InputError, error_context, unknown_name
from rtseg_bench.core.hashing import question_hash, text_hash
from rtseg_bench.core.schemas import Schema
from rtseg_bench.corpus.analysis.counts import PARTS, LabelCounter, widened
from rtseg_bench.corpus.analysis.reading import SegmentedTrace

MAX_GROUPS = 24
MAX_LABELS = 40
NO_VALUE = "(none)"
WHOLE = "(all)"
"""The field and the group of a corpus that is not divided."""
_FIELDS_REMEMBERED = 1000


class Table:
    def __init__(self, by: Sequence[str], question_field: str | None = None) -> None:
        self.by, self._question_field = list(dict.fromkeys(by)), question_field
        self.ids: list[str] = []
        self.questions = array("Q")
        self.members: dict[str, dict[str, list[int]]] = {field: {} for field in self.by or [WHOLE]}
        """The rows in each group of each field."""
        self.profiles: dict[tuple[str, str], np.ndarray] = {}
        """Summed over each group's traces."""
        self.failed: Counter[tuple[str, str]] = Counter()
        self.without_question = 0
        self.segmenters: set[str | None] = set()
        self.schema: Schema | None = None
        self._counter = LabelCounter()
        self._rows = np.zeros((0, 0, 0), np.float32)
        self._fields: set[str] = set()
        self._seen: set[int] = set()

    def read(self, traces: Iterable[SegmentedTrace]) -> None:
        for trace in traces:
            with error_context(trace.place):
                self._add(trace)
        if not self.ids:
            raise InputError("no trace has segments")
        for field in filter(None, [*self.by, self._question_field]):
            if field not in self._fields:
                error = unknown_name("field", field, self._fields)
                raise InputError(f"{error} (`segment --keep FIELD` copies a field into `meta`)")

    @property
    def labels(self) -> list[str]:
        return self._counter.labels

    @property
    def rows(self) -> np.ndarray:
        """By trace and label: characters, steps, places, then the steps that follow, by label."""
        return self._rows[: len(self.ids)]

    def _add(self, segmented: SegmentedTrace) -> None:
        file, _, gold, own_fields, schema, segmenter = segmented
        fields = {"file": file, **own_fields}
        if len(self._fields) < _FIELDS_REMEMBERED:
            self._fields.update(fields)
        groups = [(field, _group_name(fields.get(field))) for field in self.by] or [(WHOLE, WHOLE)]
        if (key := hash((file, gold.trace.id, *groups))) in self._seen:
            raise InputError(f"the id {gold.trace.id!r} is repeated")
        self._seen.add(key)
        if not gold.annotations:
            self.failed.update(groups)
            return
        self._check_schema(schema)
        self.segmenters.add(segmenter)
        counts = [self._counter.count(gold.trace.text, own) for own in gold.annotations.values()]
        if (known := len(self.labels)) > MAX_LABELS + 1:
            raise InputError(f"there are over {MAX_LABELS} labels, such as {self.labels[-1]!r:.60}")
        row, capacity = len(self.ids), len(self._rows)
        self._rows = widened(
            self._rows, (capacity + (row + 64) * (row == capacity), known, known + 3)
        )
        profile = np.zeros((known, PARTS))
        for own in counts:
            width = len(own.steps)
            self._rows[row, :width, : width + 3] += np.column_stack(own[:4]) / len(counts)
            profile[:width] += own.profile / len(counts)
        for field, name in groups:
            self.members[field].setdefault(name, []).append(row)
            if len(self.members[field]) > MAX_GROUPS:
                raise InputError(
                    f"{field!r} has over {MAX_GROUPS} values, too many groups to compare; run"
                    " without it, and join traces.csv to your data"
                )
            so_far = self.profiles.get((field, name), np.zeros((0, PARTS)))
            self.profiles[field, name] = widened(so_far, profile.shape) + profile
        self.ids.append(gold.trace.id)
        self.questions.append(int(self._question(segmented), 16))

    def _check_schema(self, schema: Schema | None) -> None:
        if schema and not self.schema:
            self.schema = schema
            for label in schema.labels:
                self._counter.number(label)
        elif schema and self.schema and schema.name != self.schema.name:
            raise InputError(
                f"the schema is {schema.name}, but earlier traces have {self.schema.name};"
                " segment all the traces with one segmenter"
            )

    def _question(self, segmented: SegmentedTrace) -> str:
        trace = segmented.gold.trace
        if not self._question_field:
            self.without_question += not (trace.question or "").strip()
        elif (name := _group_name(segmented.fields.get(self._question_field))) != NO_VALUE:
            return text_hash(name)
        else:
            self.without_question += 1
        return question_hash(trace)


def _group_name(value: Any) -> str:
    """The same for what JSON, a table and a spreadsheet make of one value.

    >>> [_group_name(value) for value in (True, "TRUE", 1.0, " 1", None, "")]
    ['true', 'true', '1', '1', '(none)', '(none)']
    """
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return NO_VALUE
    name = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return name.lower() if name.lower() in ("true", "false") else name or NO_VALUE
