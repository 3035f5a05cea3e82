import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_segmenters.rules.plugin import paragraph, punctuation, random_cuts, whole


def pieces(segmenter, text, **options):
    return [text[start:end] for start, end, *_ in segmenter(text, **options)]


def test_punctuation():
    expected = ["Pi is 3.14. ", "Is it?! ", "Yes\r\n", "(so.) a,b.\n\n", "End. "]
    assert pieces(punctuation, "".join(expected)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_paragraph(line_end):
    expected = [piece.replace("\n", line_end) for piece in ("\n\na\nb\n \t\n", "c\n\n\n ", "d\n\n")]
    assert pieces(paragraph, "".join(expected)) == expected


def test_random_is_seeded_and_cuts_its_share_of_the_punctuation():
    text = "One more. " * 2000
    cuts = {segment.start for segment in random_cuts(text, rate=0.3)}
    assert cuts < {segment.start for segment in punctuation(text)}
    assert len(cuts) == pytest.approx(600, abs=60)
    assert random_cuts(text) == random_cuts(text) != random_cuts(text, seed=1)


@given(st.sampled_from([paragraph, punctuation, random_cuts, whole]), st.text("a.!? \n\r\u2028🧮"))
def test_they_tile_the_text(segmenter, text):
    assert "".join(pieces(segmenter, text)) == text
