import json
import os
import pickle
import subprocess
from itertools import count

import psutil
import pytest

from rtseg_bench import InputError, Runner, Trace, function_segmenter, load_benchmark
from rtseg_bench.running import weights_log
from rtseg_segmenters import RTSeg

LONG = "It is 4. So stop. " * 3000


def process_id(text):
    if text.startswith("die"):
        os._exit(1)
    if text.startswith("complain"):
        raise InputError("no such model")
    return [(0, len(text), f"p{os.getpid()}")]


@pytest.fixture
def pooled():
    return RTSeg(function_segmenter("process", process_id), workers=2)


def test_batches_run_in_workers_that_stay(pooled):
    before = pickle.dumps(pooled)
    seen = {result.labels[0] for _ in range(3) for result in pooled.batch([LONG] * 4)}
    assert len(seen) <= 2 and f"p{os.getpid()}" not in seen
    assert pickle.dumps(pooled) == before


def test_a_workers_fault_reaches_the_caller_and_the_next_call_works(pooled):
    with pytest.raises(InputError, match=r"^no such model$"):
        pooled.batch([LONG, "complain"])
    with pytest.raises(OSError, match="a worker of process died"):
        pooled.batch([LONG, "die"])
    assert len(pooled.batch([LONG] * 2)) == 2


def test_results_keep_their_order_and_every_use_of_weights_is_logged(gold_data):
    traces = [gold.trace for gold in load_benchmark("human-ta").traces]
    alone, together, found = Runner("lexical-ta"), Runner("lexical-ta"), []
    backend = together.use_processes(2)
    for runner in (alone, together):
        with weights_log.recording() as uses:
            found.append((runner.predict(traces), uses()))
    backend.close()
    assert found[0] == found[1] and len(found[1][1]) == len(traces)


def test_endless_input_is_read_only_a_little_ahead():
    numbers, runner = count(), Runner("whole")
    backend = runner.use_processes(2)
    results = runner.stream(Trace(str(n), LONG) for n in numbers)
    assert all(next(results).predictions for _ in range(20))
    backend.close()
    assert next(numbers) < 40


def test_the_command_writes_the_same_with_workers(cli, process, jsonl):
    path = jsonl("in.jsonl", *({"text": f"Trace {n}. {LONG}"} for n in range(4)))
    done = process("segment", path, "-s", "markers", "--workers", 2)
    assert (done.returncode, done.stdout) == cli("segment", path, "-s", "markers")[:2], done.stderr


def test_the_workers_end_with_a_command_that_is_killed(process):
    arguments = ("segment", "-s", "whole", "--input-format", "jsonl", "--workers", 2)
    with process(*arguments, start=subprocess.Popen, stdin=subprocess.PIPE) as command:
        command.stdin.write((json.dumps({"text": LONG}) + "\n") * 8)
        command.stdin.flush()
        while len(children := psutil.Process(command.pid).children()) < 2:
            assert command.poll() is None
        command.kill()
        # The pipes close only once every process that inherited them has ended.
        command.communicate(timeout=60)
    assert children


def test_a_segmenter_with_a_model_is_refused(cli, corpus, halves):
    done = cli("segment", corpus, "-s", halves, "--workers", 2)
    assert done.code == 2 and "runs a model" in done.err
