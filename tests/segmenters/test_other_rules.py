"""The rules of other projects, against plain versions of their descriptions."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_bench import assert_conforms
from rtseg_segmenters.rules.plugin import chunks, line, thought_anchors, thought_switch

WORDS = ["Wait", "wait", "Alternatively", "ing", "a", "🧮", "long word", ".", "? ", "!", ","]
TEXTS = st.lists(st.sampled_from([*WORDS, " ", "\t", "\n", "\n\n"]), max_size=40).map("".join)


def steps(segmenter, text, **options):
    pieces = [text[start:end] for start, end, *_ in segmenter(text, **options)]
    assert "".join(pieces) == text
    assert not any(piece[0].isspace() for piece in pieces[1:])
    return [piece.strip() for piece in pieces] if text.strip() else []


def visible(pieces):
    return [piece.strip() for piece in pieces if piece.strip()]


@pytest.mark.parametrize("name", ["line", "thought-anchors", "thought-switch", "chunks"])
def test_they_conform(name):
    assert_conforms(name)


@given(TEXTS, st.sampled_from(["\n", "\r\n", "\r"]))
def test_line(text, line_end):
    assert steps(line, text.replace("\n", line_end)) == visible(text.split("\n"))


@given(TEXTS)
def test_thought_switch(text):
    pieces = [""]
    for word in re.split(r"(\W)", text):
        if word in ("Wait", "Alternatively"):
            pieces.append("")
        pieces[-1] += word
    assert steps(thought_switch, text) == visible(pieces)


@given(TEXTS)
def test_thought_anchors(text):
    pieces = [""]
    for character, following in zip(text, text[1:] + "$", strict=False):
        pieces[-1] += character
        ends = (character in ".?!" and following in " \n") or re.search(r"\n\s*\n\Z", pieces[-1])
        if ends and len(pieces[-1].strip()) >= 10:
            pieces.append("")
    if len(pieces) > 1 and len(pieces[-1].strip()) < 10:
        pieces[-2:] = ["".join(pieces[-2:])]
    assert steps(thought_anchors, text) == visible(pieces)


def test_thought_anchors_joins_short_pieces():
    expected = ["Hm. Ok. Pi is 3.14.", "A line\nand another", "That is the end. Yes."]
    assert steps(thought_anchors, "\r\n\r\n".join(expected)) == expected


def plain_chunks(text, size, separators=(r"\n\s*\n\s*", r"\n\s*", r"\s+", "")):
    parts = re.split(f"({separators[0]})", text.strip())
    done, chunk = [], ""
    for piece in map(str.__add__, parts[::2], [*parts[1::2], ""]):
        if len(piece.strip()) > size:
            done += [chunk, *plain_chunks(piece, size, separators[1:])]
            chunk = ""
        elif len((chunk + piece).strip()) > size:
            done.append(chunk)
            chunk = piece
        else:
            chunk += piece
    return visible([*done, chunk])


@given(TEXTS, st.integers(1, 40))
def test_chunks(text, size):
    found = steps(chunks, text, size=size)
    assert found == plain_chunks(text, size)
    assert all(len(chunk) <= size for chunk in found)


def test_chunks_split_only_what_is_too_long():
    text = "a\n\nb\n\none two three\nfour\n\n先算一半再加四然后检查"
    expected = ["a\n\nb", "one two", "three", "four", "先算一半再加四然", "后检查"]
    assert steps(chunks, text, size=8) == expected
