import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from rtseg_bench.cli import flags
from rtseg_bench.core.errors import InputError
from rtseg_bench.core.schemas import KNOWN_SCHEMAS, label_key
from rtseg_bench.core.spans import NOT_LABELS
from rtseg_bench.formats.compression import uncompressed_name
from rtseg_bench.formats.records import DEFAULT_ENCODING
from rtseg_bench.plugins.registry import installed

if TYPE_CHECKING:
    from rtseg_bench.corpus.job import Job
    from rtseg_bench.running.runner import Runner

_NOT_WRITTEN = (".csv", ".tsv", ".parquet", ".xlsx", ".eval")
_MAX_LINKS = 40


def command(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE...",
            help="Text, JSON(L), CSV, Parquet or Inspect files, or folders; - is standard input.",
        ),
    ] = None,
    segmenter: Annotated[
        str | None,
        Option(
            "--segmenter", "-s", metavar="NAME", help="Else the best on the board for --schema."
        ),
    ] = None,
    schema: Annotated[
        Literal["ta", "rf"] | None,
        Option("--schema", case_sensitive=False, help="The labels wanted.  [default: ta]"),
    ] = None,
    model: flags.Model = None,
    settings: flags.Settings = [],
    field: Annotated[
        str | None,
        Option("--field", metavar="PATH", help="Where the reasoning is: a column, or a.0.b."),
    ] = None,
    part: Annotated[
        Literal["reasoning", "full"], Option("--part", help="`full` keeps the final answer too.")
    ] = "reasoning",
    keep: Annotated[
        list[str],
        Option("--keep", metavar="FIELD", show_default=False, help="A column to copy. Repeats."),
    ] = [],
    input_format: Annotated[
        Literal["text", "json", "jsonl", "csv", "parquet", "eval"] | None,
        Option("--input-format", help="Where the file's name does not say."),
    ] = None,
    encoding: flags.Encoding = DEFAULT_ENCODING,
    min_tokens: Annotated[
        int | None, Option("--min-tokens", min=0, metavar="N", help="Merge shorter steps.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option("--max-tokens", min=1, metavar="N", help="Split longer steps.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        Option(
            "--tokenizer", metavar="ID_OR_FOLDER", help="Cut between its tokens, and count them."
        ),
    ] = None,
    output_format: Annotated[
        Literal["jsonl", "steps", "colour", "html", "label-studio"] | None,
        Option("--format", help="Else jsonl, or html for an --out that ends in .html."),
    ] = None,
    with_text: Annotated[
        bool, Option("--with-text", help="Give each step's text, to read or to correct.")
    ] = False,
    with_probability: Annotated[
        bool, Option("--with-probability", help="Give each label's probability, or null.")
    ] = False,
    with_labels: Annotated[
        bool, Option("--with-labels", help="With --format steps, give labels and offsets too.")
    ] = False,
    own_labels: Annotated[
        str | None,
        Option("--labels", metavar="A,B,...", help="Your own labels, for --format label-studio."),
    ] = None,
    summary: Annotated[
        bool, Option("--summary", help="Also print each label's share, and what follows it.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the summary as JSON.")] = False,
    limit: flags.Limit = None,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="Else standard output.")
    ] = None,
    overwrite: flags.Overwrite = False,
    resume: flags.Resume = False,
    no_cache: flags.NoCache = False,
    ray: flags.Ray = None,
    workers: flags.Workers = None,
) -> None:
    """Segment your own traces."""
    import json

    from rtseg_bench.cli.output import progress, say, show
    from rtseg_bench.corpus.job import Job
    from rtseg_bench.corpus.output_formats import OutputFormat, OutputOptions
    from rtseg_bench.corpus.reader import Corpus, ReadOptions
    from rtseg_bench.corpus.sources import (
        STANDARD_STREAM,
        InputFormat,
        both_input_and_output,
        find_inputs,
    )
    from rtseg_bench.corpus.steps.limits import StepLimits
    from rtseg_bench.corpus.writing import Writer, config_path

    if not files and sys.stdin.isatty():
        raise InputError("name the files to segment, or pipe a trace in")
    if out and (out == STANDARD_STREAM or _descriptor(out) == "1"):
        out = None
    file = out if out and _is_file_path(out) else None
    written_as = OutputFormat(output_format or _format_by_name(out))
    if (with_text or with_probability) and written_as != OutputFormat.JSONL:
        raise InputError("--with-text and --with-probability add to --format jsonl")
    if with_labels and written_as != OutputFormat.STEPS:
        raise InputError("--with-labels adds to --format steps; the other formats have them")
    if own_labels is not None and written_as != OutputFormat.LABEL_STUDIO:
        raise InputError("--labels is for --format label-studio; `train` teaches a segmenter yours")
    options = OutputOptions(
        written_as, with_text, with_probability, with_labels, _parse_labels(own_labels)
    )
    if resume and (file is None or written_as.is_written_whole):
        raise InputError(
            "--resume continues the --out FILE of an earlier run, but not a page or tasks"
        )
    if resume and summary and written_as != OutputFormat.JSONL:
        raise InputError("--summary can be resumed only with --format jsonl")
    read_options = ReadOptions(
        field,
        part == "full",
        tuple(keep),
        InputFormat(input_format) if input_format else None,
        encoding,
    )
    inputs = find_inputs(files or [STANDARD_STREAM], out)
    if inputs.out_in_folder and (not file or written_as.is_written_whole):
        raise both_input_and_output(out)
    corpus = Corpus(inputs.files, read_options)
    sizing = (min_tokens, max_tokens, tokenizer)
    limits = None if sizing == (None, None, None) else StepLimits(*sizing)
    name = segmenter or _named_by_weights(settings) or installed().recommended(schema or "ta").name
    labels = None
    if summary:  # It needs numpy, which is slow to import.
        from rtseg_bench.corpus.analysis.summary import LabelSummary

        labels = LabelSummary()
    runners = flags.make_runners([name], settings, model, no_cache)
    stdout = sys.stdout.buffer  # Under Ray, sys.stdout leads to standard error.
    with flags.on_workers(runners, ray, workers) as [runner]:
        _check_schema(runner, schema)
        job = Job(corpus, runner, limits, limit)
        if file:
            with flags.resume_hint(), progress() as update:
                writer = Writer(job, options, labels, lambda done: update("Traces", done, limit))
                writer.to_file(file, inputs, resume=resume, overwrite=overwrite)
        else:
            writer = Writer(job, options, labels, lambda _: None)
            writer.to_stream(out, stdout)
    if file and job.position.traces:
        say(f"{job.position.traces:,} traces, cut by {runner.name}, are in {file}")
    for event, count in (+job.counts).items():
        say(f"{runner.name}: {count:,} {event.replace('_', ' ')}")
    if writer.config and job.position.traces:
        say(f"The labelling config is {f'in {config_path(file)}' if file else 'this:'}")
        print("" if file else writer.config, end="", file=sys.stderr)
    if labels and labels.traces:
        text = json.dumps(labels.as_json(), indent=2) if as_json else labels.tables()
        if out:
            show(text)
        else:
            print(text, file=sys.stderr)
    _exit_on_faults(job)


