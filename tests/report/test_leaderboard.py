import csv
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from rtseg_bench.results import store
from rtseg_benchmarks.plugin import rtseg_benchmarks
from rtseg_benchmarks.sources import Source

SWEPT = "mine.py:by_share"


def rows_of(folder, benchmark="gold"):
    with Path(folder, "leaderboard.csv").open(encoding="utf-8", newline="") as file:
        lines = [line for line in csv.DictReader(file) if line["benchmark"] == benchmark]
    return {line["segmenter"]: line for line in lines}


def files_of(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def edit(name, change):
    path = Path("results/gold", name)
    result = json.loads(path.read_text())
    change(result)
    path.write_text(json.dumps(result))


def texts_in(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def test_ranks_ties_and_marks(project, hostile):
    rows = rows_of(project / "board")
    assert [rows[name]["rank"] + rows[name]["tied"] for name in ("exact", f"'{hostile}")] == [
        "11"
    ] * 2
    assert float(rows["exact"]["boundary_f1"]) == pytest.approx((1 + 6 / 7) / 2, abs=1e-4)
    assert float(rows["annotators"]["boundary_f1"]) == pytest.approx(6 / 7, abs=1e-4)
    assert int(rows["whole"]["rank"]) > int(rows[SWEPT]["rank"]) > 1
    assert rows["random-tuned"]["note"] == "out of fold"
    assert {name: row["note"] for name, row in rows.items() if not row["rank"]} == {
        "annotators": "against each other",
        "partial": "incomplete: 1 of 12 traces failed",
        "peeked": "tuned on these texts",
        "silent": "tuning not stated",
    }
    assert rows["whole"]["command"].startswith("rtseg-bench run --segmenter whole")
    assert rows["peeked"]["tuning"] == "Tuned on gold.jsonl."


def test_signatures_never_share_a_table(project):
    limited = rows_of(project / "board", "gold (first 3)")
    assert {name: row["rank"] for name, row in limited.items()} == {"annotators": "", "whole": "1"}


def test_given_boundaries_are_ranked_by_kappa(project):
    row = rows_of(project / "board", "gold (gold boundaries)")["mine.py:planner"]
    assert (row["rank"], row["ranked_by"], row["boundary_f1"]) == ("1", "label_kappa", "")


def test_a_developed_row_is_marked_in_every_file(project):
    files = files_of(project / "board")
    assert rows_of(project / "board")["shifted"]["marks"] == "§"
    assert all('"§"' in line for line in files["breakdowns.csv"].split("\n") if "shifted" in line)
    assert not re.search(r"(?<!\*\*)shifted(?!§)", files["README.md"])
    assert not re.search(r"shifted(?!\\S)", files["leaderboard.tex"])
    assert re.search(r"shifted & .*\\S", files["summary.tex"])
    assert "0.93§" in texts_in(project / "board/plots/overview.svg")


def test_the_readme_opens_with_the_answer(project):
    readme = (project / "board/README.md").read_text("utf-8")
    headings = re.findall(r"^###? (.*)", readme, re.M)
    assert headings[:2] == ["gold", "All benchmarks"]
    assert headings[-2:] == ["starter-rf", "Segmenters"]
    opening = readme.partition("## All benchmarks")[0]
    assert "For labels, use exact (Kappa 1.000)." in opening
    assert "| annotators | 0.857" in opening


def test_the_best_ranked_scores_are_bold_in_latex(project):
    files = files_of(project / "board")
    assert r"exact & \textbf{0.929} & \textbf{1.000}" in files["summary.tex"]
    assert r"peeked\ddag{} & 0.929 &" in files["leaderboard.tex"]


def test_each_benchmark_has_bibtex(project):
    assert (project / "board/references.bib").read_text().startswith("% starter-rf\n@misc{rtseg-")
    for spec in rtseg_benchmarks():
        assert spec.bibtex
        assert all(entry.count("{") == entry.count("}") for entry in spec.bibtex)
    entries = "".join(entry for spec in rtseg_benchmarks() for entry in spec.bibtex)
    assert Source.pinned("rt-seg").folder.split("/")[2] in entries


def test_breakdown(project, hostile):
    with (project / "board/breakdowns.csv").open(encoding="utf-8") as file:
        lines = [line for line in csv.DictReader(file) if line["segmenter"] == f"'{hostile}"]
    found = [(line["group"], line["traces"], float(line["boundary_f1"])) for line in lines]
    exact, sloppy = (1 + 6 / 7) / 2, (3 / 4 + 4 / 7) / 2
    assert found == [
        (f"'{hostile}", "4", round(exact, 4)),
        ("plain", "8", round((7 * exact + sloppy) / 8, 4)),
    ]


def test_ranking_by_another_metric(copy, cli):
    assert cli("leaderboard", "results", "--out", "board", "--metric", "kappa").code == 0
    rows = rows_of("board")
    assert rows["exact"]["rank"] == "1"
    assert (rows["whole"]["rank"], rows["whole"]["note"]) == ("", "has no Kappa")
    assert not Path("board/breakdowns.csv").exists()


def test_stored_numbers_change_nothing_and_a_rebuild_is_identical(copy, cli, project):
    def forge(result):
        result["metrics"]["boundary_f1"] = result["benchmark"]["agreement"]["metrics"]["pk"] = 1
        for trace in result["traces"]:
            trace["values"]["boundary_f1"] = 1

    edit("whole.json", forge)
    assert cli("leaderboard", "results", "--out", "again", "--by", "domain").code == 0
    assert files_of("again") == files_of(project / "board")


@pytest.mark.parametrize(
    ("harm", "note"),
    [
        (lambda gold: gold.unlink(), "the gold is not available"),
        (
            lambda gold: gold.write_text(gold.read_text().replace("Done", "Over")),
            "the gold or the scoring has changed",
        ),
        (
            lambda _: edit(
                "exact.json", lambda r: r["traces"][0].update(segments=[[0, 999, None]])
            ),
            "the predictions do not fit the gold",
        ),
    ],
)
def test_a_result_that_cannot_be_scored_again_is_unranked(copy, cli, harm, note):
    harm(Path("gold.jsonl"))
    finished = cli("leaderboard", "results/gold/exact.json", "results/starter-rf", "--out", "new")
    assert finished.code == 0
    assert note in finished.err
    row = rows_of("new")["exact"]
    assert (row["rank"], row["note"]) == ("", f"unchecked: {note}")
    assert rows_of("new", "starter-rf")["punctuation"]["rank"] == "1"


def test_only_shipped_results_are_believed_without_gold(copy, cli, monkeypatch):
    Path("shipped/gold").mkdir(parents=True)
    shutil.move("results/gold/exact.json", "shipped/gold")
    monkeypatch.setattr(store, "published_folder", lambda: Path("shipped"))
    Path("gold.jsonl").unlink()
    assert cli("leaderboard", "published", "results/gold/whole.json", "--out", "new").code == 0
    rows = rows_of("new")
    assert (rows["exact"]["rank"], rows["whole"]["rank"]) == ("1", "")


def test_published_results_fetch_gold_only_for_an_explicit_viewer(copy, cli, monkeypatch):
    monkeypatch.setattr(store, "published_folder", lambda: Path("results"))
    finished = cli("leaderboard", "published:exact", "--out", "new")
    assert "--viewer would fetch" in finished.err
    assert not Path("new/viewer.html").exists()
    assert (
        "holds the traces' text"
        in cli("leaderboard", "published:exact", "--out", "new", "--viewer").err
    )
    assert "Secret" in Path("new/viewer.html").read_text("utf-8")


def test_without_the_viewer_no_trace_text_is_left(copy, cli):
    assert [name for name, text in files_of("board").items() if "Secret" in text] == ["viewer.html"]
    Path("board/notes.txt").write_text("mine")
    assert cli("leaderboard", "results", "--out", "board", "--no-viewer").code == 0
    files = files_of("board")
    assert files["notes.txt"] == "mine"
    assert not re.search("Secret|Private|viewer.html", "".join([*files, *files.values()]))


@pytest.mark.parametrize("out", [".", "board"])
def test_a_readme_of_the_users_is_never_replaced(copy, cli, out):
    Path(out, "README.md").write_text("my own words")
    before = files_of(out)
    finished = cli("leaderboard", "results/starter-rf", "--out", out)
    assert finished.code == 2
    assert "README.md was not written by this command" in finished.err
    assert files_of(out) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file or folder"),
        (["results", "--metric", "f2"], "unknown metric"),
        (["results", "--by", "domian"], "did you mean 'domain'"),
    ],
)
def test_bad_input(copy, cli, arguments, message):
    finished = cli("leaderboard", *arguments, "--out", "new")
    assert (finished.code, message in finished.err, Path("new").exists()) == (2, True, False)


