import json
import os
import shutil
from contextlib import chdir
from pathlib import Path
from string import ascii_uppercase

import pytest

from rtseg_bench.cli import main

HOSTILE = r"=1+1 </script><img src=x onerror=alert(1)> a|b \input{x} $x$ $\no$ & 50% *c* 漢"
STEPS = ["Plan 😀😀😀😀😀 it. ", "Secret sentence. ", f"{HOSTILE}. ", "Check it. ", "Done "]
LABELS = ["Plan", HOSTILE, "Plan", "Check", "Check"]
SEGMENTERS = """
import re

def by_share(text, quantile: int = 50, direction: str = "fall", window: int = 1):
    cuts = [found.end() for found in re.finditer(r"\\. ", text)]
    cuts = cuts[:: 1 if direction == "fall" else -1][: len(cuts) * quantile // 100]
    edges = [0, *sorted(cut + 4 * (window - 1) for cut in cuts), len(text)]
    return list(zip(edges, edges[1:]))

def planner(text):
    return [(start, end, "Plan") for start, end in by_share(text, 100)]
"""


def _segments(*pieces, labels=None):
    return [
        {"text": piece, "label": label}
        for piece, label in zip(pieces, labels or [None] * len(pieces), strict=True)
    ]


def _run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(arguments))
    return stopped.value.code or 0


@pytest.fixture(scope="session")
def hostile():
    """Text that some format would like to run."""
    return HOSTILE


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A folder with gold.jsonl, results/ and board/. Tests that change it use `copy`."""
    folder = tmp_path_factory.mktemp("project")
    ids = [HOSTILE, *(f"t{number}" for number in range(1, 12))]
    exact = _segments(*STEPS, labels=LABELS)
    merged = _segments(*STEPS[:3], "".join(STEPS[3:]), labels=LABELS[:4])
    # Misses the cut before "Secret", and adds one after that word.
    sloppy = _segments(STEPS[0] + "Secret ", "sentence. ", *STEPS[2:], labels=["Plan"] * 5)
    # The right boundaries, with poor labels.
    shifted = _segments(*STEPS, labels=["Check", *LABELS[:4]])
    files = {
        "gold.jsonl": [
            {
                "id": id,
                "text": "".join(STEPS) + ascii_uppercase[place],
                "question": f"Private question {id}",
                "meta": {"domain": HOSTILE if place < 4 else "plain"},
                "annotations": [
                    {"annotator": "a", "segments": exact},
                    {"annotator": HOSTILE, "segments": merged},
                ],
            }
            for place, id in enumerate(ids)
        ],
        "exact.jsonl": [{"id": id, "segments": exact} for id in ids],
        "mostly.jsonl": [{"id": id, "segments": sloppy if id == "t7" else exact} for id in ids],
        "shifted.jsonl": [{"id": id, "segments": shifted} for id in ids],
        "partial.jsonl": [{"id": id, "segments": exact} for id in ids[:-1]],
    }
    with chdir(folder):
        for name, records in files.items():
            Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
        Path("mine.py").write_text(SEGMENTERS)
        gold = ["-b", "gold.jsonl", "--out", "results"]
        clean = [*gold, "--tuned-on", "nothing"]
        grid = ["quantile=0,50,100", "direction=fall,rise", "window=1,2"]
        codes = [
            _run("score", "--predictions", "exact.jsonl", *clean),
            _run("score", "--predictions", "mostly.jsonl", "--name", HOSTILE, *clean),
            _run("score", "--predictions", "exact.jsonl", "--name", "silent", *gold),
            _run(
                "score",
                "--predictions",
                "exact.jsonl",
                "--name",
                "peeked",
                *gold,
                "--tuned-on",
                "gold.jsonl",
            ),
            _run("score", "--predictions", "shifted.jsonl", *clean, "--developed-on", "gold.jsonl"),
            _run("run", "-s", "whole", "-s", "random", "-s", "mine.py:by_share", *clean),
            _run("run", "-s", "mine.py:planner", "--boundaries", "gold", *clean),
            _run("run", "-s", "whole", "--limit", "3", *gold),
            _run("run", "-s", "punctuation", "-b", "starter-rf", "--out", "results"),
            _run("sweep", "-s", "random", *gold),
            _run("sweep", "-s", "mine.py:by_share", *(f"--grid={axis}" for axis in grid), *clean),
        ]
        assert not any(codes)
        assert _run("score", "--predictions", "partial.jsonl", *clean) == 1
        # A row that is in the plot of time needs a time.
        [path] = Path("results/gold").glob("*onerror*.json")
        result = json.loads(path.read_text())
        result["usage"]["seconds"], result["hardware"] = 2.0, HOSTILE
        path.write_text(json.dumps(result))
        assert _run("leaderboard", "results", "--out", "board", "--by", "domain") == 0
    return folder


@pytest.fixture
def copy(project, cli):
    """The project in the folder where `cli` runs."""
    shutil.copytree(project, Path.cwd(), dirs_exist_ok=True)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a console message, a dialog or a request for anything."""
    page, faults = browser.new_page(offline=True), []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def requested(request):
        opened = request.is_navigation_request() and request.url.startswith("file:")
        if not (opened or request.url.startswith("data:")):
            faults.append(request.url)

    page.on("request", requested)
    yield page
    page.close()
    assert not faults
