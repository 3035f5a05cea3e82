"""Steps from token ids. The reference is each tokenizer's own `decode`."""

import os
import pickle
import runpy
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, normalizers

from rtseg_bench import InputError, function_segmenter, pretrained, until_last_boundary
from rtseg_segmenters import RTSeg
from tests.test_docs import ROOT, blocks

TEXT = "Half of 18 is 9. So add 4.\n\nWait, 数学很好。真的 🧮. Is $x. Y$ odd? No."
PIECES = [*TEXT.split(" "), " ", ". ", "\n", "\n\n", "  "]
quick = settings(max_examples=60)


def byte_fallback():
    """Laid out as Llama 2's and Mistral's."""
    tokens = ["<s>", *(f"<0x{byte:02X}>" for byte in range(256)), *"▁.aoS", "▁S", "▁So"]
    merges = [("▁", "S"), ("▁S", "o")]
    backend = Tokenizer(
        models.BPE({t: n for n, t in enumerate(tokens)}, merges, byte_fallback=True)
    )
    backend.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    backend.decoder = decoders.Sequence(
        [
            decoders.Replace("▁", " "),
            decoders.ByteFallback(),
            decoders.Fuse(),
            decoders.Strip(" ", 1),
        ]
    )
    backend.add_special_tokens(["<s>"])
    return backend


@pytest.fixture(
    scope="module", params=[pretrained.DEFAULT_MODEL, "openai-community/gpt2", "google-t5/t5-small"]
)
def real(request):
    from transformers import AutoTokenizer

    try:
        return pretrained.from_pretrained(AutoTokenizer, request.param).backend_tokenizer
    except InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="module")
def bpe(new_tokenizer):
    return new_tokenizer()


def any_ids(tokenizer):
    """Real text in pieces, so not spelt as the tokenizer would, among any other ids."""
    special, size = list(tokenizer.get_added_tokens_decoder()), tokenizer.get_vocab_size()
    spelt = [tokenizer.encode(piece, add_special_tokens=False).ids for piece in PIECES]
    odd = st.sampled_from(special) | st.integers(0, 300) | st.integers(0, size + 9)
    return st.lists(st.sampled_from(spelt) | odd.map(lambda id: [id]), max_size=40).map(
        lambda groups: [id for group in groups for id in group]
    )


def every_third(text):
    return [(at, min(at + 3, len(text)), text[at]) for at in range(0, len(text), 3)]


THIRDS = function_segmenter("thirds", every_third, streaming=until_last_boundary)


def spans_and_all(segments):
    return [(*segment, segment.token_span) for segment in segments]


@quick
@given(data=st.data(), name=st.sampled_from(["sentence", THIRDS]), skip=st.booleans())
def test_spans_tile_any_ids_and_decode_to_the_steps(real, data, name, skip):
    ids = data.draw(any_ids(real))
    limits = data.draw(st.sampled_from([{}, {"min_tokens": 4, "max_tokens": 9}]))
    results = RTSeg(name, tokenizer=real, **limits).batch_ids([ids], skip_special_tokens=skip)
    [result], spans = results, results[0].token_spans
    assert [at for span in spans for at in range(*span)] == list(range(len(ids)))
    assert result.text == "".join(result.steps) == real.decode(ids, skip_special_tokens=skip)
    for (start, end), (_, offset) in zip(spans, result.offsets, strict=True):
        assert start < end and real.decode(ids[:end], skip) == result.text[:offset]
    assert results.step_index.tolist() == [[n for n, s in enumerate(spans) for _ in range(*s)]]


@quick
@given(data=st.data(), name=st.sampled_from(["sentence", THIRDS]), skip=st.booleans())
def test_streamed_ids_give_the_steps_of_the_batch(real, data, name, skip):
    ids = data.draw(any_ids(real))
    ends = sorted(data.draw(st.sets(st.integers(0, len(ids)))))
    segmenter = RTSeg(name, tokenizer=real)
    stream = segmenter.stream(skip_special_tokens=skip)
    steps = [
        s for start, end in pairwise([0, *ends, len(ids)]) for s in stream.feed(ids[start:end])
    ]
    [whole] = segmenter.batch_ids([ids], skip_special_tokens=skip)
    assert spans_and_all(steps + stream.close()) == spans_and_all(whole.segments)
    assert stream.text == whole.text and stream.close() == []


def test_a_step_starts_with_the_token_of_its_first_word(real):
    segmenter, text = RTSeg("sentence", tokenizer=real), "It is 9. So add 4."
    ids = real.encode(text, add_special_tokens=False).ids
    for result in (segmenter(text), segmenter.batch_ids([ids])[0]):
        assert real.decode(ids[slice(*result.token_spans[1])]).strip() == "So add 4."
        assert result.steps[1].strip() == "So add 4."
    assert result.steps == ["It is 9.", " So add 4."]


