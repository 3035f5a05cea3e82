import json
import shutil
import subprocess
import sys
import tracemalloc
import zlib
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtseg_bench import Context, GoldTrace, InputError, Runner, Segment, Trace, load_benchmark
from rtseg_segmenters.trained import window
from rtseg_segmenters.trained.options import LexicalOptions
from rtseg_segmenters.trained.plugin import rtseg_segmenters
from rtseg_segmenters.trained.segmenters import Lexical
from rtseg_segmenters.trained.training import train_lexical
from rtseg_segmenters.units import tool_output_spans

SCRAPS = [
    *["So", "wait", "x", "12", "=", ".", ",", ":", "?", "(", ")", "**", "# ", "- ", "1. ", "---"],
    *["$", "$$", "\\(", "\\)", "\\[", "\\]", "```", "\\boxed{", "}"],
    *["<think>", "</think>", " ", " ", "\n", "\n\n", "\r\n", "\xa0", "。", "好", "\ud83d", "\0"],
    *["<tool_response>", "</tool_response>"],
]


@pytest.fixture(scope="module")
def runner():
    return Runner("lexical-rf")


def trained(gold, folder):
    folder.mkdir(exist_ok=True)
    train_lexical(LexicalOptions(), Context(), gold, None, folder)
    return Lexical(LexicalOptions(weights=folder), Context())


def steps(number, labels=("ask", "tell")):
    """Gold that cuts at semicolons and not at full stops, as no built-in rule does."""
    parts = [f"Why is it {number}? Who knows; ", f"it is {number + 1}. That is all; "] * 3
    return {
        "id": str(number),
        "text": "".join(parts),
        "segments": [{"text": p, "label": labels[n % 2]} for n, p in enumerate(parts)],
    }


@settings(max_examples=200)
@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join) | st.text(max_size=30))
def test_any_text_is_tiled_labelled_and_scored(runner, text):
    [prediction] = runner.predict([Trace("t", text, text[::2])])
    assert prediction.error is None
    segments = prediction.segments
    assert "".join(text[s.start : s.end] for s in segments) == text
    assert all(a.end == b.start and 0 <= b.score <= 1 for a, b in pairwise(segments))
    unlabelled = sum(segment.label not in runner.schema.labels for segment in segments)
    assert unlabelled == len(tool_output_spans(text))


def test_a_trace_in_markdown(runner):
    parts = [
        "<think>\nThe problem asks for the area of the square. ",
        "Let me compute the side first.\n</think>\n\n",
        "### Side\n\n",
        "So the side is $s = 12 / 4 = 3$, and the area is:\n\\[\nA = 3^2,\nA = 9.\n\\]\n\n---\n\n",
        "The answer is $\\boxed{9}$.",
    ]
    trace = Trace("t", "".join(parts), "What is the area of the square with perimeter 12?")
    [prediction] = runner.predict([trace])
    assert [trace.text[s.start : s.end] for s in prediction.segments] == parts
    *opening, _, last = (segment.label for segment in prediction.segments)
    assert (*opening, last) == ("Restatement", "Planning", "Planning", "Conclusion")


def test_a_trace_does_not_depend_on_its_batch(runner):
    traces = [gold.trace for gold in load_benchmark("starter-rf").traces]
    assert runner.predict(traces) == [runner.predict([trace])[0] for trace in traces]


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join), max_size=6))
def test_scraps_do_not_depend_on_their_batch(runner, texts):
    traces = [Trace(str(number), text, text[1:]) for number, text in enumerate(texts)]
    assert runner.predict(traces) == [runner.predict([trace])[0] for trace in traces]


def test_a_long_trace_read_in_windows_gives_the_same_segments(runner, monkeypatch):
    texts = [gold.trace.text for gold in load_benchmark("starter-rf").traces]
    traces = [Trace("a", "Short."), Trace("b", "\n\n".join(texts * 2)), Trace("c", "Also short.")]
    whole = runner.predict(traces)
    monkeypatch.setattr(window, "SIZE", 100)
    assert runner.predict(traces) == whole


