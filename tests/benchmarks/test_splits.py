import re

import pytest

from rtseg_bench import load_benchmark, run_benchmark, text_hash
from rtseg_bench.datasets.benchmark import hashes_in
from rtseg_bench.evaluation.scoring import annotator_agreement
from rtseg_benchmarks.reasoning_flow import human_rf
from rtseg_benchmarks.rt_seg_annotations import EXPORT, span_segment
from rtseg_benchmarks.sources import Source

COLUMNS = ["boundary_precision", "boundary_recall", "boundary_f1", "pk", "windowdiff"]


@pytest.mark.parametrize(
    ("split", "segmenter", "figures"),
    [
        ("human-rf", "paragraph", [0.9209, 0.6492, 0.7451, 0.1789, 0.2008]),
        ("human-rf", "punctuation", [0.9102, 0.9047, 0.9035, 0.0664, 0.0897]),
        ("human-ta", "paragraph", [0.6109, 0.6491, 0.5971, 0.2874, 0.3528]),
        ("human-ta", "punctuation", [0.6089, 0.9370, 0.7206, 0.2217, 0.2948]),
        ("r1-ta", "paragraph", [0.5176, 0.5814, 0.5013, 0.3517, 0.4325]),
        ("r1-ta", "punctuation", [0.4209, 1.0000, 0.5715, 0.3675, 0.5028]),
        ("wide-rf", "paragraph", [0.9553, 0.4048, 0.5431, 0.2778, 0.2963]),
        ("wide-rf", "punctuation", [0.7636, 0.9578, 0.8415, 0.0612, 0.1579]),
        ("human-episodes", "paragraph", [0.6551, 0.3141, 0.4163, 0.3115, 0.3519]),
        ("human-episodes", "punctuation", [0.4763, 0.9426, 0.6298, 0.3299, 0.4161]),
    ],
)
def test_reference_figures(gold_data, split, segmenter, figures):
    assert run_benchmark(segmenter, split)[COLUMNS].round(4).to_numpy().tolist() == [figures]


def test_the_annotators_agreement(gold_data):
    metrics = annotator_agreement(load_benchmark("human-ta"), 3).metrics
    assert [round(metrics[name], 4) for name in COLUMNS] == [0.7549, 0.7549, 0.7348, 0.2063, 0.2373]
    assert [round(metrics[name], 3) for name in ("label_accuracy", "label_kappa")] == [0.536, 0.442]


def test_the_base_units_reach_their_marks(gold_data):
    scores = run_benchmark(["sentence", "clause"], ["human", "wide-rf"])
    scores = scores.set_index(["segmenter", "benchmark"])
    assert scores.boundary_f1["sentence", "human-rf"] >= 0.91
    assert scores.boundary_f1["sentence", "wide-rf"] >= 0.92
    assert scores.boundary_recall["clause", "human-ta"] >= 0.96
    ratio = scores.segment_ratio
    assert ratio["clause", "human-ta"] <= 2 * ratio["sentence", "human-ta"]


def test_varieds_pinned_hashes(gold_data):
    assert load_benchmark("varied-rf").hashes == hashes_in(["varied-rf"])


@pytest.mark.parametrize(
    ("name", "traces", "questions", "segments"),
    [
        ("human-rf", 31, 31, 2116),
        ("human-ta", 31, 31, 1184 + 1582),
        ("r1-ta", 40, 10, 2718),
        ("wide-rf", 229, 54, 33792),
        ("science-rf", 575, 148, 62947),
        ("human-episodes", 38, 38, 1711),
    ],
)
def test_sizes_and_pinned_text_hashes(gold_data, name, traces, questions, segments):
    gold = load_benchmark(name).traces
    assert len(gold) == traces
    assert len({each.trace.question for each in gold}) == questions
    assert sum(len(own) for each in gold for own in each.annotations.values()) == segments
    texts = [text for each in gold for text in (each.trace.text, each.trace.question)]
    assert {*map(text_hash, texts)} == hashes_in([name])


def test_every_human_ta_span_is_the_text_that_its_annotator_saw(gold_data):
    def bare(text):
        return re.sub(r"[\s\\]", "", text.replace("\\n", ""))

    texts = {gold.trace.id: gold.trace.text for gold in human_rf()}
    for task in Source.pinned("rt-seg").read(EXPORT.__eq__)[EXPORT]:
        text = texts[task["data"]["origin_id"]]
        for span in (region["value"] for own in task["annotations"] for region in own["result"]):
            start, end, *_ = span_segment(span, text, task["data"]["offsets"])
            assert bare(text[start:end]) == bare(span["text"])


def test_the_starter_split():
    rf, ta = (load_benchmark(f"starter-{schema}").traces for schema in ("rf", "ta"))
    assert [gold.trace for gold in rf] == [gold.trace for gold in ta]
    assert len(rf) == 12
    for gold in (*rf, *ta):
        text = gold.trace.text
        assert 1000 <= len(text) <= 2500
        assert "".join(text[s.start : s.end] for s in gold.annotations[""] if s.label) == text