def test_bytes_that_spell_a_character_stay_together():
    tokenizer = byte_fallback()
    ids = [0, *tokenizer.encode(TEXT).ids, 0]
    [result] = RTSeg(THIRDS, tokenizer=tokenizer).batch_ids([ids])
    assert result.text == TEXT and result.token_spans[-1][1] == len(ids)
    for (_, end), (_, offset) in zip(result.token_spans, result.offsets, strict=True):
        assert tokenizer.decode(ids[:end]) == TEXT[:offset]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_padded_tensor_gives_spans_and_an_index_in_its_columns(new_tokenizer, side):
    import torch

    tokenizer, texts = new_tokenizer(), [TEXT, "It is 4. So stop.<|im_end|>", ""]
    tokenizer.pad_token = "<|im_end|>"
    batch = tokenizer(texts, padding=True, padding_side=side, return_tensors="pt")
    results = RTSeg("sentence", tokenizer=tokenizer).batch_ids(
        batch.input_ids, batch.attention_mask
    )
    steps = [tokenizer.decode(batch.input_ids[1, a:b]) for a, b in results[1].token_spans]
    assert steps == ["It is 4.", " So stop.<|im_end|>"] and results[2] == ([], [])
    assert torch.equal(results.step_index >= 0, batch.attention_mask.bool())
    assert tokenizer.decode(batch.input_ids[1][results.step_index[1] == 1]) == steps[1]
    assert pickle.loads(pickle.dumps(results))[1].token_spans == results[1].token_spans


def test_masked_tokens_in_the_middle_belong_to_no_step(bpe):
    parts = [bpe.encode(text) for text in ("It is 4.", " Tool. Output.", " So stop.")]
    mask = np.repeat([1, 0, 1], [*map(len, parts)])
    results = RTSeg("sentence", tokenizer=bpe).batch_ids([np.concatenate(parts)], [mask])
    assert results[0].steps == ["It is 4.", " So stop."]
    assert results.step_index[0].tolist() == np.repeat([0, -1, 1], [*map(len, parts)]).tolist()


def test_limits_count_the_given_ids_and_not_their_usual_spelling(bpe):
    text = "Then the answer is the sum of the two. " * 3
    ids = [id for character in text for id in bpe.encode(character)]
    [result] = RTSeg("whole", tokenizer=bpe, min_tokens=10, max_tokens=20).batch_ids([ids])
    assert all(10 <= len(step) <= 20 for step in result.steps)
    assert result.token_spans == result.offsets


def test_a_token_added_after_the_first_use_is_known(new_tokenizer):
    tokenizer = new_tokenizer()
    segmenter = RTSeg("sentence", tokenizer=tokenizer)
    before = pickle.dumps(segmenter)
    segmenter.batch_ids([[9]])
    assert pickle.dumps(segmenter) == before
    tokenizer.add_tokens(["<step>"])
    assert segmenter.batch_ids([tokenizer.encode("<step>")])[0].text == "<step>"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[5], [5, -100]],), "row 1: -100 is no id"),
        (([[50_000]],), "50000 is no id"),
        (([[1.5]],), "one row of token ids"),
        ((["Some text."],), "one row of token ids"),
        (([5, 6],), "list of lists"),
        (({"input_ids": [[5]]},), "list of lists"),
        (([[5, 6]], [[1]]), "shape of the ids"),
    ],
)
def test_bad_ids_are_named(bpe, arguments, cause):
    with pytest.raises(InputError, match=cause):
        RTSeg("sentence", tokenizer=bpe).batch_ids(*arguments)


def test_ids_need_a_tokenizer():
    assert RTSeg("sentence")("Go.").token_spans is None
    with pytest.raises(InputError, match="need their tokenizer"):
        RTSeg("sentence").batch_ids([[5]])


def test_the_manuals_snippets_run(new_tokenizer, tmp_path):
    tokenizer, names = new_tokenizer(), {}
    tokenizer.pad_token = "<|im_end|>"
    tokenizer.save_pretrained(tmp_path)
    for snippet in blocks("docs/tokens.md", "python"):
        exec(snippet.replace(pretrained.DEFAULT_MODEL, str(tmp_path)), names)
    assert names["batch"].input_ids[names["rewards"] > 0].tolist() == [tokenizer.pad_token_id]


def test_the_example_stops_generate_soon_after_a_step(new_tokenizer, new_model):
    import torch

    tokenizer, example = new_tokenizer(), runpy.run_path(ROOT / "examples/stop_at_a_step.py")
    script = tokenizer.encode("Then we add the two. So the answer is that sum. " * 5)
    stop = example["AfterSteps"](RTSeg("sentence", tokenizer=tokenizer), [None], 1)
    output = new_model().generate(
        torch.tensor([[5]]),
        max_new_tokens=len(script),
        prefix_allowed_tokens_fn=lambda _, ids: [script[len(ids) - 1]],
        stopping_criteria=[stop],
    )
    [[step]], ids = stop.steps, output[0, 1:]
    assert tokenizer.decode(ids[: step.token_span[1]]) == "Then we add the two."
    assert len(ids) < len(script) / 5
