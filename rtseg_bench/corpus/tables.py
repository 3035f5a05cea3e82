"""Records from CSV and Parquet."""

import csv
import re
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from rtseg_bench.core.errors import InputError
from rtseg_bench.corpus.fields import ID_FIELDS, QUESTION_FIELDS, field_key, may_hold_a_trace
from rtseg_bench.formats.records import Rows
from rtseg_bench.formats.text_stream import MAX_RECORD_CHARACTERS, TextStream

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 20
_PARQUET_BATCH_ROWS = 64


def csv_rows(file: TextStream, field: str | None) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = iter(file)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    if not "".join(head).strip():
        return
    above, delimiter, header = _find_header(head, field)
    rows = csv.reader(
        chain(head[above + 1 :], lines),
        delimiter=delimiter,
        skipinitialspace=f"{delimiter} " in head[above],
        strict=True,
    )
    while True:
        place = f"line {above + rows.line_num + 2}"
        try:
            cells = next(rows, None)
            if cells is None:
                return
            if file.checked("".join(cells)).strip() and not _repeats(header, cells):
                yield place, _record(header, cells, delimiter)
        except csv.Error as error:
            # What follows a broken quote cannot be told from the inside of a trace.
            raise InputError(f"{place}: not valid CSV, check its quotes: {error}") from None
        except InputError as error:
            yield place, error


def parquet_rows(path: Path) -> Rows:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            batches = file.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False)
            for number, row in enumerate(chain.from_iterable(b.to_pylist() for b in batches), 1):
                yield f"row {number}", row
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot read it as Parquet: {error}") from None


def _find_header(head: Sequence[str], field: str | None) -> tuple[int, str, list[str]]:
    """The line and delimiter that give the most known column names; a title may stand above."""

    def is_wanted(name: str) -> bool:
        if field:
            return field_key(name) in (field_key(field), field_key(field.partition(".")[0]))
        # A sentence in a title or a trace may speak of reasoning too.
        is_name = len(name.split()) <= 3 and not any(sign in name for sign in _DELIMITERS + ".?")
        return is_name and may_hold_a_trace(name)

    def is_known(name: str) -> bool:
        return is_wanted(name) or field_key(name) in (*ID_FIELDS, *QUESTION_FIELDS)

    def likeness(choice: tuple[int, str, list[str]]) -> tuple[int, bool]:
        """A title above the header is one phrase, where a lone column's name is one word."""
        names = [name for name in choice[2] if name]
        return sum(map(is_known, names)), len(names) > 1 or " " not in names[0]

    choices = [
        (
            number,
            delimiter,
            _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])),
        )
        for number, line in enumerate(head)
        for delimiter in _DELIMITERS
    ]
    headers = [each for each in choices if any(map(is_wanted, each[2]))]
    if not headers:
        first = next((line.strip() for line in head if line.strip()), "")
        column = repr(field) if field else "such as 'text' or 'reasoning'; name it with --field"
        raise InputError(f"no header row has a column {column} (the file starts {first[:200]!r})")
    best = max(headers, key=likeness)
    for name in best[2]:
        if is_known(name) and best[2].count(name) > 1:
            raise InputError(f"line {best[0] + 1}: two columns are called {name!r}")
    return best


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _repeats(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Files that were joined end to end have their header again, after any stray sign."""
    return len(cells) == len(header) and all(
        len(cell) < len(name) + 8 and re.sub(r"\W", "", cell) == re.sub(r"\W", "", name)
        for name, cell in zip(header, cells, strict=True)
    )


def _record(header: Sequence[str], cells: Sequence[str], delimiter: str) -> dict[str, str]:
    if any(header[len(cells) :]) or any(map(str.strip, cells[len(header) :])):
        raise InputError(
            f"the row has {len(cells)} cells and the header {len(header)};"
            f" a cell that holds {delimiter!r} or a line end needs quotes"
        )
    return {name: cell for name, cell in zip(header, cells, strict=False) if name}
