"""Fixtures of tiny random models. They import torch only when a test uses them."""

import pytest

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


@pytest.fixture(scope="session")
def traces():
    return [gold.trace for gold in load_benchmark("starter-rf").traces]


@pytest.fixture(scope="session")
def new_tokenizer(traces):
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    bpe = ByteLevelBPETokenizer()
    texts, markers = [trace.text for trace in traces], ["<|im_start|>", "<|im_end|>"]
    bpe.train_from_iterator(texts, vocab_size=600, special_tokens=markers, show_progress=False)
    bpe.add_tokens(["<think>"])

    def build(chat_template=CHATML):
        return PreTrainedTokenizerFast(tokenizer_object=bpe._tokenizer, chat_template=chat_template)

    return build


@pytest.fixture(scope="session")
def new_model():
    """A tiny random model whose weights are large enough for context and position to matter."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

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


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory, new_model, new_tokenizer):
    def build(*args, **settings):
        folder = tmp_path_factory.mktemp("model")
        new_model(*args, **settings).save_pretrained(folder)
        new_tokenizer().save_pretrained(folder)
        return str(folder)

    return build


@pytest.fixture(scope="session")
def llama(new_folder):
    return new_folder()


def own_surprisal(model, tokens):
    """From one plain forward call on the prompt and the whole trace."""
    import torch

    with torch.no_grad():
        logits = model(torch.tensor([[*tokens.prompt, *tokens.trace]])).logits[0].float()
    predicting = logits[len(tokens.prompt) - 1 : -1]
    return torch.nn.functional.cross_entropy(
        predicting, torch.tensor(tokens.trace), reduction="none"
    )


SPECIALS = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
LIMIT = 96
FAMILIES = {
    "bart": {"decoder_layers": 2, "decoder_attention_heads": 2, "init_std": 0.3}
    | {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32},
    "roberta": {},
    "deberta-v2": {"pooler_hidden_size": 32, "pad_token_id": 1},
    "llama": {"num_key_value_heads": 2},
}


def byte_tokenizer(with_padding):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    tokens = [*SPECIALS.values(), *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    specials = {key: token for key, token in SPECIALS.items() if with_padding or key != "pad_token"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=LIMIT, **specials)


@pytest.fixture(scope="session")
def tiny_nli(tmp_path_factory):
    """Saves a small random NLI model that reads a byte a token, and gives its folder."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    def save(family="bart", classes=("contradiction", "neutral", "entailment"), change=None):
        folder = tmp_path_factory.mktemp(family)
        tokenizer = byte_tokenizer(with_padding=family != "llama")
        config = AutoConfig.for_model(
            family,
            vocab_size=len(tokenizer),
            hidden_size=32,
            intermediate_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            max_position_embeddings=LIMIT + 2,
            initializer_range=0.3,
            id2label=dict(enumerate(classes)),
            label2id={name: index for index, name in enumerate(classes)},
            **FAMILIES[family],
        )
        torch.manual_seed(0)
        model = AutoModelForSequenceClassification.from_config(config)
        if change:
            with torch.no_grad():
                change(model)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return save


@pytest.fixture(scope="session")
def tiny_bart(tiny_nli):
    return tiny_nli()
