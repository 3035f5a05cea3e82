from itertools import pairwise

import numpy as np
import pytest

from rtseg_bench import GoldTrace, Segment, Trace
from rtseg_segmenters.trained.fragments import fragment
from rtseg_segmenters.trained.parsed_traces import Count, ParsedTraces
from rtseg_segmenters.trained.targets import boundary_targets, label_targets


def read(text, question=None):
    return ParsedTraces([Trace("t", text, question)])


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
def test_where_a_boundary_may_go(marked):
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
        parsed.traces[0],
        {
            "a": [Segment(0, 13, "x"), Segment(13, 26, "y"), Segment(26, 39, None)],
            "b": [Segment(0, 20, "x"), Segment(20, 26, "y"), Segment(27, 39, "y")],
        },
    )
    [(_, offsets)] = parsed.each()
    assert boundary_targets(gold, offsets).tolist() == [[0, 0], [0.5, 0.5], [0, 1]]
    targets = label_targets(gold, offsets, parsed.opens_sentence, ["x", "y"])
    characters = targets * 2 * np.sqrt(60 * np.diff(offsets))[:, None]
    assert characters == pytest.approx(np.array([[27, 1], [6, 18], [0, 13]]))


def test_a_fragment_keeps_its_text_and_labels_together():
    steps = [f"This is step {number}. " for number in range(100)]
    edges = np.cumsum([0, *map(len, steps)]).tolist()
    segments = [Segment(*span, step) for span, step in zip(pairwise(edges), steps, strict=True)]
    part = fragment(GoldTrace(Trace("t", "".join(steps)), {"": segments}))
    *whole, last = part.annotations[""]
    assert whole[0].label in steps[25:77]
    assert all(part.trace.text[each.start : each.end] == each.label for each in whole)
    assert last.label.startswith(part.trace.text[last.start :])
    assert fragment(GoldTrace(Trace("t", "Only this."), {"": [Segment(0, 10)]})) is None