def test_very_many_boundaries_take_little_more_memory_than_usual_text():
    runner = Runner("lexical-ta")
    runner.predict([Trace("t", "This loads the weights.")])

    def peak(text):
        tracemalloc.start()
        runner.predict([Trace("t", (text * (200_000 // len(text) + 1))[:200_000])])
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    usual = peak(" ".join(gold.trace.text for gold in load_benchmark("starter-rf").traces))
    assert peak("Wait, no. ") < 2 * usual
    assert peak(". ") < 4 * usual


def test_the_threshold_applies_to_the_scores(runner):
    [trace] = [gold.trace for gold in load_benchmark("starter-rf", 1).traces]
    [every], [sure] = (runner.with_settings({"threshold": t}).predict([trace]) for t in (0, 0.9))
    assert 1 < len(sure.segments) < len(every.segments)
    assert [s.start for s in sure.segments[1:]] == [
        s.start for s in every.segments[1:] if s.score > 0.9
    ]


def test_a_run_imports_no_heavy_library():
    code = (
        "import sys, rtseg_segmenters.trained.plugin; from rtseg_bench import Runner, Trace;"
        "print('numpy' in sys.modules); Runner('lexical-ta').predict([Trace('t', 'One. Two.')]);"
        "print({'torch', 'sklearn', 'scipy.optimize'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"set()"]


@pytest.mark.parametrize(("schema", "kappa"), [("rf", 0.5), ("ta", 0.45)])
def test_the_shipped_weights_beat_sentences(cli, gold_data, schema, kappa):
    arguments = ["-s", f"lexical-{schema}", "-s", "sentence", "-b", f"human-{schema}", "--json"]
    lexical, sentence = cli("run", *arguments).json
    assert lexical["exposure"] == "out-of-fold"
    assert lexical["metrics"]["boundary_f1"] > sentence["metrics"]["boundary_f1"]
    assert lexical["metrics"]["label_kappa"] >= kappa


def test_the_shipped_weights_are_small_and_never_saw_wide_rf():
    folders = [spec.weights for spec in rtseg_segmenters()]
    files = [path for folder in folders for path in folder.rglob("*.*")]
    assert sum(len(zlib.compress(path.read_bytes())) for path in files) < 17e6
    for folder in folders:
        assert "wide-rf" not in json.loads((folder / "manifest.json").read_text())["benchmarks"]


@pytest.mark.parametrize("labels", [("ask", "tell"), (None, None)])
def test_training_learns_another_convention(cli, jsonl, labels):
    gold = jsonl("gold.jsonl", *(steps(number, labels) for number in range(6)))
    assert cli("train", "-s", "lexical-rf", "-b", gold, "--out", "w").code == 0
    [row] = cli("run", "-s", "lexical-rf", "--set", "weights=w", "-b", gold, "--json").json
    assert row["metrics"]["boundary_f1"] == 1
    assert row["metrics"]["label_kappa"] == (1 if labels[0] else None)


@pytest.mark.parametrize(
    "examples",
    [
        [("Hi", [Segment(0, 2, "only")])],
        [("**", [Segment(0, 2, "only")]), ("好", [Segment(0, 1)])],
        [("No mark here at all", [Segment(0, 8, "only"), Segment(8, 19, "only")])] * 2,
    ],
)
def test_tiny_gold_gives_usable_weights(tmp_path, examples):
    gold = [GoldTrace(Trace(str(n), text), {"": own}) for n, (text, own) in enumerate(examples)]
    [segments] = trained(gold, tmp_path).segment([Trace("new", "One, two. Three?\n\n$x$")])
    assert {segment.label for segment in segments} == {"only"}
    assert all(0 <= segment.score <= 1 for segment in segments[1:])


def test_boundaries_that_cannot_be_learned_are_reported(tmp_path, caplog):
    gold = GoldTrace(Trace("t", "first this then that"), {"": [Segment(0, 11), Segment(11, 20)]})
    trained([gold], tmp_path)
    assert "1 of the gold's 1 boundaries" in caplog.text


def test_training_is_repeatable_and_keeps_no_text(tmp_path):
    gold = load_benchmark("starter-ta", 4).traces
    files = []
    for name, order in (("a", gold), ("b", gold[::-1])):
        trained(order, tmp_path / name)
        files.append([path.read_bytes() for path in sorted((tmp_path / name).iterdir())])
    assert files[0] == files[1]
    long_words = {word for word in gold[0].trace.text.split() if len(word) > 8}
    assert long_words
    assert not any(word.encode() in file for word in long_words for file in files[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [("model.json", '{"format_version": 0}'), ("cutter.safetensors", "not weights")],
)
def test_damaged_or_old_weights_are_refused(runner, tmp_path, name, content):
    shutil.copytree(runner.setup.weights, tmp_path / "w")
    (tmp_path / "w" / "full" / name).write_text(content)
    with pytest.raises(InputError, match="damaged or from another version"):
        Runner("lexical-rf", {"weights": tmp_path / "w"}).predict([Trace("t", "One.")])
