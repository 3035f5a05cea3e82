import numpy as np
import pytest

from rtseg_bench.metrics.catalogue import METRICS
from rtseg_bench.metrics.trace_score import TraceScore
from rtseg_bench.statistics.paired import ALPHA, Sample
from rtseg_bench.statistics.questions import question_tallies
from rtseg_bench.statistics.ranking import tied_ranks

F1 = METRICS["boundary_f1"]


def system(values):
    """Each value is also the share of the characters whose label is right."""
    return [
        TraceScore(
            id=str(index),
            question=f"{index:04}",
            characters=1,
            meta={},
            counts=[],
            values=dict.fromkeys(("boundary_f1", "pk", "segment_ratio"), value),
            confusion=None
            if value is None
            else [
                (gold, given, round(1000 * (value if gold == given else 1 - value)))
                for gold in "ab"
                for given in "ab"
            ],
        )
        for index, value in enumerate(values)
    ]


def test_ranks_tie_what_cannot_be_told_apart():
    base, noise = np.linspace(0.4, 0.6, 20), np.tile([0.05, -0.049], 10)
    systems = [system(values) for values in (base - 0.2, base, base + noise, [None] * 20)]
    assert tied_ranks(F1, systems) == [3, 1, 1, None]
    assert tied_ranks(METRICS["pk"], systems) == [1, 2, 2, None]
    assert tied_ranks(F1, systems[3:]) == [None]
    assert tied_ranks(F1, []) == []


def test_only_the_systems_that_are_significantly_better_count():
    base, noise = np.linspace(0.4, 0.6, 20), np.tile([0.1, -0.1], 10)
    # The noisy systems tie with everything; the last is worse than the first alone.
    systems = [base, base - 0.01 + noise, base - 0.02 - noise, base - 0.03]
    assert tied_ranks(F1, [*map(system, systems)]) == [1, 1, 1, 2]


def test_many_systems_on_few_questions_are_still_told_apart():
    systems = [system(np.full(10, 0.9 - place / 100)) for place in range(45)]
    assert tied_ranks(F1, systems) == list(range(1, 46))


@pytest.mark.parametrize("name", ["boundary_f1", "pk", "segment_ratio", "label_kappa"])
@pytest.mark.parametrize("questions", [1, 5, 6, 12, 31])
def test_ranks_agree_with_the_full_test_of_every_pair(name, questions):
    metric, generator = METRICS[name], np.random.default_rng(questions)
    values = generator.uniform(0.3, 0.5, (12, questions)) + np.linspace(0, 0.2, 12)[:, None]
    systems = [*map(system, values), system(values[0])]
    samples = [Sample(metric, question_tallies(metric, each)) for each in systems]
    losses = [metric.loss(metric.of(each)) for each in systems]
    rows = list(zip(samples, losses, strict=True))
    assert tied_ranks(metric, systems) == [
        1 + sum(theirs < ours and other.p_value(own) < ALPHA for other, theirs in rows)
        for own, ours in rows
    ]
