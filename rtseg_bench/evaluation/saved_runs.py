"""A results folder while a command runs: what earlier attempts did, and where new work goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtseg_bench.core.errors import InputError
from rtseg_bench.datasets.benchmark import Benchmark
from rtseg_bench.evaluation.exposure import Training
from rtseg_bench.evaluation.predicting import Work
from rtseg_bench.evaluation.submissions import saved_predictions
from rtseg_bench.results.model import Result
from rtseg_bench.results.store import find_by_fingerprint, read_result, save_result, write_result
from rtseg_bench.running.journal import Journal, open_journal


class SavedRun:
    """One segmenter on one benchmark. A saved result's good traces count as done, like batches."""

    def __init__(
        self, out: Path, journal: Journal, benchmark: Benchmark, fingerprint: str, *, resume: bool
    ) -> None:
        self._out, self._journal, self._benchmark = out, journal, benchmark
        self._fingerprint = fingerprint
        self._batches: list[Work] = []
        self._path: Path | None = None
        for entry in journal.entries:
            if entry["job"] == fingerprint and "saved" in entry:
                self._path, self._batches = out / entry["saved"], []
            elif entry["job"] == fingerprint:
                self._batches.append(Work.from_json(entry))
        unbegun = resume and not (self._path or self._batches)
        if unbegun and (found := find_by_fingerprint(out, benchmark.name, fingerprint)):
            self._mark_saved(found)
        self.earlier = read_result(self._path) if self._path and self._path.exists() else None

    def work_done(self) -> Work:
        work = Work()
        if earlier := self.earlier:
            saved = enumerate(saved_predictions(earlier, self._benchmark))
            done = {index: each for index, each in saved if each.error is None}
            work = Work(done, earlier.usage, Training.saved(earlier.segmenter, earlier.exposure))
        for batch in self._batches:
            work.add(batch)
        return work

    def record(self, batch: Work) -> None:
        self._journal.append({"job": self._fingerprint} | batch.as_json())

    def save(self, result: Result, *, overwrite: bool) -> None:
        """It takes the place of the incomplete result that it was resumed from."""
        result.fingerprint = self._fingerprint
        if self.earlier and self._path:
            write_result(result, self._path, replace=True)
            self._mark_saved(self._path)
        else:
            self._mark_saved(save_result(result, self._out, overwrite=overwrite))

    def _mark_saved(self, path: Path) -> None:
        self._path = path
        self._journal.append({"job": self._fingerprint, "saved": str(path.relative_to(self._out))})


@contextmanager
def run_journal(out: Path, name: str, *, resume: bool, restart: bool) -> Iterator[Journal]:
    if out.is_file():
        raise InputError(f"{out} is a file; results go in a folder")
    path = out / f".run-{name[:16]}.journal"
    if resume and not path.exists() and any(out.glob(".run-*.journal")):
        raise InputError(
            f"cannot resume: the unfinished run in {out} had other data, segmenters or settings"
        )
    with open_journal(path) as journal:
        if journal.entries and not resume:
            if not restart:
                raise InputError(
                    f"{out} holds an unfinished run of this command;"
                    " pass --resume to continue it, or --overwrite to start again"
                )
            journal.clear()
        yield journal
