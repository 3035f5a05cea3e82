"""Both against their descriptions, written out plainly on the models' own outputs."""

import numpy as np
import pytest
import torch
from sklearn.cluster import HDBSCAN
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rtseg_bench import Runner, Trace, assert_conforms, boundaries
from rtseg_segmenters.models import embeddings
from rtseg_segmenters.units import sentences

CATS = [f"The cat {verb} on the sofa. " for verb in ("sleeps", "naps", "lies", "purrs", "rests")]
PRIMES = [f"The number {n} is prime. " for n in (2, 3, 5, 7, 11)]


def cuts(name, traces, **options):
    found = Runner(name, options).predict(traces)
    assert not any(each.error for each in found)
    return [boundaries(t.text, each.segments) for t, each in zip(traces, found, strict=True)]


def units_of(text):
    spans = sentences(text)
    return [start for start, _ in spans], [text[start:end].strip() for start, end in spans]


def test_topic_conforms():
    assert_conforms("topic", {"min_cluster_size": 2})


def test_topic_cuts_where_the_subject_changes():
    trace = Trace("t", "".join(CATS + PRIMES))
    assert cuts("topic", [trace], min_cluster_size=4) == [[len("".join(CATS))]]
    assert cuts("topic", [trace]) == [[]]


def test_topic_is_its_description(traces):
    text = "\n\n".join(trace.text for trace in traces[:4])
    starts, units = units_of(text)
    vectors, _ = embeddings.load(Runner("topic").segmenter.checkpoint).embed(units)
    centred = vectors.astype(float) - vectors.astype(float).mean(0)
    reduced = centred @ np.linalg.svd(centred, full_matrices=False)[2][:5].T
    topics = HDBSCAN(min_cluster_size=8, copy=True).fit_predict(reduced)
    expected = [starts[i] for i in range(1, len(units)) if topics[i] != topics[i - 1]]
    assert expected
    assert cuts("topic", [Trace("t", text)], min_cluster_size=8) == [expected]


def test_entailment_conforms(tiny_bart):
    assert_conforms("entailment", {"model_name": tiny_bart})


@pytest.mark.parametrize("max_drop", [0.1, 0.15])
@torch.no_grad()
def test_entailment_is_its_description(tiny_bart, traces, max_drop):
    model = AutoModelForSequenceClassification.from_pretrained(tiny_bart)
    tokenizer = AutoTokenizer.from_pretrained(tiny_bart)

    def support(step, unit):
        encoded = tokenizer(" ".join(step[-2:]), unit, truncation=True, return_tensors="pt")
        _, neutral, entailment = model(**encoded).logits[0].softmax(0).tolist()
        return entailment + 0.4 * neutral

    def plain(text):
        starts, units = units_of(text)
        step, a, found = units[:1], 0.85, []
        for i in range(1, len(units)):
            supports = [support(step, unit) for unit in units[i : i + 2]]
            if max(supports) >= max(0.25, a - max_drop):
                step, a = [*step, units[i]], 0.7 * a + 0.3 * supports[0]
            else:
                step, a, found = [units[i]], 0.85, [*found, starts[i]]
        return found

    some = [*traces[:2], Trace("blank", " ")]
    found = cuts("entailment", some, model_name=tiny_bart, max_drop=max_drop)
    assert found == [plain(trace.text) for trace in some]
    assert 0 < len(found[0]) < len(sentences(some[0].text)) - 1


def test_entailment_with_the_real_model():
    step = "The cat sleeps on the sofa. A cat is asleep. "
    assert cuts("entailment", [Trace("t", step + "No animal is sleeping.")]) == [[len(step)]]
