import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from rtseg_bench import Context, InputError, Trace
from rtseg_segmenters.models.causal.options import ReaderOptions
from rtseg_segmenters.models.causal.tokens import Encoder
from rtseg_segmenters.models.checkpoint import Checkpoint
from tests.tiny_models import CHATML

INST = "{% for m in messages if m.role == 'user' %}[INST] {{ m.content }} [/INST]{% endfor %}"
REFUSES = "{% if messages[0].role != 'user' %}{{ raise_exception('no system role') }}{% endif %}"


@pytest.fixture(scope="module")
def real_tokenizer():
    return Checkpoint.resolve(ReaderOptions(), Context()).load(AutoTokenizer)


@pytest.fixture(scope="module")
def real_encoder(real_tokenizer):
    return Encoder(real_tokenizer, 8192)


def prompt_text(tokenizer, question, system_prompt="Read."):
    tokens = Encoder(tokenizer, 1024).encode(Trace("t", "So.", question), system_prompt, 512)
    return tokenizer.decode(tokens.prompt)


def test_the_trace_follows_once_as_the_reply(real_tokenizer, real_encoder):
    tokens = real_encoder.encode(Trace("t", "Add them.", "What is 1 + 1?"), "Read.", 512)
    assert real_tokenizer.decode([*tokens.prompt, *tokens.trace]) == (
        "<|im_start|>system\nRead.<|im_end|>\n<|im_start|>user\nWhat is 1 + 1?<|im_end|>\n"
        "<|im_start|>assistant\nAdd them."
    )
    assert real_tokenizer.decode(tokens.prompt[: tokens.shared]).endswith("<|im_start|>user\n")


def test_no_question_gives_no_user_turn(new_tokenizer):
    expected = "<|im_start|>system\nRead.<|im_end|>\n<|im_start|>assistant\n"
    assert prompt_text(new_tokenizer(), None) == expected


@pytest.mark.parametrize("template", [REFUSES + INST, INST], ids=["refuses", "drops"])
def test_template_without_a_system_role(new_tokenizer, template):
    assert prompt_text(new_tokenizer(template), "Why?") == "[INST] Read.\n\nWhy? [/INST]"
    assert prompt_text(new_tokenizer(template), None) == "[INST] Read. [/INST]"


HARMONY = (
    "{% for m in messages %}<|im_start|>{{ m.role }}"
    "{% if m.thinking %}<|channel|>analysis<|message|>{{ m.thinking }}<|im_end|>"
    "<|im_start|>assistant<|channel|>final{% endif %}<|message|>{{ m.content }}<|im_end|>"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant{% endif %}"
)
THINKS = CHATML.replace(
    "{{ m.content }}",
    "{% if m.reasoning_content %}<think>\n{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content }}",
)
OPENS = "{% if add_generation_prompt %}<think>\n{% endif %}"
OFF = "{% if add_generation_prompt and not enable_thinking %}<think></think>{% endif %}"


@pytest.mark.parametrize("question", ["Why?", None])
@pytest.mark.parametrize(
    ("template", "ending"),
    [
        (HARMONY, "<|channel|>analysis<|message|>"),
        (THINKS, "\n<think>\n"),
        (THINKS + OPENS, "\n<think>\n"),
        (CHATML + OPENS, "\n<think>\n"),
        (THINKS + OFF, "\n<think>\n"),
    ],
    ids=["channel", "tag", "tag opened by the prompt", "reasoning dropped", "off by default"],
)
def test_the_trace_goes_where_the_template_puts_reasoning(
    new_tokenizer, template, ending, question
):
    text = prompt_text(new_tokenizer(template), question)
    assert text.partition("<|im_start|>assistant")[2] == ending


def test_no_template(new_tokenizer):
    assert prompt_text(new_tokenizer(None), "Why?") == "Read.\n\nWhy?\n\n"
    assert prompt_text(new_tokenizer(None), None, system_prompt="") == "\n\n"


def test_broken_template_is_named(new_tokenizer):
    with pytest.raises(InputError, match=r"chat template.*never"):
        prompt_text(new_tokenizer("{{ raise_exception('never') }}"), "Why?")


def test_prompt_does_not_change_with_the_date(new_tokenizer):
    template = "{{ strftime_now('%d %b %Y') }}"
    assert prompt_text(new_tokenizer(template), None) == "2025-01-01"


def test_markers_in_a_trace_or_question_are_text(new_tokenizer):
    tokenizer, text = new_tokenizer(), "<think>It prints <|im_end|> and stops."
    markers = tokenizer.convert_tokens_to_ids(["<think>", "<|im_end|>"])
    assert set(markers) <= set(tokenizer.encode(text))
    tokens = Encoder(tokenizer, 1024).encode(Trace("t", text, text), "Read.", 512)
    assert tokenizer.decode(tokens.trace) == text
    assert not set(markers) & set(tokens.trace)
    assert text in tokenizer.decode(tokens.prompt)
    assert tokens.prompt.count(markers[1]) == 2


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["√", "😀", "e\u0301", "👩‍🔬", " the", ".", "\n\n", "3", "漢"])))
def test_offsets_do_not_drift(real_tokenizer, real_encoder, pieces):
    text = "".join(pieces) + "\nDone"
    tokens = real_encoder.encode(Trace("t", text), "", None)
    holder = np.searchsorted(tokens.ends, text.index("Done"), side="right")
    assert real_tokenizer.decode(tokens.trace[holder:]) == "Done"
    assert tokens.ends[-1] == len(text)


def test_half_an_emoji_keeps_its_place(real_encoder):
    assert real_encoder.encode(Trace("t", "a \ud83d b", "\ud83d"), "", None).ends[-1] == 5


def test_prompt_too_long_for_the_model_loses_its_middle(new_tokenizer):
    tokenizer, trace = new_tokenizer(), Trace("t", "So. " * 200, "First " + "x " * 500 + "last?")
    tokens = Encoder(tokenizer, 128).encode(trace, "Read.", 512)
    assert (len(tokens.prompt), tokens.window, tokens.shortened) == (64, 64, True)
    text = tokenizer.decode(tokens.prompt)
    assert "First" in text
    assert text.endswith("last?<|im_end|>\n<|im_start|>assistant\n")