def _parse_labels(listed: str | None) -> tuple[str, ...]:
    """In the order given, each once."""
    names = [name.strip() for name in (listed or "").split(",")]
    labels = {label_key(name): name for name in names if label_key(name) not in NOT_LABELS}
    if listed is not None and not labels:
        raise InputError("--labels takes names with commas between them, such as Plan,Work,Check")
    return tuple(labels.values())


def _descriptor(path: Path) -> str | None:
    """The number of the open file that /dev/stdout, /dev/fd/3 or a link to one of them names."""
    for _ in range(_MAX_LINKS):
        if path.parent.resolve() == Path("/dev/fd").resolve():
            return path.name
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _is_file_path(path: Path) -> bool:
    """False for a device or a pipe, and for /dev/fd/3 even where that leads to a file."""
    special = path.exists() and not (path.is_file() or path.is_dir())
    return not special and _descriptor(path) is None


def _named_by_weights(settings: Sequence[str]) -> str | None:
    from rtseg_bench.plugins.settings import split_setting
    from rtseg_bench.running.weights import Manifest

    folder = dict(map(split_setting, settings)).get("weights")
    return Manifest.read(Path(folder).expanduser()).segmenter if folder else None


def _format_by_name(out: Path | None) -> str:
    suffix = uncompressed_name(out).suffix.lower() if out else ""
    if suffix in _NOT_WRITTEN:
        raise InputError(f"the output is JSON Lines, not {suffix}; give --out a .jsonl file")
    return "html" if suffix in (".html", ".htm") else "jsonl"


def _check_schema(runner: "Runner", wanted: str | None) -> None:
    if wanted and not (runner.schema and KNOWN_SCHEMAS[wanted].fits(runner.schema.labels)):
        raise InputError(f"{runner.name} gives no {wanted} labels; drop --schema or --segmenter")


def _exit_on_faults(job: "Job") -> None:
    from rtseg_bench.cli.output import say

    corpus, (traces, failed, _) = job.corpus, job.position
    faults = {"Bad files": corpus.bad_files, "Bad records": corpus.bad_records, "Failed": failed}
    if any(faults.values()):
        counts = {"Segmented": traces - failed} | faults
        say(" ".join(f"{kind}: {count:,}." for kind, count in counts.items() if count))
        raise Exit(2 if corpus.bad_files or not traces else 1)
