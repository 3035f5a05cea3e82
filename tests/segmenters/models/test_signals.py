"""The pass against plain references, for each kind of model."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy
from transformers import AutoModelForCausalLM, Mistral3Config, Mistral3ForConditionalGeneration

from benchmarks.speed.forced_decoding import SIGNALS, gpu_rows, plain_loop
from rtseg_bench import Context, InputError, Trace
from rtseg_segmenters.forced_decoding.rule import mean_shifts
from rtseg_segmenters.models.causal import attention, reductions, rolling
from rtseg_segmenters.models.causal.language_model import LanguageModel, load
from rtseg_segmenters.models.causal.options import ReaderOptions
from rtseg_segmenters.models.causal.reader import Reader
from rtseg_segmenters.models.causal.tokens import Tokens
from rtseg_segmenters.models.checkpoint import Checkpoint
from tests.tiny_models import TINY, own_surprisal

MOE = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
ROLLING = {
    "llama": ("llama", {}),
    "qwen2.5": ("qwen2", {"sliding_window": 131072, "use_sliding_window": False}),
    "qwen2.5-1m": (
        "qwen2",
        {
            "max_position_embeddings": 1_010_000,
            "rope_theta": 1e7,
            "sliding_window": 32768,
            "dual_chunk_attention_config": {
                "chunk_size": 262144,
                "local_size": 8192,
                "original_max_position_embeddings": 262144,
            },
        },
    ),
    "mixtral": ("mixtral", {"num_local_experts": 4}),
    "qwen3": ("qwen3", {"head_dim": 16}),
    "qwen3-moe": ("qwen3_moe", MOE),
    "yarn": ("qwen2", {"rope_parameters": {"rope_type": "yarn", "factor": 4.0, "rope_theta": 1e4}}),
    "own window inside the trace's": ("mistral", {"sliding_window": 20}),
    "own window across the prompt": ("mistral", {"sliding_window": 50}),
    "own window in one layer": (
        "qwen2",
        {"use_sliding_window": True, "sliding_window": 50, "max_window_layers": 1},
    ),
    "own window with experts": (
        "qwen3_moe",
        MOE | {"use_sliding_window": True, "sliding_window": 50},
    ),
}
OVERLAPPING = {
    "learned positions": ("gpt2", {}),
    "soft-capping": (
        "gemma2",
        {
            "head_dim": 8,
            "query_pre_attn_scalar": 1,
            "attn_logit_softcapping": 2.0,
            "final_logit_softcapping": 3.0,
            "sliding_window": 20,
        },
    ),
    "scaled logits": ("granite", {"logits_scaling": 4.0}),
    "multiplied logits": ("cohere", {"logit_scale": 0.5}),
    "alibi": ("bloom", {}),
    "no attention": ("mamba", {}),
}
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def random_tokens(prompt, length, window, shared=0):
    ids = np.random.default_rng(0).integers(2, 600, prompt + length).tolist()
    return Tokens(ids[:prompt], ids[prompt:], np.arange(length) + 1, window, shared)


def read(trace, **settings):
    """The segmenters' signals, and the tokens and a separate plain model for a reference."""
    options = ReaderOptions(**{"dtype": "float32"} | settings)
    [signals] = Reader(options, Context()).signals([trace])
    checkpoint = Checkpoint.resolve(options, Context())
    tokens = load(checkpoint)[0].encode(trace, options.system_prompt, options.max_kv_tokens)
    model = checkpoint.load_model(AutoModelForCausalLM, attn_implementation="eager")
    return signals._asdict(), tokens, model


def assert_same(found, expected, tolerance=3e-4):
    for name in SIGNALS:
        np.testing.assert_allclose(found[name], expected[name], atol=tolerance, err_msg=name)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(rolling, "CPU_BLOCK", 48)
    monkeypatch.setattr(attention, "TILE", 16)
    monkeypatch.setattr(reductions, "CPU_CHUNKS", (608 * 40, 608 * 16))
    monkeypatch.setattr(reductions, "SHIFT_CHUNK", 7)


