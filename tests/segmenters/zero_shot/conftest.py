import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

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
    tokens = [*SPECIALS.values(), *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    specials = {key: token for key, token in SPECIALS.items() if with_padding or key != "pad_token"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=LIMIT, **specials)


@pytest.fixture(scope="session")
def tiny_nli(tmp_path_factory):
    """Saves a small random NLI model that reads a byte a token, and gives its folder."""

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
