"""Running a job into a file, a stream or a page."""

import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.files import write_atomically
from rtseg_bench.core.schemas import Schema
from rtseg_bench.core.traces import Segment
from rtseg_bench.corpus.job import Job
from rtseg_bench.corpus.output_file import Piece, check_free, open_output
from rtseg_bench.corpus.output_formats import OutputFormat, Segmented, steps_line, trace_line
from rtseg_bench.corpus.sources import Inputs
from rtseg_bench.corpus.summary import LabelSummary
from rtseg_bench.formats.compression import compression_of
from rtseg_bench.formats.records import open_binary, parse_json
from rtseg_bench.report.colours import terminal_text

MAX_PAGE_CHARACTERS = 50_000_000


class Writer:
    def __init__(
        self,
        job: Job,
        output_format: OutputFormat,
        summary: LabelSummary | None,
        progress: Callable[[int], None],
    ) -> None:
        self.job, self.format, self.summary, self.progress = job, output_format, summary, progress

    def to_stream(self, device: Path | None, stdout: BinaryIO) -> None:
        """To standard output, or to something else that is no file, such as a named pipe."""
        with device.open("ab") if device else nullcontext(stdout) as stream:
            if self.format == OutputFormat.HTML:
                stream.write(self._page())
                return
            colour = "FORCE_COLOR" in os.environ or stream.isatty()
            colour = colour and not os.environ.get("NO_COLOR")
            for batch in self._batches():
                stream.write(b"".join(self._piece(done, colour).data for done in batch))
                stream.flush()

    def to_file(self, path: Path, inputs: Inputs, *, resume: bool, overwrite: bool) -> None:
        if self.format == OutputFormat.HTML:
            check_free(path, overwrite=overwrite)
            if page := self._page():
                write_atomically(path, compression_of(path).compress(page), replace=overwrite)
            return
        check_free(path, overwrite=overwrite or resume or inputs.out_in_folder)
        job = self.job
        identity = job.identity(self.format)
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
            text = steps_line(done)
        elif self.format == OutputFormat.COLOUR:
            text = terminal_text(done.item.trace, done.prediction.segments, colour=colour)
        else:
            text = trace_line(done, self._schema)
        # Lone surrogates become \ud83d, which is also how JSON spells them.
        return Piece(text.encode(errors="backslashreplace"), done.prediction.error is not None)

    @cached_property
    def _schema(self) -> Schema | None:
        return self.job.runner.schema

    def _page(self) -> bytes:
        from rtseg_bench.report.viewer import viewer_page

        shown, size = [], 0
        for batch in self._batches():
            shown += [(i.trace, each.segments) for i, each in batch if each.error is None]
            size += sum(len(item.trace.text) for item, _ in batch)
            if size > MAX_PAGE_CHARACTERS:
                raise InputError(
                    f"a page holds {MAX_PAGE_CHARACTERS:,} characters at most;"
                    f" pass a --limit below {len(shown) - len(batch)}"
                )
        if not shown:
            return b""
        return viewer_page(shown, self.job.runner.name).encode(errors="backslashreplace")


def _summarise_written(path: Path, traces: int, summary: LabelSummary) -> None:
    with open_binary(path) as file:
        for record in map(parse_json, islice(file, traces)):
            if "segments" in record:
                summary.add(record["text"], [Segment(**each) for each in record["segments"]])
