from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rtseg_bench import (
    InputError,
    LookAhead,
    Segmenter,
    SegmenterSpec,
    Settled,
    function_segmenter,
    load_benchmark,
)
from rtseg_bench.running import weights_log
from rtseg_segmenters import RTSeg
from tests.segmenters.units import test_structure, test_units_properties

RULES = ["punctuation", "paragraph", "line", "thought-anchors", "thought-switch", "whole"]
UNITS = ["sentence", "clause", "markers"]
SEGMENTERS = {name: RTSeg(name) for name in RULES + UNITS} | {"chunks": RTSeg("chunks", size=30)}
STRUCTURES = [
    "".join(sign for sign in case if sign not in "«»⟦⟧⟪⟫")
    for case in test_structure.CODE + test_structure.TOOLS
]
PROSE = ["Now we see it. ", "It is fine, so we go on and on. ", " Waiting", "数学很好。", "\n\n"]
OPENERS = ['"""', "/*", "*/", "<", "“", "”", "• ", "1.) ", "np. ", " und ", "[", "\nThought: "]
LINES = [line for case in STRUCTURES for line in case.splitlines(keepends=True)]
texts = st.lists(
    st.one_of(*map(st.sampled_from, [PROSE, OPENERS, LINES, test_units_properties.PIECES])),
    max_size=25,
).map("".join)


def streamed(segmenter, text, size=1, **options):
    stream = segmenter.stream(**options)
    fed = (stream.feed(text[at : at + size]) for at in range(0, len(text), size))
    return [step for steps in fed for step in steps] + stream.close()


@pytest.mark.parametrize("name", SEGMENTERS)
@settings(max_examples=60)
@given(text=texts, size=st.integers(1, 9))
def test_a_rules_steps_are_those_of_the_whole_text(name, text, size):
    assert streamed(SEGMENTERS[name], text, size) == SEGMENTERS[name](text).segments


@pytest.mark.parametrize("case", STRUCTURES, ids=range(len(STRUCTURES)))
def test_code_and_tool_use_stream_whole(case):
    text = f"Let me see. It is so.\n{case}\n\nThat is all. We are done now."
    assert streamed(SEGMENTERS["sentence"], text, 2) == SEGMENTERS["sentence"](text).segments


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("Take \\(a", "\\)"),
        ("Take $a", "$"),
        ("Take $$a", "$$"),
        ("Take \\[a\n\n", "\\]"),
        ("Take \\begin{a}\n\n", "\\end{a}"),
        ("Take \\frac{(a)", "}"),
        ("Take `a", "`"),
        ("Take (a", ")"),
        ("Take a < b", ">"),
        ('Take "a', '"'),
        ("Take 1.) A", " 2.) B"),
        ("Take “a. 1.) A”", " 2.) B"),
        ("Take <search>a\n\n", "</search>"),
        ("Take:\n```\n\n", "\n```"),
        ('Take:\nprint("""\n\n', '""")'),
        ("Take:\nAction: f[x]\nObservation: a\n\n", "\nThought: b"),
    ],
)
def test_what_a_later_mark_may_enclose_is_held_back(opening, closing):
    text = f"It is 4. We go on. {opening} b. Then it is so. And that is all{closing} for now."
    stream = SEGMENTERS["sentence"].stream()
    early = stream.feed(text[: text.rindex("all")])
    assert early[0] == (0, 9, None, None) and early[-1].end <= text.index("Take")
    rest = stream.feed(text[text.rindex("all") :]) + stream.close()
    assert early + rest == SEGMENTERS["sentence"](text).segments


def test_lines_that_a_program_may_claim_are_held_back():
    stream, text = SEGMENTERS["sentence"].stream(), "It is 4. Let me try it.\n" + "x = 1\n" * 20
    assert len(stream.feed(text)) == 1
    assert len(stream.feed("So it is prose after all ")) == 21


def test_a_sentence_comes_two_words_after_its_end():
    stream = SEGMENTERS["sentence"].stream()
    assert stream.feed("Take the sum $x$ (odd). Then we") == []
    assert stream.feed(" add") == [(0, 24, None, None)]


@pytest.mark.parametrize("name", UNITS)
@pytest.mark.parametrize("joint", ["\n", " "])
def test_real_traces_stream_exactly_and_in_a_bounded_window(gold_data, name, joint):
    traces = load_benchmark("r1-ta", 2).traces
    text = joint.join(line for gold in traces for line in gold.trace.text.splitlines())[:20_000]
    stream, steps, longest = SEGMENTERS[name].stream(), [], 0
    for at in range(0, len(text), 40):
        steps += stream.feed(text[at : at + 40])
        longest = max(longest, stream._end - stream._start)
    assert steps + stream.close() == SEGMENTERS[name](text).segments
    assert longest < len(text) / 2


def test_text_that_stays_undecided_is_read_a_bounded_number_of_times():
    read = []

    def uncut(text):
        read.append(len(text))
        return [(0, len(text))]

    segmenter = RTSeg(function_segmenter("f", uncut, streaming=lambda *_: Settled(0, 0)))
    assert len(streamed(segmenter, "a" * 400_000, 50)) == 1
    assert sum(read) < 50 * 400_000


class Relaying(Segmenter):
    def __init__(self, options, context):
        self.member = context.segmenter("lexical-ta")
        self.schema, self.streaming = self.member.schema, LookAhead()

    def segment(self, traces):
        return self.member.segment(traces)


def test_look_ahead_is_independent_of_chunks_and_stays_out_of_fold(gold_data):
    trace, segmenter = (
        load_benchmark("human-ta").traces[0].trace,
        RTSeg(SegmenterSpec("r", Relaying)),
    )
    with weights_log.recording() as uses:
        whole = segmenter(trace.text, question=trace.question)
        [use] = uses()
        first, *others = (
            streamed(segmenter, trace.text, size, question=trace.question) for size in (1, 77, 9999)
        )
        assert use.fold is not None and {each.fold for each in uses()} == {use.fold}
    assert others == [first, first]
    assert [s.end for s, _ in pairwise(first)] == [s.start for s in first[1:]]
    assert (first[0].start, first[-1].end) == (0, len(trace.text))
    assert len({s[:3] for s in first} & {s[:3] for s in whole.segments}) > len(first) / 2


def test_what_cannot_stream_says_so(new_tokenizer):
    closed = RTSeg("sentence").stream()
    assert closed.close() == []
    for call, cause in [
        (RTSeg("random").stream, "random needs the whole trace"),
        (RTSeg("sentence", max_tokens=9).stream, "limits .* need the whole trace"),
        (lambda: closed.feed("a"), "closed"),
        (lambda: RTSeg("sentence").stream().feed([5]), "need a tokenizer"),
        (
            lambda: RTSeg("sentence", tokenizer=new_tokenizer()).stream().feed("a"),
            "takes token ids",
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_a_declaration_that_would_lose_text_is_refused():
    spec = function_segmenter("f", lambda text: [(0, len(text))], streaming=lambda *_: (1, 2))
    with pytest.raises(RuntimeError, match="the restart first"):
        RTSeg(spec).stream().feed("abc")
