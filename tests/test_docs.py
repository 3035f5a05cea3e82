import re
import shlex
from pathlib import Path

import pytest

from rtseg_bench.core.schemas import KNOWN_SCHEMAS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/segmenters.md"])
def test_python_snippets_run(page):
    assert blocks(page, "python")
    for snippet in blocks(page, "python"):
        exec(snippet, {})


def test_the_tutorials_function(cli):
    Path("cut_lines.py").write_text(blocks("docs/plugins.md", "python")[0])
    for line in blocks("docs/plugins.md", "sh")[0].splitlines():
        assert cli(*shlex.split(line)[1:]).code == 0


@pytest.mark.parametrize(
    ("block", "flags"),
    [
        (2, ["--set", "lexical-rf.threshold=0.5"]),
        (2, ["--set", "threshold=0.5"]),
        (3, ["--boundaries", "gold"]),
    ],
)
def test_the_composed_segmenter_and_the_labeller(cli, block, flags):
    Path("mine.py").write_text(blocks("docs/plugins.md", "python")[block])
    [row] = cli("run", "-s", "mine.py:spec", "-b", "starter-rf", "--json", *flags).json
    assert (row["failed"], row["metrics"]["label_accuracy"] > 0.2) == (0, True)


def test_the_manual_defines_each_label_as_the_schemas_do():
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    for schema in KNOWN_SCHEMAS.values():
        assert all(f"| {label} | {text} |" in page for label, text in schema.definitions.items())


def test_the_trainable_plug_in(cli):
    Path("mean.py").write_text(blocks("docs/training.md", "python")[0])
    assert cli("train", "-s", "mean.py:spec", "-b", "starter-rf", "--out", "w").code == 0
    rows = cli("run", "-s", "mean.py:spec", "--set", "weights=w", "--json").json
    assert [(row["failed"], row["exposure"]) for row in rows] == [(0, "out-of-fold")] * 2


def test_the_example_of_the_file_format(cli):
    Path("gold.jsonl").write_text(blocks("docs/formats.md", "json")[0])
    [row] = cli("run", "-s", "sentence", "-b", "gold.jsonl", "--json").json
    assert row["metrics"]["boundary_f1"] == 0.75


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
