"""The published board is what its saved predictions give, and the README says the same."""

import re
from pathlib import Path

import pytest

from rtseg_bench import load_benchmark
from rtseg_bench.evaluation.submissions import rescored
from rtseg_bench.plugins.registry import installed
from rtseg_bench.results.store import load_results

ROOT = Path(__file__).parents[1]
BOARD = ROOT / "leaderboard"
BASELINES = {"punctuation", "paragraph", "random", "whole", "sentence", "clause", "markers"}


@pytest.fixture(scope="module")
def published():
    return {(each.title, each.benchmark.name): each for each in load_results(["published"])}


def test_every_promised_cell_is_there_and_complete(published):
    declarations = installed().segmenters.declarations
    built_in = {
        name for name in declarations if declarations[name][0][0].startswith("rtseg_segmenters")
    }
    # `prompted` has no default model, so its row is named after the one that it was given.
    promised = dict.fromkeys(
        ["starter-rf", "starter-ta", "human-rf", "human-ta"], built_in - {"prompted"}
    )
    promised["human-rf"] = promised["human-rf"] | {"prompted-smollm2-135m"}
    trained = {"lexical-rf", "lexical-ta", "probe-rf", "probe-ta"}
    promised["r1-ta"] = BASELINES | trained | {"surprisal", "entropy", "topk-shift"}
    promised["r1-ta"] |= {"semantic-shift", "topic"}
    promised["wide-rf"] = BASELINES | {"lexical-rf", "probe-rf"}
    assert {(name, split) for split, names in promised.items() for name in names} <= set(published)
    assert not [key for key, result in published.items() if result.failed]


def test_the_stored_numbers_follow_from_the_predictions(published, gold_data):
    splits = {name: load_benchmark(name) for name in {name for _, name in published}}
    for (_, name), result in published.items():
        again = rescored(result, splits[name])
        assert (again.exposure, again.benchmark.card) == (result.exposure, result.benchmark.card)
        assert again.metrics == pytest.approx(result.metrics)
        for metric, ends in result.intervals.items():
            assert again.intervals[metric] == pytest.approx(ends)
        for ours, theirs in zip(again.traces, result.traces, strict=True):
            assert (ours.id, ours.question, ours.confusion) == (
                theirs.id,
                theirs.question,
                theirs.confusion,
            )
            assert ours.values == pytest.approx(theirs.values)


def test_the_board_is_not_stale(cli, gold_data):
    def without_plots(path):
        # A plot's bytes change with matplotlib's version.
        return re.sub(r'src="data:image/svg[^"]*"', "", path.read_text(encoding="utf-8"))

    assert cli("leaderboard", BOARD / "results", "--out", "board", "--no-viewer").code == 0
    for name in ("README.md", "index.html", "leaderboard.csv", "leaderboard.tex"):
        fresh = without_plots(Path("board", name)) == without_plots(BOARD / name)
        assert fresh, "rtseg-bench leaderboard leaderboard/results --out leaderboard --no-viewer"
    plots = [
        sorted(path.name for path in Path(board, "plots").iterdir()) for board in ("board", BOARD)
    ]
    assert plots[0] == plots[1]


def test_the_board_holds_no_outside_text(gold_data):
    files = [path for path in BOARD.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    words = set(
        re.findall(r"[A-Za-z]+(?: [A-Za-z]+){5}", " ".join(p.read_text("utf-8") for p in files))
    )
    for name in ("human-rf", "r1-ta", "wide-rf"):
        corpus = " ".join(f"{g.trace.question} {g.trace.text}" for g in load_benchmark(name).traces)
        assert not [phrase for phrase in words if phrase in corpus]


def test_the_headline_table_in_the_readme(published):
    columns = [
        ("human-rf", "boundary_f1"),
        ("human-rf", "label_kappa"),
        ("human-ta", "boundary_f1"),
        ("human-ta", "label_kappa"),
        ("wide-rf", "boundary_f1"),
        ("wide-rf", "label_kappa"),
    ]
    rows = re.findall(
        r"^\| `([^`]+)` +\|((?:[ \d.−-]*\|){6})$", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    assert len(rows) >= 8
    for name, cells in rows:
        for (split, metric), cell in zip(columns, cells.split("|"), strict=False):
            result = published.get((name.replace("*", split[-2:]), split))
            value = result and result.metrics[metric]
            assert cell.strip() == ("" if value is None else f"{value:.3f}"), (name, split, metric)


def test_the_readme_shows_what_its_first_command_prints(cli):
    readme = (ROOT / "README.md").read_text("utf-8")
    command, shown = re.search(r"```console\n\$ rtseg-bench (.*?)\n(.*?)```", readme, re.S).groups()
    verb, source, *flags = command.split()
    printed = cli(verb, ROOT / source, *flags).out
    assert printed.replace(f"{ROOT}/", "").split() == shown.split()