def test_names_stay_text_in_markdown(project, hostile):
    tokens = MarkdownIt().enable("table").parse((project / "board/README.md").read_text("utf-8"))
    inline = [token.children for token in tokens if token.type == "inline"]
    named = [parts for parts in inline if any("onerror" in part.content for part in parts)]
    assert len(named) > 5
    for parts in named:
        assert hostile in "".join(part.content for part in parts)
        assert {part.type for part in parts} <= {"text", "strong_open", "strong_close"}
    assert not any("onerror" in token.content for token in tokens if token.type == "html_block")
    images = [part.attrs["src"] for parts in inline for part in parts if part.type == "image"]
    assert {*images} == {f"plots/{path.name}" for path in (project / "board/plots").iterdir()}


def test_names_stay_text_in_csv(project):
    for name in ("leaderboard.csv", "breakdowns.csv"):
        with (project / "board" / name).open(encoding="utf-8") as file:
            cells = [cell for line in csv.reader(file) for cell in line if "1+1" in cell]
        assert cells
        assert not any(cell.startswith("=") for cell in cells)


def test_names_stay_text_in_latex(project):
    latex = (project / "board/leaderboard.tex").read_text("utf-8")
    assert (
        r"=1+1 \textless{}/script\textgreater{}\textless{}img src=x onerror=alert(1)\textgreater{}"
        r" a\textbar{}b \textbackslash{}input\{x\} \$x\$ \$\textbackslash{}no\$ \& 50\% {*}c{*} 漢"
    ) in latex
    assert r"\input" not in latex
    for columns, body in re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\bottomrule", latex, re.S):
        assert {row.count(" & ") for row in body.split("\\\\\n")[:-1]} == {len(columns) - 1}


def test_plots_name_rows_and_hardware_as_text(project, hostile):
    texts = texts_in(project / "board/plots/gold.time.svg")
    assert any(text.endswith(f"] {hostile}") for text in texts)
    assert any(text.startswith("random-tuned†") for text in texts)
    assert "annotators" in texts
    assert not any(text.startswith("exact") for text in texts)
    legend = texts_in(project / "board/plots/gold.precision-recall.svg")
    assert {f"{SWEPT} direction=fall", f"{SWEPT} direction=rise", "random (control)"} <= {*legend}
