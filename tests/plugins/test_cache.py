import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rtseg_bench import OutputCache


def squares(cache, numbers):
    computed = []

    def compute(missing):
        computed.extend(missing)
        return [{"value": np.full(2000, number**2)} for number in missing]

    outputs = cache.fetch([str(number) for number in numbers], numbers, compute)
    assert [output["value"][-1] for output in outputs] == [number**2 for number in numbers]
    return computed


@pytest.fixture
def path(tmp_path):
    return tmp_path / "outputs.sqlite"


def test_each_item_is_computed_once(path):
    assert squares(OutputCache(path), [1, 2, 1]) == [1, 2]
    assert squares(OutputCache(path), [3, 2]) == [3]


def test_strided_arrays_come_back_the_same():
    cache, array = OutputCache(), np.arange(12).reshape(3, 4).T
    cache.put_many({"key": {"array": array}})
    assert cache.get_many(["key"])["key"]["array"].tolist() == array.tolist()


def test_a_damaged_entry_is_computed_again(path):
    squares(OutputCache(path), [1, 2])
    with sqlite3.connect(path) as database:
        database.execute("UPDATE outputs SET value = zeroblob(length(value)) WHERE key = '2'")
    assert squares(OutputCache(path), [1, 2]) == [2]


def test_a_damaged_file_is_replaced(path):
    path.write_bytes(b"not a database" * 100)
    assert squares(OutputCache(path), [1]) == [1]
    assert squares(OutputCache(path), [1]) == []


def test_a_cache_that_cannot_be_written_costs_only_time(path):
    path.write_text("a file, not a folder")
    assert squares(OutputCache(path / "outputs.sqlite"), [1]) == [1]


def test_the_cap_evicts_what_was_used_longest_ago(path):
    cache = OutputCache(path, cap_mb=0.25)
    for number in range(1, 60):
        squares(cache, [0, number])
    assert path.stat().st_size < 0.3 * 2**20
    assert squares(cache, [0, 1, 59]) == [1]


def test_processes_share_it(path):
    script = f"""
import numpy as np, pathlib, sys, rtseg_bench
cache = rtseg_bench.OutputCache(pathlib.Path({str(path)!r}))
for n in range(int(sys.argv[1]), 60, 2):
    cache.put_many({{str(n): {{"value": np.array([n * n])}}}})
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, start]) for start in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert squares(OutputCache(path), list(range(60))) == []


def test_the_command_clears_it(cli, path, monkeypatch):
    monkeypatch.setenv("RTSEG_BENCH_CACHE", str(path.parent))
    squares(OutputCache.on_disk(), [1])
    assert cli("cache", "--clear").code == 0
    assert squares(OutputCache.on_disk(), [1]) == [1]


def test_json_values_read_the_same_on_a_miss_and_on_a_hit(path):
    values = [{"reply": ("a", "\ud83d")}, None, "text", [], {}]
    first = OutputCache(path).fetch([*"abcde"], values, list)
    assert (
        first
        == OutputCache(path).fetch([*"abcde"], values, None)
        == [{"reply": ["a", "\ud83d"]}, *values[1:]]
    )


def test_each_item_is_stored_as_it_finishes_and_a_failure_is_not(path):
    def ask(missing):
        yield "paid for"
        yield TimeoutError()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        OutputCache(path).fetch([*"abc"], [1, 2, 3], ask)
    assert OutputCache(path).get_many("abc") == {"a": "paid for"}


def test_threads_share_it(path):
    cache = OutputCache(path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: cache.fetch([str(n)], [n], list), range(80)))
    assert cache.get_many(map(str, range(80))) == {str(n): n for n in range(80)}
