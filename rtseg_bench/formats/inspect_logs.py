"""The samples in the logs of Inspect, the evaluation framework."""

import copy
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError
from rtseg_bench.formats.compression import ZSTD
from rtseg_bench.formats.records import Record, Rows, as_record, parse_json

_ZIP_ZSTD = 93
_SAMPLE = re.compile(r"samples/(?P<id>.*)_epoch_(?P<epoch>\d+)\.json", re.S)


def is_inspect_log(record: Record) -> bool:
    return isinstance(record.get("eval"), dict) and "task" in record["eval"] and "plan" in record


def is_inspect_sample(record: Record) -> bool:
    return "epoch" in record and "target" in record and isinstance(record.get("messages"), list)


def json_log_rows(log: Record) -> Rows:
    samples = [as_record(sample) for sample in log.get("samples") or ()]
    repeated = any(sample.get("epoch", 1) != 1 for sample in samples)
    for number, sample in enumerate(samples, 1):
        yield f"sample {number}", _identified(sample, repeated)


def eval_log_rows(path: Path) -> Rows:
    """A zip with a file for each sample. They are given in the order of the JSON log."""
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was tried again is there twice, and the later one counts.
            names = [found for name in archive.NameToInfo if (found := _SAMPLE.fullmatch(name))]
            names.sort(key=_order)
            repeated = any(name["epoch"] != "1" for name in names)
            for number, name in enumerate(names, 1):
                sample: Any
                try:
                    data = _member(archive, archive.getinfo(name[0]))
                    sample = _identified(as_record(parse_json(data)), repeated)
                except InputError as error:
                    sample = error
                yield f"sample {number}", sample
    except (zipfile.BadZipFile, NotImplementedError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read it as an Inspect log: {error}") from None


def _order(name: re.Match[str]) -> tuple[int, str]:
    return int(name["epoch"]), name["id"].zfill(20) if name["id"].isdigit() else name["id"]


def _identified(sample: Record, repeated: bool) -> Record:
    return (
        sample | {"id": f"{sample.get('id')}_epoch_{sample.get('epoch')}"} if repeated else sample
    )


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type != _ZIP_ZSTD:
        return archive.read(member)
    # Before Python 3.14, zipfile can only hand over the compressed bytes.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    data = ZSTD.decompress(archive.read(stored))
    if zlib.crc32(data) != member.CRC:
        raise InputError(f"{member.filename} is damaged")
    return data
