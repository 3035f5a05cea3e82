"""JSON files that are one object with all the records inside."""

from typing import Any

from rtseg_bench.corpus.fields import QUESTION_FIELDS, by_key, id_in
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
    records = _from_pandas(document) or _wrapped(document, field)
    return ((f"record {n}", each) for n, each in enumerate(records, 1)) if records else None


def _from_pandas(document: Record) -> list[Any]:
    """The rows that `to_json` wrote by column (its default), by index, or split."""
    names, rows = document.get("columns"), document.get("data")
    if _all(names, str | int) and _all(rows, list):
        return [
            dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]
        ]
    values = list(document.values())
    if not _all(values, dict) or any(each.keys() != values[0].keys() for each in values):
        return []
    if all(map(str.isdigit, document)):
        return values
    if all(map(str.isdigit, values[0])):
        return [{name: column[row] for name, column in document.items()} for row in values[0]]
    return []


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
