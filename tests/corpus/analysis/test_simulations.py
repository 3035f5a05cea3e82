import pytest

from benchmarks.simulated_groups import DESIGNS, false_alarms, reported


@pytest.mark.parametrize("name", DESIGNS)
def test_equal_groups_differ_at_most_one_time_in_twenty(name):
    assert false_alarms(DESIGNS[name], trials=40) <= 0.05


@pytest.mark.parametrize("name", DESIGNS)
def test_a_planted_difference_is_found(name):
    for seed in range(5):
        [test] = [t for t in reported(DESIGNS[name], 4, seed) if t.measure.name == "share:Check"]
        assert (test.a, test.b, test.paired) == ("a", "b", name.startswith("The same"))
        assert test.low > 0
