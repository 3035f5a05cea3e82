"""What the shipped segmenters make of tool use, unfinished traces and given spans."""

import pytest

from rtseg_bench import Runner, Trace

TOOL_OUTPUT = (
    "<tool_response>\nTraceback (most recent call last):\n  File "
    '"app/api.py", line 42, in get_user\n    return users[uid]\nKeyError: '
    "'7'\n1 failed. 12 passed.\n</tool_response>"
)
TOOL_CALL = (
    '<tool_call>\n{\n  "name": "read_file",\n  "arguments": {"path": "app/api.py"}\n}\n</tool_call>'
)
AGENT = (
    f"I'll run the tests first.\n{TOOL_OUTPUT}\nThe key is a string, but the dict has ints."
    f" Let me read the route.\n{TOOL_CALL}"
)
UNFINISHED = [
    AGENT,
    (
        "We need the sum of the first 40 odd numbers. The n-th odd number is 2n"
        " - 1. So the 40th is 79. Pairing the first with the last gives 80, and"
        " the number of such pairs is"
    ),
    (
        "The train covers 120 km in 1.5 hours. So its speed is 80 km/h. Wait, "
        "the stop may count as travel time. Let me read the question again."
    ),
]
FRAGMENT = "So 3x = 27 - 6 = 21. Dividing by 3 gives x = 7. Then y = 2 * 7 + 1 = 15."


@pytest.fixture(scope="module", params=["lexical-rf", "lexical-ta", "probe-rf", "probe-ta"])
def segmenter(request):
    return Runner(request.param).segmenter


def segments_of(segmenter, text):
    [segments] = segmenter.segment([Trace("t", text)])
    return segments


@pytest.mark.parametrize("text", UNFINISHED)
def test_an_unfinished_trace_ends_in_no_final_answer(segmenter, text):
    assert segments_of(segmenter, text)[-1].label not in ("Final Answer Emission", "Conclusion")


def test_a_fragment_opens_with_no_setup(segmenter):
    assert segments_of(segmenter, FRAGMENT)[0].label not in ("Problem Setup", "Restatement")


def test_tool_output_is_a_segment_without_a_label_and_a_call_stays_whole(segmenter):
    steps = {AGENT[s.start : s.end].strip(): s.label for s in segments_of(segmenter, AGENT)}
    assert [text for text, label in steps.items() if label is None] == [TOOL_OUTPUT]
    assert any(TOOL_CALL in text for text in steps)


def test_no_threshold_joins_tool_output_to_reasoning():
    segments = segments_of(Runner("lexical-ta", {"threshold": 1}).segmenter, AGENT)
    assert [segment.label is None for segment in segments] == [False, True, False]


def test_given_spans_are_labelled_as_its_own_segments_are(segmenter):
    traces = [Trace(str(number), text) for number, text in enumerate([*UNFINISHED, ""])]
    found = segmenter.segment(traces)
    spans = [[segment[:2] for segment in segments] for segments in found]
    assert segmenter.label(traces, spans) == [[s.label for s in segments] for segments in found]


def test_spans_may_be_empty_or_lie_inside_a_piece(segmenter):
    inside = AGENT.index("KeyError")
    spans = [(0, 0), (2, 9), (inside, inside + 8), (len(AGENT), len(AGENT))]
    [labels] = segmenter.label([Trace("t", AGENT)], [spans])
    assert [label is None for label in labels] == [False, False, True, False]
    assert labels[0] == labels[1]


def test_a_list_letter_is_never_a_step_of_its_own():
    text = "The options are:\n\nA. 4-bromophenol\nB. 2-bromophenol"
    segments = segments_of(Runner("lexical-rf", {"threshold": 0}).segmenter, text)
    assert [text[s.start : s.end] for s in segments[1:]] == [
        "A. 4-bromophenol\n",
        "B. 2-bromophenol",
    ]


def test_a_clear_step_has_a_surer_label_than_noise(segmenter):
    clear, noise = ("It is 4. Let me compute the area next.", "It is 4. Zorp blick fen.")
    sure, unsure = (segments_of(segmenter, text)[-1].label.probability for text in (clear, noise))
    assert 0 < unsure < sure <= 1
