"""Fixed folds by question."""

from collections.abc import Sequence

from pydantic import BaseModel

from rtseg_bench.core.errors import InputError
from rtseg_bench.core.hashing import question_hash, text_hash
from rtseg_bench.core.traces import Trace
from rtseg_bench.datasets.benchmark import Benchmark, hashes_in
from rtseg_bench.plugins.registry import installed

FOLDS = 5


class Folds(BaseModel, defer_build=True):
    """The fold of each text and each question, by hash."""

    texts: dict[str, int]
    questions: dict[str, int]

    def of(self, trace: Trace) -> int | None:
        """The fold that holds this text, or else its question; None if it is new."""
        fold = self.texts.get(text_hash(trace.text))
        return self.questions.get(question_hash(trace)) if fold is None else fold

    def holds_out(self, fold: int, trace: Trace) -> bool:
        """Whether whatever scores `fold` must not learn from `trace`."""
        return fold in (self.of(trace), self.questions.get(question_hash(trace)))


def assign_folds(benchmarks: Sequence[Benchmark]) -> Folds:
    """Deals each benchmark's questions out in the order of their hashes, whatever its limit."""
    folds = Folds(texts={}, questions={})
    for benchmark in benchmarks:
        traces = [gold.trace for gold in benchmark.all_traces]
        for place, question in enumerate(sorted({question_hash(trace) for trace in traces})):
            folds.questions.setdefault(question, place % FOLDS)
        for text, question in sorted((text_hash(t.text), question_hash(t)) for t in traces):
            folds.texts.setdefault(text, folds.questions[question])
    return folds


def folds_to_learn_from(benchmarks: Sequence[Benchmark]) -> Folds:
    """The folds, once it is clear that the benchmarks may and can be cross-validated."""
    folds = assign_folds(benchmarks)
    for spec in installed().benchmarks.specs():
        if spec.evaluation_only and hashes_in([spec.name]) & {*folds.texts, *folds.questions}:
            raise InputError(f"{spec.name} and its questions are for evaluation only")
    traces = [gold.trace for benchmark in benchmarks for gold in benchmark.traces]
    if any(all(folds.holds_out(fold, trace) for trace in traces) for fold in range(FOLDS)):
        raise InputError("the traces all lie in one fold; cross-validation needs more questions")
    return folds
