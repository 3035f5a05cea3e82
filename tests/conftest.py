import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from rtseg_bench.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RTSEG_BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def gold_data():
    """For tests of the downloaded benchmarks."""
    if not os.environ.get("RTSEG_BENCH_MIRROR"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("RTSEG_BENCH_MIRROR is not set")


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def jsonl(tmp_path):
    def write(name, *records):
        path = Path(tmp_path, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write
