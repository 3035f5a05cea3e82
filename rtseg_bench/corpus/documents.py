"""JSON files that are one object with all the records inside."""

from typing import Any

from rtseg_bench.corpus.fields import QUESTION_FIELDS, by_key, id_in, may_hold_a_trace
from rtseg_bench.corpus.messages import is_block, role_of
from rtseg_bench.formats.inspect_logs import is_inspect_log, json_log_rows
from rtseg_bench.formats.records import Record, Rows

_WRAPPERS = ("data", "rows", "records", "results", "samples", "items", "examples", "traces")


def rows_inside(document: Any, field: str | None) -> Rows | None:
    """None for an ordinary record."""
    if not isinstance(document, dict) or not document:
        return None
    if is_inspect_log(document):
        return json_log_rows(document)
    records = _as_table(document, field) or _wrapped(document, field)
    return ((f"record {n}", each) for n, each in enumerate(records, 1)) if records else None


def _as_table(document: Record, field: str | None) -> list[Any]:
    """The rows of a table in one of the layouts of pandas' `to_json` and `to_dict`."""
    if _all(document.get("columns"), str | int) and _all(document.get("data"), list):
        names = list(map(str, document["columns"]))
        return [dict(zip(names, row, strict=False)) for row in document["data"]]
    values = list(document.values())
    if _all(values, list) and len(set(map(len, values))) == 1:
        keys = [by_key(document).get(key) for key in ("id", *QUESTION_FIELDS)]
        rows = zip(*values, strict=True) if any(_all(key, str | int) for key in keys) else ()
        return [dict(zip(document, row, strict=True)) for row in rows]
    if not _all(values, dict) or any(map(role_of, values)):
        return []
    if all(_are_labels(document, row, field) for row in values):
        return [_labelled(label, row) for label, row in document.items()]
    aligned = all(column.keys() == values[0].keys() for column in values)
    if aligned and _are_labels(values[0], document, field):
        return [
            _labelled(label, {name: column[label] for name, column in document.items()})
            for label in values[0]
        ]
    return []


def _are_labels(labels: Record, columns: Record, field: str | None) -> bool:
    """Whether these keys name rows, and the others columns."""

    def has_traces(keys: Record) -> bool:
        return field.partition(".")[0] in keys if field else any(map(may_hold_a_trace, keys))

    numbered = bool(labels) and all(map(str.isdigit, labels))
    return numbered or (len(labels) > 1 and has_traces(columns) and not has_traces(labels))


def _labelled(label: str, row: Record) -> Record:
    return row if label.isdigit() or id_in(by_key(row)) else row | {"id": label}


def _wrapped(document: Record, field: str | None) -> list[Any]:
    fields = by_key(document)
    if id_in(fields) or any(key in fields for key in QUESTION_FIELDS):
        return []
    lists = [key for key in _WRAPPERS if _all(fields.get(key), dict)]
    if len(lists) != 1 or (field and field.partition(".")[0] in fields):
        return []
    records: list[Any] = fields[lists[0]]
    return [] if any(role_of(each) or is_block(each) for each in records) else records


def _all(items: Any, kind: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)
