import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from rtseg_bench import OutputCache, Runner, Segment, Trace, load_benchmark
from rtseg_segmenters.models import batches, embeddings

CATS = "The cat sleeps on the sofa. A kitten naps on the couch. "
PRIMES = "Seven is a prime number. Eleven is also a prime."


def segment(text, cache=None, **options):
    [segments] = Runner("semantic-shift", options, cache).segmenter.segment([Trace("t", text)])
    return segments


def test_it_cuts_where_the_topic_changes():
    first, second = segment(CATS + PRIMES, threshold=0.3)
    assert (first.start, second.start, second.end) == (0, len(CATS), len(CATS + PRIMES))
    assert first.score is None
    assert second.score > 0.7


@pytest.mark.parametrize(("threshold", "count"), [(-1, 1), (1, 4)])
def test_the_threshold_runs_from_no_cuts_to_all(threshold, count):
    assert len(segment(CATS + PRIMES, threshold=threshold)) == count


def test_a_unit_is_compared_with_the_mean_of_its_running_segment(monkeypatch):
    angles = {"Aa.": 0, "Bb.": 40, "Cc.": 60, "Dd.": 90, "Ee.": 130}

    def embed(self, texts):
        radians = np.radians([angles[text] for text in texts])
        return np.column_stack([np.cos(radians), np.sin(radians)]), [False] * len(texts)

    monkeypatch.setattr(embeddings.Embedder, "embed", embed)
    # Cc is 60 degrees from the first unit but 40 from the mean; Dd is only 30 from its neighbour.
    first, second = segment(" ".join(angles), threshold=np.cos(np.radians(45)))
    mean = np.angle(np.exp(1j * np.radians([0, 40, 60])).sum())
    assert (first.end, second.end) == (12, 19)
    assert second.score == pytest.approx(1 - np.cos(np.pi / 2 - mean))


@pytest.mark.parametrize("padded", [False, True], ids=["as on a CPU", "as on a GPU"])
def test_embeddings_are_the_mean_of_the_models_token_states(monkeypatch, padded):
    monkeypatch.setattr(batches, "pads", lambda device: padded)
    checkpoint = Runner("semantic-shift").segmenter.checkpoint
    model, tokenizer = checkpoint.load_model(AutoModel), checkpoint.load(AutoTokenizer)
    texts = ["So x = 4.", "Yes.", "a [SEP] b 🙂", "word " * 300]
    with torch.no_grad():
        inputs = [tokenizer(t, truncation=True, max_length=256, return_tensors="pt") for t in texts]
        means = torch.cat([model(**each).last_hidden_state.mean(1) for each in inputs])

    vectors, truncated = embeddings.load(checkpoint).embed(texts)

    np.testing.assert_allclose(vectors, means / means.norm(dim=1, keepdim=True), atol=1e-5)
    assert truncated == [False, False, False, True]


def test_clauses_give_finer_cuts():
    text = "The cat sleeps on the sofa all day long, but seven is a prime number in any base."
    assert [len(segment(text, seg_base_unit=unit)) for unit in ("sent", "clause")] == [1, 2]


def test_blank_text_has_no_cuts():
    assert segment("") == []
    assert segment(" \n") == [Segment(0, 2)]


def test_cuts_do_not_depend_on_the_batch():
    traces = [gold.trace for gold in load_benchmark("starter-rf", limit=2).traces]
    traces.insert(1, Trace("blank", " "))
    together = Runner("semantic-shift").segmenter.segment(traces)
    for trace, segments in zip(traces, together, strict=True):
        assert [s[:2] for s in segment(trace.text)] == [s[:2] for s in segments]


def test_a_new_threshold_loads_no_weights_and_still_counts_cut_units(monkeypatch):
    cache, text = OutputCache(), CATS + "Word " * 300
    segment(text, cache)
    monkeypatch.setattr(embeddings, "load", lambda _: pytest.fail("loaded weights"))
    runner = Runner("semantic-shift", {"threshold": 1}, cache)
    assert len(runner.segmenter.segment([Trace("t", text)])[0]) == 3
    assert runner.context.counts == {"truncated_units": 1}
