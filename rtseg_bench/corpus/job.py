"""A corpus on its way through a segmenter."""

import logging
import zlib
from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice, starmap

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import digest, file_digest
from rtseg_bench.core.spans import tiled
from rtseg_bench.core.traces import Prediction, Trace
from rtseg_bench.corpus.output_file import Position
from rtseg_bench.corpus.output_formats import OutputOptions, Segmented
from rtseg_bench.corpus.reader import Corpus, Item
from rtseg_bench.corpus.sources import STANDARD_STREAM
from rtseg_bench.corpus.steps.limits import StepLimits
from rtseg_bench.plugins.options import as_setting
from rtseg_bench.running.runner import Runner

log = logging.getLogger(__name__)


class Job:
    def __init__(
        self, corpus: Corpus, runner: Runner, limits: StepLimits | None, limit: int | None
    ) -> None:
        self.corpus, self.runner, self.limits, self.limit = corpus, runner, limits, limit
        self.position = Position()
        self.counts: Counter[str] = Counter()
        self._items = islice(corpus, limit)

    @cached_property
    def title(self) -> str:
        """The segmenter and all that was changed about it, as its results are titled."""
        changes = starmap(as_setting, self.runner.backend.describe().changed_options.items())
        return " ".join([self.runner.name, *changes, *["(resized)"] * bool(self.limits)])

    def identity(self, output: OutputOptions) -> dict[str, str]:
        """What must not change between a run and its continuation."""
        limits = self.limits and (self.limits.least, self.limits.most, self.limits.tokenizer.digest)
        files = [
            # A pipe cannot be read ahead. The checksum of the traces done stands in for it.
            (str(path), path != STANDARD_STREAM and path.is_file() and file_digest(path))
            for path in self.corpus.files
        ]
        return {
            "input": digest(files),
            "segmenter": self.runner.fingerprint(),
            "settings": digest(
                asdict(self.corpus.read_options), limits, self.limit, asdict(output)
            ),
        }

    def replay(self, done: Position, failed: Container[int]) -> Iterator[Segmented]:
        """Pass over the traces done, and segment again those with these numbers."""

        def again() -> Iterator[Item]:
            checksum = 0
            for number, item in enumerate(islice(self._items, done.traces)):
                checksum = _checksum(item, checksum)
                if number in failed:
                    yield item
            if checksum != done.input_checksum:
                raise InputError("cannot resume: the input changed")

        if not failed:
            deque(again(), maxlen=0)
            return
        for batch in self._segmented(again()):
            yield from batch

    def batches(self) -> Iterator[list[Segmented]]:
        """The traces after `position`, in order. It follows the last batch given."""
        for batch in self._segmented(self._items):
            traces, failed, checksum = self.position
            for item, prediction in batch:
                checksum = _checksum(item, checksum)
                failed += prediction.error is not None
            self.position = Position(traces + len(batch), failed, checksum)
            yield batch

    def _segmented(self, items: Iterable[Item]) -> Iterator[list[Segmented]]:
        waiting: deque[Item] = deque()

        def traces() -> Iterator[Trace]:
            for item in items:
                waiting.append(item)
                yield item.trace

        for batch_result in self.runner.stream(traces()):
            self.counts.update(batch_result.usage.counts)
            yield [self._finished(waiting.popleft(), each) for each in batch_result.predictions]

    def _finished(self, item: Item, prediction: Prediction) -> Segmented:
        if prediction.error is not None:
            log.error("failed on %s (%s): %s", item.trace.id, item.place, prediction.error)
            return Segmented(item, prediction)
        text = item.trace.text
        if self.limits:
            return Segmented(item, self.limits.apply_to_prediction(text, prediction))
        return Segmented(item, replace(prediction, segments=tiled(text, prediction.segments)))


def _checksum(item: Item, before: int) -> int:
    trace = item.trace
    content = f"{trace.id}\0{trace.question}\0{item.meta}\0{item.kept}\0{trace.text}\0"
    return zlib.crc32(content.encode(errors="surrogatepass"), before)