@pytest.mark.parametrize("name", ROLLING)
def test_rolling_window_equals_the_plain_loop(name, new_folder, traces, small_blocks):
    model_type, config = ROLLING[name]
    trace = Trace("t", traces[0].text[:300], "Why?")
    found, tokens, model = read(
        trace, model_name=new_folder(model_type, **config), max_kv_tokens=40
    )
    assert len(tokens.trace) > 3 * tokens.window == 120
    assert_same(found, plain_loop(model, tokens))


@pytest.mark.parametrize("kernel", [attention._by_products, attention._fused])
@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 70), st.integers(1, 40), st.data())
def test_any_prompt_window_and_block_size(new_model, kernel, prompt, length, window, tile, data):
    tokens = random_tokens(prompt, length, window, data.draw(st.integers(0, prompt - 1)))
    model = new_model()
    expected = plain_loop(model, tokens)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rolling, "CPU_BLOCK", data.draw(st.integers(1, 80)))
        patch.setattr(attention, "TILE", tile)
        patch.setattr(attention, "_by_products", kernel)
        assert_same(LanguageModel(model).signals([tokens], 20)[0], expected)


def test_default_model_equals_the_plain_loop(traces):
    trace = replace(traces[0], text=traces[0].text[:110])
    found, tokens, model = read(trace, max_kv_tokens=16)
    assert len(tokens.trace) > 30
    assert_same(found, plain_loop(model, tokens))
    assert found["surprisal"].mean() < 4


def test_null_sees_the_whole_trace(llama, traces):
    found, tokens, model = read(traces[0], model_name=llama, max_kv_tokens=None)
    assert tokens.window == len(tokens.trace) > 512
    logits = model(torch.tensor([[*tokens.prompt, *tokens.trace]])).logits[0].detach()
    shares = logits[len(tokens.prompt) - 1 : -1].softmax(-1)
    np.testing.assert_allclose(found["entropy"], entropy(shares, axis=1), atol=3e-4)


@pytest.mark.parametrize("max_kv_tokens", [None, 512])
def test_window_stops_at_the_position_limit(new_folder, traces, max_kv_tokens):
    folder = new_folder(max_position_embeddings=128)
    trace = Trace("t", traces[0].text[:500])
    found, tokens, model = read(trace, model_name=folder, max_kv_tokens=max_kv_tokens)
    assert len(tokens.prompt) + tokens.window == 128 < len(tokens.trace)
    assert_same(found, plain_loop(model, tokens))


def test_no_drift_along_a_very_long_trace(new_model):
    """Two layers forget all before two windows, so a repeated passage must read the same."""
    passage = random_tokens(10, 100, 30)
    tokens = replace(passage, trace=passage.trace * 400)
    [found] = LanguageModel(new_model()).signals([tokens], 20)
    assert_same(
        {name: found[name][-100:] for name in SIGNALS},
        {name: found[name][100:200] for name in SIGNALS},
        3e-5,
    )


@pytest.mark.parametrize("name", OVERLAPPING)
def test_other_models_give_their_own_logits(name, new_folder, traces, small_blocks):
    model_type, config = OVERLAPPING[name]
    trace = Trace("t", traces[0].text[:130])
    folder = new_folder(model_type, **config)
    found, tokens, model = read(trace, model_name=folder, max_kv_tokens=16, system_prompt="Hi")
    assert len(tokens.trace) > 48
    for index, token in enumerate(tokens.trace):
        start = next(start for start in range(0, index + 1, 4) if index - start <= 16)
        ids = torch.tensor([[*tokens.prompt, *tokens.trace[start:index]]])
        shares = model(ids).logits[0, -1].detach().softmax(-1)
        assert found["surprisal"][index] == pytest.approx(-shares[token].log().item(), abs=3e-4)
        assert found["entropy"][index] == pytest.approx(entropy(shares), abs=3e-4)


