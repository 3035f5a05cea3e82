from itertools import pairwise

import numpy as np
import pytest

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_segmenters.trained.parsed_trace import Count, ParsedTrace
from rtseg_segmenters.trained.targets import cut_targets, label_targets


def read(text, question=None):
    return ParsedTrace(Trace("t", text, question))


@pytest.mark.parametrize(
    "marked",
    [
        "Wait, |it is 4; |so: |done. |Next",
        "Take $f(a, b). X$ and (c, d), |then 1,000.5 more.",
        "<think>\nFirst this.\n</think>\n\n|Then that.\n\n---\n\n|### Title\n|Text",
        "Steps:\n\n|1\\. Add them.\n|2. Halve it.\n|- Check.",
        "So:\n|\\[\na = 1, \\\\\nb = 2\n\\]\n|Done.",
        "Run:\n|```\nx = 1\ny = 2\n```\n|It works.",
        "  \n\nOne.\r\n\r\n|Two.  \n",
        "我们先想一想这个问题。|答案是四。",
    ],
)
def test_where_a_cut_may_go(marked):
    text = marked.replace("|", "")
    offsets = read(text).offsets
    assert [text[a:b] for a, b in pairwise(offsets)] == marked.split("|")


@pytest.mark.parametrize(
    "variant",
    [
        "So $y = 17$ gives 5.25.",
        "- **So** \\( \\frac{a}{b} \\leq c \\) gives 3.",
        "<think>\n1. so $x = 1$ gives 2.\n\n---\n</think>",
    ],
)
def test_notation_and_markdown_leave_the_words_alike(variant):
    assert read(variant).prose.words.tolist() == read("So $x = 1$ gives 2.").prose.words.tolist()


def test_numbers_are_traced_to_the_question_and_to_earlier_steps():
    totals = read("We have 12 and 30. Adding gives 42. It is \\boxed{42}.", "Add 12 to 30").totals
    counts = np.diff(totals, axis=0)
    assert counts[:, Count.ASKED_NUMBERS].tolist() == [2, 0, 0]
    assert counts[:, Count.NEW_NUMBERS].tolist() == [2, 1, 0]
    assert counts[:, Count.BOXES].tolist() == [0, 0, 1]


def test_targets_are_the_annotators_shares():
    parsed = read("Plan it well. Then do it. Now check it.")
    gold = GoldTrace(
        parsed.trace,
        {
            "a": [Segment(0, 13, "x"), Segment(13, 26, "y"), Segment(26, 39, None)],
            "b": [Segment(0, 20, "x"), Segment(20, 26, "y"), Segment(27, 39, "y")],
        },
    )
    assert cut_targets(gold, parsed).tolist() == [[0, 0], [0.5, 0.5], [0, 1]]
    targets = label_targets(gold, parsed, ["x", "y"])
    characters = targets * 2 * np.sqrt(60 * np.diff(parsed.offsets))[:, None]
    assert characters == pytest.approx(np.array([[27, 1], [6, 18], [0, 13]]))
