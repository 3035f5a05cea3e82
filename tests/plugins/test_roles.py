"""Options are tuning, a choice of model, runtime or secret."""

import json
from pathlib import Path

import pytest

from rtseg_bench.results.store import load_results

SECRET = "sk-0123456789abcdef"
MINE = """
from typing import Annotated
from pydantic import SecretStr
from rtseg_bench import Options, Role, Segmenter, SegmenterSpec, TrainedOptions, function_segmenter

def plain(text, api_key=None, hf_token: str = "", password=None, max_tokens=1, **more):
    if len(text) % 2:
        raise ValueError(f"refused {api_key} {hf_token} {password} {more}")
    return [(0, len(text))]

class Settings(TrainedOptions):
    login: Annotated[str, Role.SECRET] = ""
    typed: SecretStr | None = None
    address: Annotated[str, Role.RUNTIME] = ""
    size: int = 1

class Whole(Segmenter):
    def segment(self, traces):
        return [[(0, len(trace.text))] for trace in traces]

class Around(Segmenter):
    def __init__(self, options, context):
        self.segment = context.segmenter("mine.py:declared").segment

declared = SegmenterSpec("declared", lambda *_: Whole(), Settings, tuned_on=())
trainable = SegmenterSpec("trainable", lambda *_: Whole(), Settings, trainer=lambda *_: None)
around = SegmenterSpec("around", Around, tuned_on=())
"""


@pytest.fixture(autouse=True)
def _plug_in(cli):
    Path("mine.py").write_text(MINE)


def everything_written():
    return "".join(
        f"{p}{p.read_text('utf-8')}"
        for p in Path().rglob("*")
        if p.is_file() and p.suffix != ".pyc"
    )


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("plain", "api_key={}"),
        ("plain", "hf_token={}"),
        ("plain", "password={}"),
        ("plain", "clientSecret={}"),
        ("plain", 'headers={{"Authorization": "{}"}}'),
        ("declared", "login={}"),
        ("declared", "typed={}"),
        ("declared", "address=https://me:{}@example.com/v1"),
        ("around", "declared.login={}"),
    ],
)
def test_a_secret_reaches_no_file_title_or_message(cli, name, setting):
    secret = f"{SECRET}{len(name + setting)}{setting[:3]}"
    done = [
        cli("run", "-s", f"mine.py:{name}", "--limit", 4, "--set", setting.format(secret)),
        cli("leaderboard", "results", "--out", "board"),
    ]
    assert done[1].code == 0
    assert secret not in everything_written() + "".join(each.out + each.err for each in done)


def test_nor_weights_nor_a_sweep(cli):
    assert (
        cli(
            "train",
            "-s",
            "mine.py:trainable",
            "-b",
            "starter-rf",
            "--out",
            "w",
            "--set",
            f"login={SECRET}",
            "--set",
            "size=2",
        ).code
        == 0
    )
    assert json.loads(Path("w/manifest.json").read_text())["options"] == {"size": 2}
    assert cli("sweep", "-s", "mine.py:declared", "--grid", f"login={SECRET},x").code == 2
    assert SECRET not in everything_written()


@pytest.mark.parametrize(
    ("setting", "title", "exposure", "in_command"),
    [
        ("size=2", "declared size=2", "unstated", True),
        ("address=here", "declared", "unseen", True),
        ("login=key-three", "declared", "unseen", False),
    ],
)
def test_only_tuning_needs_a_statement(cli, setting, title, exposure, in_command):
    cli("run", "-s", "mine.py:declared", "-b", "starter-rf", "--set", setting)
    [result] = load_results(["results"])
    assert (result.title, result.exposure, setting in result.command) == (
        title,
        exposure,
        in_command,
    )