def test_seams_of_overlapping_windows_attract_no_cuts(traces):
    options = ReaderOptions(model_name="distilbert/distilgpt2", max_kv_tokens=128, system_prompt="")
    text = "\n\n".join(trace.text for trace in traces[:4])
    [found] = Reader(options, Context()).signals([Trace("t", text)])
    places = np.arange(160, len(found.ends) - 30)
    assert len(found.ends) > 1024 + 512  # Past the model's learned positions.
    at_seam = places % 32 == 1
    for strengths in (
        mean_shifts(found.surprisal, 15),
        mean_shifts(found.entropy, 30),
        found.shift,
    ):
        ranks = strengths[places].argsort().argsort() / len(places)
        for cut in (ranks[at_seam] < 0.1, ranks[at_seam] > 0.9):
            assert cut.mean() < 0.1 + 3 * np.sqrt(0.1 * 0.9 / at_seam.sum())
        assert ranks[at_seam].mean() == pytest.approx(0.5, abs=0.1)


def test_offloaded_layers_give_the_same_signals(new_folder, tmp_path):
    folder, tokens = new_folder("mixtral", num_local_experts=4), random_tokens(10, 60, 20)
    places = {"model.layers.1": "disk", "model.embed_tokens": "disk", "lm_head": "disk"}
    places |= dict.fromkeys(["model.layers.0", "model.norm", "model.rotary_emb"], "cpu")
    model = AutoModelForCausalLM.from_pretrained(folder, device_map=places, offload_folder=tmp_path)
    expected = plain_loop(AutoModelForCausalLM.from_pretrained(folder), tokens)
    assert_same(LanguageModel(model).signals([tokens], 20)[0], expected)


def test_mistral3_reads_text(new_tokenizer, tmp_path):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8}
    config = Mistral3Config(
        text_config=TINY | {"model_type": "mistral", "head_dim": 8, "initializer_range": 0.25},
        vision_config=vision | {"model_type": "pixtral", "num_attention_heads": 2},
    )
    model = Mistral3ForConditionalGeneration(config).eval()
    model.save_pretrained(tmp_path)
    new_tokenizer().save_pretrained(tmp_path)
    options = ReaderOptions(model_name=str(tmp_path), dtype="float32")
    trace = Trace("t", "So the sum is 4. Then we stop.")
    [found] = Reader(options, Context()).signals([trace])
    tokens = load(Checkpoint.resolve(options, Context()))[0].encode(
        trace, options.system_prompt, 512
    )
    np.testing.assert_allclose(found.surprisal, own_surprisal(model, tokens), atol=3e-4)


@pytest.mark.parametrize(("vocabulary", "top_k"), [(608, 1), (608, 50), (601, 20), (64, 64)])
def test_top_k_for_any_vocabulary(vocabulary, top_k):
    logits = torch.randn(9, vocabulary, generator=torch.manual_seed(0))
    expected = logits.topk(top_k)
    assert all(map(torch.equal, reductions._top(logits, top_k), expected))


def test_logits_are_reduced_in_float32_and_may_rule_tokens_out():
    logits = torch.tensor([[200, 201, -torch.inf, 199]], dtype=torch.bfloat16)
    found = reductions.token_signals(logits, [0], torch.clone, 4, 20)
    shares = np.exp([0, 1, -1]) / np.exp([0, 1, -1]).sum()
    assert found["surprisal"] == pytest.approx([-np.log(shares[0])], abs=1e-6)
    assert found["entropy"] == pytest.approx([entropy(shares)], abs=1e-6)


def test_disjoint_top_k_sets_tie_exactly():
    logits = torch.randn(50, 64, generator=torch.manual_seed(0))
    logits[::2, :32] += 100
    logits[1::2, 32:] += 100
    shift = reductions.token_signals(logits, [0] * 50, torch.clone, 64, 20)["shift"]
    assert set(shift[1:]) == {np.float32(np.sqrt(np.log(2)))}


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_nan_is_an_error(new_model, value):
    model, tokens = new_model(), [random_tokens(5, 20, 20)]
    model.model.layers[1].mlp.down_proj.weight.data[3, 3] = value
    language_model = LanguageModel(model)
    with pytest.raises(FloatingPointError, match="NaN"):
        language_model.signals(tokens, 20)
    with pytest.raises(FloatingPointError, match="NaN"):
        language_model.pooled_states(tokens, [[(0, 20)]], [2])


