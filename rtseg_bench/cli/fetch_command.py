import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtseg_bench.cli import flags
from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import write_atomically
from rtseg_bench.datasets.benchmark import load_benchmarks
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.formats.trace_format import gold_record


def command(
    benchmarks: Annotated[list[str], Argument(help="Benchmarks or suites.")] = ["all"],
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="PATH",
            help="Also write them as JSON Lines: a folder, or a .jsonl file for one benchmark.",
        ),
    ] = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
    overwrite: flags.Overwrite = False,
) -> None:
    """Download benchmarks ahead of offline use."""
    from rtseg_bench.cli.output import say

    splits = load_benchmarks(benchmarks, None, encoding)
    one_file = out is not None and out.suffix.lower() == ".jsonl"
    if one_file and len(splits) > 1:
        raise InputError(f"{len(splits)} benchmarks do not go in one file; give --out a folder")
    for split in splits:
        message = f"{split.name}: {len(split.traces)} traces"
        if out:
            path = out if one_file else out / f"{split.name}.jsonl"
            records = (gold_record(gold, split.schema) for gold in split.traces)
            lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            write_atomically(path, lines, replace=overwrite)
            message += f", written to {path}"
        say(message)
