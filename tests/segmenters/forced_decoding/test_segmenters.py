"""The segmenters from text to segments: the cache, and faults."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from transformers import AutoConfig, AutoModel

from rtseg_bench import Context, InputError, OutputCache, Segment, Trace
from rtseg_bench.plugins.segmenter import imported
from rtseg_segmenters.forced_decoding.plugin import rtseg_segmenters
from rtseg_segmenters.models.causal import language_model
from rtseg_segmenters.rules.punctuation import punctuation_boundaries

SPECS = {spec.name: spec for spec in rtseg_segmenters()}
AT_PUNCTUATION = ["surprisal", "entropy", "topk-shift", "flatness"]


def segmenter(name, context=None, **settings):
    spec = SPECS[name]
    return imported(spec.factory)(spec.options(**settings), context or Context())


def test_all_segmenters_share_one_pass_of_the_default_model(traces):
    context, trace = Context(), traces[0]
    for name in SPECS:
        [segments] = segmenter(name, context).segment([trace])
        assert "".join(trace.text[s.start : s.end] for s in segments) == trace.text
        cuts = {s.start for s in segments[1:]}
        assert cuts
        assert name not in AT_PUNCTUATION or cuts < set(punctuation_boundaries(trace.text))
        assert all(s.score > 0 and s.label is None for s in segments[1:])
    assert (context.cache.misses, context.cache.hits) == (1, len(SPECS) - 1)


@pytest.mark.parametrize("name", AT_PUNCTUATION)
@pytest.mark.parametrize("model_type", ["llama", "gpt2"])
def test_traces_without_candidates_are_one_segment(new_folder, name, model_type):
    texts = ["", " ", "x", "no stop in sight " * 30, "One. Two.", "\n\n\n"]
    found = segmenter(name, model_name=new_folder(model_type)).segment(
        [Trace("t", t) for t in texts]
    )
    assert found == [[Segment(0, len(text))] if text else [] for text in texts]


def test_cache_keeps_signals_never_decisions(llama, traces, monkeypatch):
    context = Context()
    [few] = segmenter("surprisal", context, model_name=llama).segment(traces[:1])
    monkeypatch.delattr(language_model, "load")
    [many] = segmenter("surprisal", context, model_name=llama, quantile=80).segment(traces[:1])
    assert {s.start for s in few} < {s.start for s in many}


def test_cache_key_covers_all_that_shapes_the_signals(llama, new_folder, tmp_path, monkeypatch):
    context, folder = Context(), shutil.copytree(llama, tmp_path / "model")
    computed, signals = [], language_model.LanguageModel.signals
    monkeypatch.setattr(
        language_model.LanguageModel, "signals", lambda *args: computed.append(1) or signals(*args)
    )

    def is_computed(text="So. Then.", question=None, **changes):
        computed.clear()
        settings = {"model_name": str(folder), "dtype": "float32"} | changes
        segmenter("topk-shift", context, **settings).segment([Trace("t", text, question)])
        return bool(computed)

    assert is_computed()
    assert not is_computed(window=3, quantile=50)
    assert is_computed(text="So. Thus.")
    assert is_computed(question="Why?")
    assert is_computed(dtype="bfloat16")
    assert is_computed(system_prompt="Read.")
    assert is_computed(max_kv_tokens=None)
    assert is_computed(top_k=5)
    shutil.copy(f"{new_folder(seed=1)}/model.safetensors", folder)
    assert is_computed()
    (folder / "chat_template.jinja").write_text("{{ messages }}")
    assert is_computed()


def test_a_repeated_run_imports_no_transformers(llama, tmp_path):
    path, trace = tmp_path / "cache.sqlite", Trace("t", "So. Then.")
    segmenter("entropy", Context(OutputCache(path)), model_name=llama).segment([trace])
    script = f"""
import pathlib, sys
from rtseg_bench import Context, OutputCache, Trace
from rtseg_segmenters.forced_decoding.plugin import rtseg_segmenters
options = rtseg_segmenters()[0].options(model_name={llama!r})
print("torch" in sys.modules, "numpy" in sys.modules)
from rtseg_segmenters.forced_decoding.segmenters import Surprisal
Surprisal(options, Context(OutputCache(pathlib.Path({str(path)!r})))).segment([{trace!r}])
print("transformers" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["False"] * 3, "")


def test_loading_is_silent_and_timed_apart(new_folder, traces, capfd):
    context, folder = Context(), new_folder("gpt2", seed=2, max_position_embeddings=64)
    capfd.readouterr()
    segmenter("surprisal", context, model_name=folder).segment(
        [replace(traces[0], text="So. " * 50)]
    )
    assert capfd.readouterr() == ("", "")
    assert context.loading_seconds > 0
    assert context.counts == {"shortened prompts": 1}


def test_a_model_that_is_not_causal_is_refused(new_folder, new_tokenizer, tmp_path):
    config = AutoConfig.for_model("bert", hidden_size=12, num_hidden_layers=1, vocab_size=608)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    new_tokenizer().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="has no weights for"):
        segmenter("surprisal", model_name=str(tmp_path)).segment([Trace("t", "So.")])
    AutoConfig.for_model("t5").save_pretrained(tmp_path)
    with pytest.raises(InputError, match="not a causal language model: its type is t5"):
        segmenter("surprisal", model_name=str(tmp_path)).segment([Trace("t", "So.")])
    with pytest.raises(InputError, match="not a causal"):
        segmenter("surprisal", model_name=new_folder("bert")).segment([Trace("t", "So.")])