@pytest.mark.parametrize("model_type", ["llama", "gpt2"])
def test_pooled_states_are_means_of_the_models_hidden_states(new_folder, model_type):
    folder, trace = new_folder(model_type), Trace("t", "So the sum is √2.\n\nThen we stop. Good.")
    _, tokens, model = read(trace, model_name=folder)
    output = model(torch.tensor([[*tokens.prompt, *tokens.trace]]), output_hidden_states=True)
    states = torch.cat(output.hidden_states).detach()[[2, 0, 1], len(tokens.prompt) :]
    spans = [(0, 19), (19, 19), (19, 33), (33, 38)]
    reader = Reader(ReaderOptions(model_name=folder, dtype="float32"), Context())
    pooled, empty = reader.pooled_states([trace, Trace("e", "")], [spans, []], [2, 0, 1])
    assert pooled.counts.sum() == len(tokens.trace)
    assert empty.means.shape == (0, 3, 32)
    for (start, end), means, count in zip(spans, *pooled, strict=True):
        inside = (start < tokens.ends) & (tokens.ends <= end)
        assert count == inside.sum()
        expected = states[:, inside].sum(1) / max(count, 1)
        np.testing.assert_allclose(means, expected, rtol=2**-8, atol=1e-4)
    with pytest.raises(InputError, match="layers 0 to 2"):
        reader.pooled_states([trace], [spans], [12, 18])


def test_pooled_states_stop_at_the_deepest_layer_asked_for(new_model):
    model, calls = new_model(), []
    language_model = LanguageModel(model)
    for module in (*model.model.layers, model.lm_head):
        module.register_forward_hook(lambda module, *_: calls.append(module))
    language_model.pooled_states([random_tokens(5, 20, 20)], [[(0, 20)]], [1])
    assert calls == [model.model.layers[0]]


def test_the_fused_kernel_gets_no_keys_or_values_of_stride_zero(new_model, monkeypatch):
    strides, kernel = set(), attention.scaled_dot_product_attention

    def spy(query, keys, values, *args, **settings):
        strides.update(keys.stride(), values.stride())
        return kernel(query, keys, values, *args, **settings)

    monkeypatch.setattr(attention, "scaled_dot_product_attention", spy)
    monkeypatch.setattr(attention, "_by_products", attention._fused)
    LanguageModel(new_model()).signals([random_tokens(10, 55, 20)], 20)
    assert min(strides) > 0


@needs_cuda
# With the prompt's 50, the first five leave a last tile of 1 modulo 64 rows.
@pytest.mark.parametrize("length", [25, 89, 527, 975, 4111, 5000])
@pytest.mark.parametrize("model_type", ["qwen2", "mixtral", "gpt2"])
def test_cuda_matches_the_cpu(new_model, model_type, length):
    model, tokens = new_model(model_type), [random_tokens(50, length, 512, shared=10)]
    # The last token's state predicts nothing, and shows only when pooled.
    spans = [[(length - 1, length)]]
    on_cuda, on_cpu = LanguageModel(deepcopy(model).cuda()), LanguageModel(model)
    [found], [expected] = (each.signals(tokens, 608) for each in (on_cuda, on_cpu))
    assert_same(found, expected, 2e-3)
    found, expected = (
        torch.from_numpy(each.pooled_states(tokens, spans, [2])[0]["means"]).view(torch.bfloat16)
        for each in (on_cuda, on_cpu)
    )
    torch.testing.assert_close(found, expected, atol=2e-3, rtol=2**-7)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_gpu_benchmark_runs_at_a_tiny_shape(device, monkeypatch):
    monkeypatch.setattr("benchmarks.speed.ceiling._SIZES", {"cpu": [64]})
    monkeypatch.setattr("benchmarks.speed.ceiling._SECONDS_A_SIZE", 0)
    shape = {"vocab_size": 256, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
    rows = gpu_rows(device, shape | {"num_attention_heads": 2, "num_key_value_heads": 1}, 1600)
    assert [row.value < 1e-3 for row in rows if "CPU's" in row.measure] == [True] * 3
    assert all(row.value > 0 for row in rows if "CPU's" not in row.measure)
