"""Running a job into a file, a stream or a page."""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import write_atomically
from rtseg_bench.core.schemas import CUSTOM, Schema, schema_of_own_labels
from rtseg_bench.core.spans import label_counts
from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.job import Job
from rtseg_bench.corpus.output_file import Piece, check_free, open_output
from rtseg_bench.corpus.output_formats import (
    OutputFormat,
    OutputOptions,
    Segmented,
    steps_line,
    tasks_document,
    trace_line,
)
from rtseg_bench.corpus.sources import Inputs, stem
from rtseg_bench.formats.compression import compression_of
from rtseg_bench.formats.label_studio_tasks import labelling_config
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.report.colours import terminal_text
from rtseg_bench.report.palette import label_colour

if TYPE_CHECKING:
    from rtseg_bench.corpus.analysis.summary import LabelSummary

MAX_DOCUMENT_CHARACTERS = 50_000_000
_UNNAMED_STEP = "Step"


class Writer:
    def __init__(
        self,
        job: Job,
        options: OutputOptions,
        summary: "LabelSummary | None",
        progress: Callable[[int], None],
    ) -> None:
        self.job, self.options, self.summary, self.progress = job, options, summary, progress
        self.format, self.config = options.format, ""

    def to_stream(self, device: Path | None, stdout: BinaryIO) -> None:
        """To standard output, or to something else that is no file, such as a named pipe."""
        with device.open("ab") if device else nullcontext(stdout) as stream:
            if self.format.is_written_whole:
                stream.write(self._document())
                return
            colour = "FORCE_COLOR" in os.environ or stream.isatty()
            colour = colour and not os.environ.get("NO_COLOR")
            for batch in self._batches():
                stream.write(b"".join(self._piece(done, colour).data for done in batch))
                stream.flush()

    def to_file(self, path: Path, inputs: Inputs, *, resume: bool, overwrite: bool) -> None:
        if self.format.is_written_whole:
            check_free(path, overwrite=overwrite)
            if self.format == OutputFormat.LABEL_STUDIO:
                check_free(config_path(path), overwrite=overwrite)
            if document := self._document():
                write_atomically(path, compression_of(path).compress(document), replace=overwrite)
                if self.config:
                    write_atomically(config_path(path), self.config, replace=overwrite)
            return
        check_free(path, overwrite=overwrite or resume or inputs.out_in_folder)
        job = self.job
        identity = job.identity(self.options)
        with open_output(path, identity, inputs, resume=resume, overwrite=overwrite) as output:
            output.mend(map(self._piece, job.replay(output.position, output.failed_traces())))
            job.position = output.position
            if self.summary and output.position.traces:
                _summarise_written(path, output.position.traces, self.summary)
            for batch in self._batches():
                output.write([self._piece(done) for done in batch], job.position)

    def _batches(self) -> Iterator[list[Segmented]]:
        for batch in self.job.batches():
            if self.summary:
                for item, prediction in batch:
                    if prediction.error is None:
                        self.summary.add(item.trace.text, prediction.segments)
            yield batch
            self.progress(self.job.position.traces)

    def _piece(self, done: Segmented, colour: bool = False) -> Piece:
        if self.format == OutputFormat.STEPS:
            text = steps_line(done, self.options)
        elif self.format == OutputFormat.COLOUR:
            text = terminal_text(done.item.trace, done.prediction.segments, colour=colour)
        else:
            text = trace_line(done, self._schema, self.job.title, self.options)
        # Lone surrogates become \ud83d, which is also how JSON spells them.
        return Piece(text.encode(errors="backslashreplace"), done.prediction.error is not None)

    @cached_property
    def _schema(self) -> Schema | None:
        return self.job.runner.schema

    def _document(self) -> bytes:
        """A page or a list of tasks. The tasks' labelling config goes to `config`."""
        from rtseg_bench.report.viewer import viewer_page

        done, size = [], 0
        for batch in self._batches():
            done += batch
            size += sum(len(item.trace.text) for item, _ in batch)
            if size > MAX_DOCUMENT_CHARACTERS:
                raise InputError(
                    f"--format {self.format} holds {MAX_DOCUMENT_CHARACTERS:,} characters at most;"
                    f" pass a --limit below {len(done) - len(batch)}"
                )
        if self.format == OutputFormat.HTML:
            shown = [(item.trace, each.segments) for item, each in done if each.error is None]
            text = viewer_page(shown, self.job.runner.name) if shown else ""
        else:
            used = label_counts(each.segments for _, each in done)
            own = schema_of_own_labels(used) or Schema(CUSTOM, (_UNNAMED_STEP,))
            schema = (
                Schema(CUSTOM, self.options.labels) if self.options.labels else self._schema or own
            )
            self.config = labelling_config(schema, label_colour)
            text = tasks_document(done, schema, self.job.title) if done else ""
        return text.encode(errors="backslashreplace")


def config_path(tasks: Path) -> Path:
    return tasks.with_name(f"{stem(tasks)}.config.xml")


def _summarise_written(path: Path, traces: int, summary: "LabelSummary") -> None:
    with open_binary(path) as file:
        for record in map(parse_json, islice(file, traces)):
            if "segments" in record:
                segments = [Segment(s["start"], s["end"], s["label"]) for s in record["segments"]]
                summary.add(record["text"], segments)
