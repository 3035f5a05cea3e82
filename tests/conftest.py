import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from rtseg_bench.cli import main
from tests.tiny_models import (  # noqa: F401
    llama,
    new_folder,
    new_model,
    new_tokenizer,
    tiny_bart,
    tiny_nli,
    traces,
)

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


PLUG_IN = '''
import os, signal, time
from pathlib import Path
from rtseg_bench import TA, ModelInfo, Options, Segment, Segmenter, SegmenterSpec

class Settings(Options):
    flavour: int = 0

class Halves(Segmenter):
    """Stops its process at the trace that the file `stop` names, once."""
    batch_characters = 200
    model = ModelInfo("stand-in", "0", "float16", "cpu")

    def segment(self, traces):
        return [self.cut(trace) for trace in traces]

    def cut(self, trace):
        here = Path(__file__).parent
        with (here / "seen").open("a") as seen:
            seen.write(f"{os.getpid()} {trace.id}\\n")
        for stop in here.glob(f"stop-{trace.id}.*"):
            stop.unlink()
            os.kill(os.getpid(), getattr(signal, stop.suffix[1:]))
        time.sleep(float(os.environ.get("SECONDS_A_TRACE", 0)))
        if "fail" in trace.text:
            raise ValueError("as asked")
        middle, label = len(trace.text) // 2, TA.labels[len(trace.text) % 8]
        return [Segment(0, middle, label), Segment(middle, len(trace.text), TA.labels[0])]

halves = SegmenterSpec("halves", lambda *_: Halves(), Settings, TA, tuned_on=())
'''


@pytest.fixture
def segment(cli):
    """Runs `segment` with the sentence baseline; gives the result and the records written."""

    def run(*arguments):
        done = cli("segment", "-s", "sentence", *arguments)
        return done, [json.loads(line) for line in done.out.splitlines()]

    return run


@pytest.fixture
def halves(tmp_path):
    (tmp_path / "plug.py").write_text(PLUG_IN)
    return f"{tmp_path}/plug.py:halves"


@pytest.fixture
def corpus(jsonl):
    """Gold with 120 traces, on one of which `halves` fails."""
    texts = [
        f"Trace {n} says {'é' * (n % 17)}. {'fail' if n == 9 else 'Go'} on." for n in range(120)
    ]
    records = (
        {"id": f"t{n}", "text": text, "segments": [{"start": 0, "end": 9}, {"start": 9, "end": 12}]}
        for n, text in enumerate(texts)
    )
    return jsonl("corpus.jsonl", *records)


@pytest.fixture
def process(tmp_path):
    """Runs the command as a process of its own."""

    def run(*arguments, start=subprocess.run, **settings):
        words = [sys.executable, "-m", "rtseg_bench", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return start(words, cwd=tmp_path, text=True, **pipes | settings)

    # A shell's background job ignores Ctrl-C, and the command would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield run
    signal.signal(signal.SIGINT, before)
