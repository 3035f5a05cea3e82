import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from rtseg_bench import load_benchmark

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
TINY = {
    "vocab_size": 608,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "bos_token_id": 0,
    "eos_token_id": 1,
    "pad_token_id": None,
}


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Threads only slow tiny models down, and badly so on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="package")
def traces():
    return [gold.trace for gold in load_benchmark("starter-rf").traces]


@pytest.fixture(scope="package")
def new_tokenizer(traces):
    bpe = ByteLevelBPETokenizer()
    texts, markers = [trace.text for trace in traces], ["<|im_start|>", "<|im_end|>"]
    bpe.train_from_iterator(texts, vocab_size=600, special_tokens=markers, show_progress=False)
    bpe.add_tokens(["<think>"])

    def build(chat_template=CHATML):
        return PreTrainedTokenizerFast(tokenizer_object=bpe._tokenizer, chat_template=chat_template)

    return build


@pytest.fixture(scope="package")
def new_model():
    """A tiny random model whose weights are large enough for context and position to matter."""

    def build(model_type="llama", seed=0, **settings):
        torch.manual_seed(seed)
        model = AutoModelForCausalLM.from_config(
            AutoConfig.for_model(model_type, **TINY | settings)
        )
        for name, weights in model.named_parameters():
            if "norm" not in name.lower() and "ln_" not in name:
                weights.data.normal_(std=0.25)
        return model.eval()

    return build


@pytest.fixture(scope="package")
def new_folder(tmp_path_factory, new_model, new_tokenizer):
    def build(*args, **settings):
        folder = tmp_path_factory.mktemp("model")
        new_model(*args, **settings).save_pretrained(folder)
        new_tokenizer().save_pretrained(folder)
        return str(folder)

    return build


@pytest.fixture(scope="package")
def llama(new_folder):
    return new_folder()
