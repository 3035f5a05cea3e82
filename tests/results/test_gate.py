import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rtseg_bench import load_benchmark
from rtseg_bench.formats.trace_format import gold_record

TEXT = "Plan it all. Do it all. Check it all."
GOLD = [
    {"text": "Plan it all.", "label": "Planning"},
    {"text": "Do it all.", "label": "Reasoning"},
    {"text": "Check it all.", "label": "Reflection"},
]
MISSED = "[(0, 13, 'Planning'), (13, len(text), 'Reasoning')]"
RIGHT = "[(0, 13, 'Planning'), (13, 24, 'Reasoning'), (24, len(text), 'Reflection')]"
ODD_ID = "<b>|\x1b`odd`"


@pytest.fixture
def run(cli, jsonl):
    """Runs a segmenter whose answer for the odd trace, and for the others, can be chosen."""

    def run(out, odd=RIGHT, others=RIGHT, *flags, gold=GOLD):
        plain = {"segments": gold, "meta": {"kind": "plain"}}
        records = [{"id": str(n), "text": f"{TEXT} {n}"} | plain for n in range(9)]
        jsonl("gold.jsonl", *records, {"id": ODD_ID, "text": f"{TEXT} !", "segments": gold})
        Path(out).mkdir(exist_ok=True)
        source = f"def cut(text, size=1):\n    return {odd} if '!' in text else {others}\n"
        Path(out, "mine.py").write_text(
            f"{source}import rtseg_bench\nspec = rtseg_bench.function_segmenter('mine', cut)"
        )
        cli("run", "-s", f"{out}/mine.py:spec", "-b", "gold.jsonl", "--out", out, *flags)

    return run


@pytest.fixture(params=["baseline.json", "before"])
def check(request, cli, run):
    run("before")
    assert cli("check", "baseline.json", "before", "--update").code == 0
    return lambda *flags: cli("check", request.param, "after", *flags)


def test_an_unchanged_segmenter_passes_even_with_other_options(check, run):
    run("after", RIGHT, RIGHT, "--set", "size=2")
    assert check().code == 0


def test_a_worsened_segmenter_fails_and_the_trace_is_named(check, run):
    run("after", MISSED)
    finished = check("--junit", "gate.xml", "--markdown", "gate.md")
    assert finished.code == 1
    assert "boundary_recall: 1.0000 to 0.9500" in finished.out
    assert "from <b>|\\x1b`odd` (1.0000 to 0.5000)\n" in finished.out
    cases = ElementTree.parse("gate.xml").iter("testcase")
    passed = [case.get("name") for case in cases if case.find("failure") is None]
    assert passed == ["mine: boundary_precision"]
    assert r"&lt;b&gt;\|\\x1b\`odd\`" in Path("gate.md").read_text()


def test_changed_gold_or_scoring_cannot_be_compared(check, run):
    run("after", gold=GOLD[:2])
    assert (check().code, "the data differs" in check().out) == (3, True)
    run("after", RIGHT, RIGHT, "--limit", 4)
    assert (check().code, "the limit differs (none against 4)" in check().out) == (3, True)


def test_missing_incomplete_and_null_fail_at_any_tolerance(check, run):
    Path("after").mkdir()
    unlabelled = "[(0, 13), (13, 24), (24, len(text))]"
    for answers, cause in [
        (None, "missing"),
        (["1 / 0"], "incomplete"),
        ([unlabelled] * 2, "null"),
    ]:
        if answers:
            run("after", *answers)
        finished = check("--tolerance", 1)
        assert finished.code == 1
        assert cause in finished.out


def test_tolerances(check, run):
    run("after", MISSED)
    assert check("--tolerance", 0.1).code == 0
    assert check("--tolerance", "boundary_recall=0.05", "--tolerance", 1).code == 0
    assert check("--tolerance", "boundary_recall=0.04", "--tolerance", 1).code == 1
    assert check("--tolerance", "recal=1").code == check("--tolerance", "nan").code == 2


def test_an_improvement_passes_unless_two_sided(cli, run):
    run("before", MISSED)
    run("after")
    finished = cli("check", "before", "after", "--json")
    assert (finished.code, {row["status"] for row in finished.json}) == (0, {"passed", "improved"})
    assert cli("check", "before", "after", "--two-sided").code == 1


@pytest.mark.parametrize(("uses_model", "code"), [(False, 1), (True, 0)])
def test_only_segmenters_with_a_model_may_drift(cli, run, uses_model, code):
    run("before")
    cli("check", "baseline.json", "before", "--update")
    baseline = json.loads(Path("baseline.json").read_text())
    baseline["results"][0]["uses_model"] = uses_model
    Path("baseline.json").write_text(json.dumps(baseline))
    run("after", RIGHT.replace("13", "14"))
    labels = [f"--tolerance=label_{name}=1" for name in ("accuracy", "kappa", "macro_f1")]
    assert (
        cli(
            "check",
            "baseline.json",
            "after",
            "--tolerance=B=1",
            "--tolerance=pk=1",
            "--tolerance=windowdiff=1",
            *labels,
        ).code
        == code
    )


def test_update_is_stable_free_of_text_and_careful(cli, run):
    for name in ("first", "second"):
        run(name)
        cli("check", f"{name}.json", name, "--update")
    assert Path("first.json").read_text() == Path("second.json").read_text()
    assert "Plan it" not in Path("first.json").read_text()
    assert cli("check", "first", "second", "--update").code == 2
    run("broken", "1 / 0")
    assert "incomplete" in cli("check", "first.json", "broken", "--update").err


