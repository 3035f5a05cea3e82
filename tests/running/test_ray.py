import json
from itertools import count
from pathlib import Path

import psutil
import pytest

from rtseg_bench import InputError, Runner, Trace
from rtseg_bench.running.ray.cluster import connected


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        # Ray's GPUs are only counters, so it can hand out two that do not exist.
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"GPU": 2, "CPU": 2}')
        patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        with connected("local"):
            import ray

            yield ray.get_runtime_context().gcs_address


@pytest.fixture
def on_ray(address):
    from rtseg_bench.running.ray.backend import RayBackend

    def place(runner, workers=None):
        runner.backend = RayBackend(runner.setup, runner.cache, workers)
        return runner

    return place


def test_local_ray_listens_on_loopback_and_has_no_reporting_process(address):
    children = psutil.Process().children()
    assert not any("dashboard.py" in " ".join(child.cmdline()[:3]) for child in children)
    hosts = {each.laddr.ip for child in children for each in child.net_connections()}
    assert hosts and hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert address.startswith("127.0.0.1:")


def test_two_workers_write_the_same_even_if_one_is_killed(cli, process, address, corpus, halves):
    command = ("segment", corpus, "-s", halves)
    unbroken = cli(*command)
    Path("seen").unlink()
    Path("stop-t60.SIGKILL").touch()
    done = process(*command, "--ray", address, "--workers", 2, timeout=200)
    assert (done.returncode, done.stdout) == unbroken[:2], done.stderr
    assert not Path("stop-t60.SIGKILL").exists()
    assert len({line.split()[0] for line in Path("seen").read_text().splitlines()}) >= 2


def test_run_saves_the_same_result_with_the_workers_model(cli, process, address, corpus, halves):
    command = ("run", "-b", corpus, "-s", halves, "--json")
    [alone] = cli(*command, "--out", "alone").json
    device = '"cuda" if os.environ.get("CUDA_VISIBLE_DEVICES") else "cpu"'
    Path("plug.py").write_text(Path("plug.py").read_text().replace('"cpu"', device))
    done = process(*command, "--ray", address, timeout=200)
    [pooled] = json.loads(done.stdout)
    assert (pooled["metrics"], pooled["failed"]) == (alone["metrics"], 1)
    saved = json.loads(min(Path("results").rglob("*.json")).read_text())
    assert saved["segmenter"]["model"]["device"] == "cuda" and "halves: 2" in done.stderr


def test_endless_input_is_read_only_a_little_ahead(on_ray, halves):
    numbers = count()
    batch_results = on_ray(Runner(halves), 1).stream(Trace(str(n), "word " * 50) for n in numbers)
    assert all(next(batch_results).predictions[0].segments for _ in range(30))
    batch_results.close()
    assert next(numbers) < 150


def test_a_workers_complaint_reaches_the_user(on_ray, tmp_path):
    (tmp_path / "f.py").write_text(
        "from rtseg_bench import InputError\ndef f(text): raise InputError('no such model')"
    )
    with pytest.raises(InputError, match=r"^no such model$"):
        on_ray(Runner(f"{tmp_path}/f.py:f")).predict([Trace("a", "Go.")])
