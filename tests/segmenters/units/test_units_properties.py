"""What holds for base units on any text."""

import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from rtseg_segmenters.units import (
    clauses,
    marker_spans,
    protected_spans,
    sentences,
    tool_output_spans,
)

PIECES = [
    *["$", "$$", r"\(", r"\)", r"\[", r"\]", r"\begin{a}", r"\end{a}", r"\boxed{", "}", "\\"],
    *["`", "```", "~~~", "(", ")", "**", "|", "<think>", "3.5", "1,000"],
    *[" ", "\n", "\n\n", "\r\n", "\u2028", ". ", "! ", ": ", "; ", ", so ", '"', "'", "。", "，"],
    *["Wait", "So it is even", "x", "e.g.", "1.", "\ud800", "😀"],
    *["<search>", "</search>", "<information>", "</information>", '{"a": ', "```output\n", "---"],
    *["\ndef f():", "\n  x = 1", "\n$ ls", "\nAction: f[x]", "\nObservation:", " z. B. "],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=60).map("".join)
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def starts(spans):
    return {start for start, _ in spans}


@quick
@given(texts)
def test_units_tile_the_text_with_white_space_in_the_earlier_one(text):
    for split in (sentences, clauses, marker_spans):
        spans = split(text)
        assert [i for start, end in spans for i in range(start, end)] == list(range(len(text)))
        assert all(start < end for start, end in spans)
        assert not any(text[start].isspace() for start, _ in spans[1:])


@quick
@given(texts)
def test_no_cut_falls_inside_maths_code_or_a_number(text):
    protected = protected_spans(text)
    assert all(end <= start for (_, end), (start, _) in pairwise(protected))
    numbers = [match.span() for match in re.finditer(r"\d+(?:[.,]\d+)*", text)]
    for cut in starts(clauses(text)):
        assert not any(start < cut < end for start, end in protected + numbers)


@quick
@given(texts)
def test_clauses_refine_sentences_which_refine_markers(text):
    assert starts(marker_spans(text)) <= starts(sentences(text)) <= starts(clauses(text))


@quick
@given(texts)
def test_a_tools_output_is_one_unit(text):
    for split in (sentences, clauses, marker_spans):
        units = [text[start:end].strip() for start, end in split(text)]
        assert all(text[start:end].strip() in units for start, end in tool_output_spans(text))