def test_compare(cli, run):
    run("right")
    run("worse", MISSED, MISSED)
    same, worse = cli("compare", "right", "right", "worse", "--metric", "F1", "--json").json
    assert (same["p"], same["verdict"], same["traces"]) == (1, "tie", [])
    assert (worse["p"], worse["p_holm"]) == (2 / 2**10, 4 / 2**10)
    assert (worse["verdict"], worse["difference"]) == ("A is better", pytest.approx(-1 / 3))
    assert "A is better" in cli("compare", "right", "worse", "--metric", "pk").out


def test_compare_refuses_other_scoring(cli, run):
    run("right")
    run("strict", RIGHT, RIGHT, "--tolerance", 0)
    finished = cli("compare", "right", "strict")
    assert (finished.code, "the tolerance differs (3 against 0)" in finished.err) == (3, True)


@pytest.fixture
def at_a_desk(monkeypatch):
    for name in ("CI", "TF_BUILD", "BUILD_NUMBER"):
        monkeypatch.delenv(name, raising=False)


LOST = "offset 24: Plan it all. Do it all. [lost] Check it all. !"


@pytest.mark.usefixtures("at_a_desk")
def test_a_failure_names_labels_and_quotes_boundaries_only_on_standard_error(check, run):
    run("after", MISSED.replace("13", "8"))
    finished = check("--junit", "gate.xml", "--markdown", "gate.md")
    assert "Right boundaries lost: 2\n" in finished.err
    assert f"<b>|\\x1b`odd`, {LOST}" in finished.err
    assert "Wrong boundaries gained: 1\n" in finished.err
    assert "offset 8: Plan it [gained] all. Do" in finished.err
    as_json = check("--json")
    for saved in (finished.out, as_json.out, *map(Path.read_text, Path().glob("gate.*"))):
        assert "F1 moved for Reasoning (1.0000 to 0.9143), Reflection (1.0000 to 0.9474)" in saved
        assert "it all" not in saved + as_json.err


@pytest.mark.usefixtures("at_a_desk")
def test_a_ci_log_gets_offsets_unless_text_is_asked_for(check, run, monkeypatch):
    run("after", MISSED)
    assert "it all" not in check("--no-quote").err
    assert check("--tolerance", 1).err == ""
    monkeypatch.setenv("CI", "true")
    assert "offset 24\n--quote would" in check().err
    assert LOST in check("--quote").err


@pytest.mark.usefixtures("at_a_desk", "gold_data")
def test_a_benchmark_that_hides_its_text_is_not_quoted_even_from_a_copy(cli, jsonl):
    gold = load_benchmark("science-rf").traces[0]
    jsonl("copy.jsonl", gold_record(gold, None))
    for name in ("paragraph", "punctuation"):
        cli("run", "-s", name, "-b", "copy.jsonl", "--out", name)
    shown = cli("compare", "paragraph", "punctuation").err
    assert ("boundaries gained" in shown, "[gained]" in shown) == (True, False)


def test_without_the_gold_the_verdict_stands(check, run, jsonl):
    run("after", MISSED)
    jsonl("gold.jsonl", {"id": ODD_ID, "text": "Other text.", "segments": [{"text": "Other"}]})
    assert (check("--quote").code, check("--quote").err) == (1, "")
    Path("gold.jsonl").unlink()
    assert (check("--quote").code, "offset" in check("--quote").err) == (1, False)


def test_a_baseline_without_labels_or_steps_still_gates(cli, run):
    run("before")
    cli("check", "baseline.json", "before", "--update")
    baseline = json.loads(Path("baseline.json").read_text())
    assert baseline["results"][0].pop("steps")["0"] == "0 13 11"
    del baseline["results"][0]["labels"]
    Path("baseline.json").write_text(json.dumps(baseline))
    run("after", MISSED)
    finished = cli("check", "baseline.json", "after")
    assert (finished.code, finished.err, "F1 moved" in finished.out) == (1, "", False)


def test_a_baseline_holds_few_segments_and_never_the_golds(cli, run, monkeypatch):
    run("labels", RIGHT, RIGHT, "--boundaries", "gold")
    cli("check", "labels.json", "labels", "--update")
    assert "steps" not in Path("labels.json").read_text()
    monkeypatch.setattr("rtseg_bench.results.gate.baseline.MAX_STARTS", 13)
    run("before")
    run("after", MISSED, MISSED)
    cli("check", "baseline.json", "before", "--update")
    assert (
        "in 4 of 10 traces:\n  Right boundaries lost: 4"
        in cli("check", "baseline.json", "after").err
    )


def test_compare_says_what_changed(cli, run):
    run("right")
    run("worse", MISSED)
    finished = cli("compare", "right", "worse", "--quote")
    assert "differs most for the labels:\n  Reasoning (1.0000 to 0.9357)" in finished.out
    assert LOST in finished.err
    assert "Right boundaries gained: 1" in cli("compare", "worse", "right").err
    f1, kappa = cli("compare", "right", "worse", "--json").json
    assert f1["interval"][0] < f1["difference"] < f1["interval"][1]
    assert (f1["labels"], kappa["labels"][1]["label"]) == ([], "Reflection")


def test_compare_by_a_field_tests_each_group_and_corrects_for_all(cli, run):
    run("right")
    run("worse", RIGHT, MISSED)
    tests = cli("compare", "right", "worse", "--metric", "F1", "--by", "kind", "--json").json
    assert [test["by"] for test in tests] == [None, {"kind": "(none)"}, {"kind": "plain"}]
    assert [test["p_holm"] for test in tests] == [3 * 2 / 2**9, 1, 3 * 2 / 2**9]
    assert (tests[1]["interval"], tests[2]["interval"]) == (None, pytest.approx([-1 / 3] * 2))
    assert "gold, kind=plain" in cli("compare", "right", "worse", "--by", "kind").out
    assert "did you mean 'kind'" in cli("compare", "right", "worse", "--by", "kinds").err
