from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from rtseg_bench.cli import flags
from rtseg_bench.core.errors import InputError
from rtseg_bench.formats.records import DEFAULT_ENCODING

_TRACES_BETWEEN_UPDATES = 500


def command(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Output of `segment`, or gold; - is standard input."),
    ],
    out: Annotated[
        Path, Option("--out", metavar="FOLDER", help="For the page, plots and CSV files.")
    ],
    by: Annotated[
        list[str],
        Option(
            "--by",
            metavar="FIELD",
            show_default=False,
            help="Compare the groups of a meta field, such as model, or of 'file'. Repeats.",
        ),
    ] = [],
    question: Annotated[
        str | None,
        Option("--question", metavar="FIELD", help="What names the question, if not its text."),
    ] = None,
    reliability: Annotated[
        str | None,
        Option(
            "--reliability",
            metavar="RESULTS",
            help="Results that score the segmenter's labels; else the published, on human gold.",
        ),
    ] = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Compare groups of segmented traces: label shares, transitions and lengths."""
    from rtseg_bench.cli.output import progress, say, show, show_json
    from rtseg_bench.corpus.analysis import files as output
    from rtseg_bench.corpus.analysis.reading import SegmentedTrace, read_segmented
    from rtseg_bench.corpus.analysis.study import Study
    from rtseg_bench.corpus.analysis.table import Table
    from rtseg_bench.corpus.analysis.text import terminal_blocks
    from rtseg_bench.corpus.sources import find_inputs

    if out.is_file():
        raise InputError(f"{out} is a file; --out takes a folder")
    if not overwrite:
        output.check_free(out)

    def traces() -> Iterator[SegmentedTrace]:
        with progress() as update:
            for done, trace in enumerate(
                read_segmented(find_inputs(files, None).files, encoding), 1
            ):
                if done % _TRACES_BETWEEN_UPDATES == 0:
                    update("Traces", done, None)
                yield trace

    table = Table(by, question)
    table.read(traces())
    study = Study.of(table, reliability)
    output.write_files(study, out)
    if as_json:
        show_json(output.as_json(study))
    else:
        show(*terminal_blocks(study))
    for warning in study.warnings():
        say(warning)
    say(f"Wrote the analysis: open {out / output.PAGE}")
    raise Exit(int(study.failed > 0))
