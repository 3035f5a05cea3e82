import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from rtseg_bench import Context, InputError, Runner, Trace, load_benchmark
from rtseg_segmenters.trained.options import ProbeOptions
from rtseg_segmenters.trained.parsed_traces import ParsedTraces
from rtseg_segmenters.trained.segmenters import Probe
from rtseg_segmenters.trained.states import StateReader
from rtseg_segmenters.trained.training import train_probe


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="module")
def new_model(tmp_path_factory):
    """A tiny random model that reads a byte at a time."""

    def build(seed):
        folder, bytewise = tmp_path_factory.mktemp("model"), ByteLevelBPETokenizer()
        bytewise.train_from_iterator([], show_progress=False)
        PreTrainedTokenizerFast(tokenizer_object=bytewise._tokenizer).save_pretrained(folder)
        torch.manual_seed(seed)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        config = LlamaConfig(vocab_size=256, num_hidden_layers=3, **sizes)
        LlamaForCausalLM(config).save_pretrained(folder)
        return str(folder)

    return build


@pytest.fixture(scope="module")
def options(new_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    options = ProbeOptions(model_name=new_model(0), layers=(1, 2), dtype="float32", weights=folder)
    train_probe(options, Context(), load_benchmark("starter-rf", 3).traces, None, folder)
    return options


def test_states_are_means_of_the_models_own(options):
    text, prompt = "So it is, then. Done now.\n", f"{options.system_prompt}\n\n"
    states = StateReader(options, Context()).read(ParsedTraces([Trace("t", text)]))

    ids = AutoTokenizer.from_pretrained(options.model_name)(prompt + text, return_tensors="pt")
    with torch.inference_mode():
        model = LlamaForCausalLM.from_pretrained(options.model_name)
        layers = model(ids.input_ids, output_hidden_states=True).hidden_states
    own = (layers[1] + layers[2])[0, len(prompt) :].numpy() / 2
    for found, spans in [
        (states.means, [(0, 10), (10, 16), (16, 26)]),
        (states.heads, [(0, 6), (10, 16), (16, 24)]),
        (states.tails, [(8, 10), (14, 16), (24, 26)]),
        (states.merged(np.array([0, 2, 3])), [(0, 16), (16, 26)]),
    ]:
        assert found == pytest.approx(np.array([own[a:b].mean(0) for a, b in spans]), abs=3e-4)


def test_any_trace_is_tiled_whatever_its_batch(options):
    texts = ["", " \n", "<think>", "x", "\ud83d, 好。", "First, add.\n\n- Then $x$.\n\n---"]
    traces = [Trace(str(number), text) for number, text in enumerate(texts)]
    together = Probe(options, Context()).segment(traces)
    assert together == [Probe(options, Context()).segment([trace])[0] for trace in traces]
    for text, segments in zip(texts, together, strict=True):
        assert "".join(text[s.start : s.end] for s in segments) == text
        assert all(0 <= segment.score <= 1 for segment in segments[1:])


@pytest.mark.parametrize(
    "change", [{"layers": (2, 3)}, {"system_prompt": "Read."}, {"max_kv_tokens": None}]
)
def test_states_read_otherwise_are_refused(options, change):
    with pytest.raises(InputError, match=f"fitted on .* with {next(iter(change))}"):
        Probe(options.model_copy(update=change), Context())


def test_the_layers_and_window_are_those_of_the_weights(options):
    traces = [Trace("t", "First, add. Then check it.")]
    unstated = options.model_copy(update={"layers": "auto"})
    assert Probe(unstated, Context()).segment(traces) == Probe(options, Context()).segment(traces)


def test_another_model_is_refused(options, new_model):
    other = {"model_name": new_model(1)}
    with pytest.raises(InputError, match="rtseg-bench train"):
        Probe(options.model_copy(update=other), Context())
    with pytest.raises(InputError, match="fitted on HuggingFaceTB/SmolLM2-135M-Instruct"):
        Runner("probe-ta", other).predict([Trace("t", "One.")])


def test_the_shipped_probes_share_a_pass_and_label_well():
    gold = load_benchmark("starter-rf", 2).traces
    traces, rf = [each.trace for each in gold], Runner("probe-rf")
    right = [
        found.label == wanted.label
        for each, prediction in zip(gold, rf.predict(traces), strict=True)
        for wanted in each.annotations[""]
        for found in prediction.segments
        if found.start <= (wanted.start + wanted.end) / 2 < found.end
    ]
    assert np.mean(right) > 0.55
    [outcome] = Runner("probe-ta", cache=rf.context.cache).stream(traces)
    assert (outcome.usage.cache_hits, outcome.usage.cache_misses) == (2, 0)
