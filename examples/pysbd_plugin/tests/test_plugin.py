from rtseg_bench import assert_conforms, run_benchmark


def test_conforms():
    assert_conforms("pysbd")


def test_finds_the_steps_of_the_riddles():
    [row] = run_benchmark("pysbd", "riddles").itertuples()
    assert (row.traces, row.failed) == (3, 0)
    assert row.boundary_precision == 1
    assert row.boundary_recall < 1  # One step starts in the middle of a sentence.
