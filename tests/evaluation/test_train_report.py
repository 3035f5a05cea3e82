import pytest
from sklearn.metrics import precision_recall_fscore_support

from rtseg_bench import Runner, load_benchmark
from rtseg_bench.evaluation.train_report import check_for_slips


def gold(jsonl, *labels):
    """A trace for each label, which its third sentence has."""
    records = []
    for number, label in enumerate(labels):
        parts = {f"Why is it {number}? ": "ask", "It just is. ": "verification", "Enough.": label}
        segments = [{"text": text, "label": own} for text, own in parts.items()]
        records.append({"id": f"t{number}", "text": "".join(parts), "segments": segments})
    return jsonl("gold.jsonl", *records)


def test_train_prints_each_labels_count_and_out_of_fold_scores(cli, jsonl):
    path = gold(jsonl, *["ask"] * 5, "rare")
    done = cli("train", "-s", "lexical-rf", "-b", path, "--out", "w")
    rows = {words[0]: words[1:] for words in map(str.split, done.out.splitlines()) if words}

    traces = load_benchmark(path).traces
    predictions = Runner("lexical-rf", {"weights": "w"}).predict(each.trace for each in traces)
    wanted, found = [], []
    for each, prediction in zip(traces, predictions, strict=True):
        for labels, segments in ((wanted, each.annotations[""]), (found, prediction.segments)):
            text = each.trace.text
            labels += [s.label for s in segments for c in text[s.start : s.end] if c != " "]
    [precision], [recall], *_ = precision_recall_fscore_support(wanted, found, labels=["ask"])
    assert precision < 1
    assert rows["ask"] == ["11", f"{precision:.4f}", f"{recall:.4f}"]
    # Weights that had seen the only example could have known it.
    assert rows["rare"] == ["1", "-", "0.0000"]
    assert rows["gold"][0] == "1.0000"


@pytest.mark.parametrize("slip", ["verifcation", "Verificatoin", "verifications"])
def test_a_slip_is_an_error_before_any_training(cli, jsonl, tmp_path, slip):
    path = gold(jsonl, "ask", slip, "ask")
    done = cli("train", "-s", "lexical-rf", "-b", path, "--out", "w")
    assert done.code == 2
    assert all(word in done.err for word in ("gold.jsonl", "'t1'", slip, "'verification' 3 times"))
    assert not (tmp_path / "w").exists()


@pytest.mark.parametrize(
    "labels",
    [
        ["correct", "correct", "incorrect"],
        ["stage 1", "stage 1", "stage 2"],
        ["verifications", "verifications"],
    ],
)
def test_labels_that_are_only_alike_are_no_slip(jsonl, labels):
    benchmark = load_benchmark(gold(jsonl, *labels))
    check_for_slips([benchmark])
    assert set(labels) < set(benchmark.schema.labels)
