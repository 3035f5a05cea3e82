import json
import threading
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_bench import (
    RF,
    InputError,
    MissingOptionError,
    OutputCache,
    Runner,
    Schema,
    Trace,
    assert_conforms,
    load_benchmark,
)
from rtseg_bench.plugins.registry import installed
from rtseg_segmenters.prompted.prompt import InvalidReplyError, Prompt, Window, windows
from rtseg_segmenters.units import base_units, sentences
from tests.segmenters.prompted.chat_server import ChatServer, label_of, valid_reply

STARTER = [gold.trace for gold in load_benchmark("starter-rf").traces]
SHORT = Trace("short", "Let me add. It is 4. It is even. Now stop.", "What is 2 + 2?")
TOOL = "<information>Oslo is a city. It lies north.</information>"
OWN = {"Ask": "Poses a question.", "Tell": "Answers it."}


def steps(runner, trace):
    [prediction] = runner.predict([trace])
    assert prediction.error is None
    return [(trace.text[start:end].strip(), label) for start, end, label, _ in prediction.segments]


@pytest.mark.parametrize("labels", ["rf", None])
def test_it_conforms(server, labels):
    assert_conforms("prompted", {"base_url": server.url, "labels": labels})


@pytest.mark.parametrize(("unit", "window"), [("sent", 40), ("clause", 7)])
def test_it_equals_labelling_each_unit_and_merging_equal_neighbours(prompted, unit, window):
    found = prompted(seg_base_unit=unit, window=window).predict(STARTER)
    for trace, prediction in zip(STARTER, found, strict=True):
        labelled = [
            (start, end, label_of(trace.text[start:end].strip(), ["Planning", "Fact"]))
            for start, end in base_units(trace.text, unit)
        ]
        runs = [list(run) for _, run in groupby(labelled, key=lambda each: each[2])]
        assert [s[:3] for s in prediction.segments] == [(r[0][0], *r[-1][1:]) for r in runs]


@pytest.mark.parametrize("window", [40, 1])
def test_without_labels_it_groups_across_windows(prompted, window):
    trace = Trace("t", "It is hard. Let me add. It is 4. Now check. Now stop.")
    assert steps(prompted(labels=None, window=window), trace) == [
        ("It is hard.", None),
        ("Let me add. It is 4.", None),
        ("Now check.", None),
        ("Now stop.", None),
    ]


@pytest.mark.parametrize(("labels", "expected"), [("rf", "Fact"), (None, None)])
def test_a_tools_output_is_not_sent_and_is_an_unlabelled_step(server, prompted, labels, expected):
    trace = Trace("t", f"It needs a search.\n{TOOL}\nIt is in Norway.")
    assert steps(prompted(labels=labels), trace) == [
        ("It needs a search.", expected),
        (TOOL, None),
        ("It is in Norway.", expected),
    ]
    assert "Oslo" not in str(server.requests)


def test_it_labels_given_spans(prompted):
    spans = [[(0, 20), (20, 21), (21, 33), (33, 42)]]
    assert prompted().segmenter.label([SHORT], spans) == [["Planning", None, "Fact", "Planning"]]
    with pytest.raises(InputError, match="needs the option labels"):
        prompted(labels=None).segmenter.label([SHORT], spans)


def test_a_window_comes_with_its_question_and_neighbours(server, prompted):
    prompted(window=3, concurrency=1).predict([SHORT])
    first, second = ["Let me add.", "It is 4."], ["It is even.", "Now stop."]
    assert [request.window for request in server.requests] == [
        {"question": SHORT.question, "units": dict(zip("12", first, strict=True)), "after": second},
        {
            "question": SHORT.question,
            "before": first,
            "units": dict(zip("12", second, strict=True)),
        },
    ]


def test_a_long_unit_is_shortened_and_counted(server, prompted):
    [batch] = prompted().stream([Trace("t", f"Start {'x' * 50_000} end")])
    [unit] = server.requests[0].window["units"].values()
    assert (unit[:5], len(unit), unit[-3:]) == ("Start", 1003, "end")
    assert batch.usage.counts["truncated_units"] == 1


@pytest.mark.parametrize(
    ("labels", "schema", "offered"),
    [
        ("RF", "rf", list(RF.labels[1:])),
        ("argument", "argument", ["premise", "intermediate claim", "rebuttal/correction"]),
        ("mine", "mine", ["Ask", "Tell"]),
        (OWN, "custom", ["Ask", "Tell"]),
        (["Tell", "Ask"], "custom", ["Tell", "Ask"]),
        ({"fact": "Known.", "planning": "Next."}, "rf", ["Fact", "Planning"]),
    ],
)
def test_labels(server, prompted, monkeypatch, labels, schema, offered):
    declared = [("a plug-in", Schema.from_definitions("mine", OWN))]
    monkeypatch.setitem(installed().schemas.declarations, "mine", declared)
    runner = prompted(labels=labels)
    assert [label for _, label in steps(runner, SHORT)] == [offered[0], offered[1], offered[0]]
    assert runner.schema.name == schema
    assert server.requests[0].labels[: len(offered)] == offered


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"labels": "tb"}, "unknown schema 'tb'"),
        ({"labels": {"A": "x"}}, "at least two"),
        ({"labels": {"a b": "x", "A-B": "y"}}, "given twice"),
        ({"labels": ["A", "unk"]}, "no label"),
        ({"labels": 3}, "expected a name"),
        ({"base_url": "127.0.0.1:8000"}, "expected an address"),
        ({"base_url": "http://me:hunter2@127.0.0.1/v1"}, "comes from the environment"),
        ({"parameters": {"stream": True}}, "stream is set by"),
    ],
)
def test_bad_options(prompted, options, complaint):
    with pytest.raises(InputError, match=complaint):
        prompted(**options)


def test_the_address_has_no_default(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(MissingOptionError, match="base_url"):
        Runner("prompted")


def test_few_calls_with_their_tokens_and_none_on_a_second_run(cli, flags, server):
    command = "run", *flags, "--set", "labels=rf", "-b", "starter-rf"
    first = cli(*command, "--out", "a")
    calls = len(server.requests)
    assert 0 < calls <= sum(len(sentences(trace.text)) for trace in STARTER) / 10
    assert f"{100 * calls} prompt tokens" in first.out
    assert f"{10 * calls} completion tokens" in first.out
    assert cli(*command, "--out", "b", "--set", "concurrency=2").code == 0
    assert len(server.requests) == calls


def test_sixteen_requests_are_open_at_once(server, prompted):
    together = threading.Barrier(16, timeout=30)
    server.answer = lambda request: (together.wait(), valid_reply(request))[1]
    found = prompted(retries=0).predict([Trace(str(n), f"It is {n}.") for n in range(32)])
    assert [each.error for each in found] == [None] * 32


def test_the_cache_keeps_servers_models_and_prompts_apart(server, prompted):
    cache = OutputCache()
    variants = [{}, {"model_name": "other"}, {"labels": "ta"}, {"parameters": {"seed": 1}}]
    for options in variants * 2:
        prompted(cache, **options).predict([SHORT, Trace("copy", SHORT.text, SHORT.question)])
    assert len(server.requests) == len(variants)
    with ChatServer() as other:
        prompted(cache, base_url=other.url).predict([SHORT])
    server.models = ["restarted with another"]
    prompted(cache).predict([SHORT])
    assert (len(other.requests), len(server.requests)) == (1, len(variants) + 1)


def test_the_documented_route_to_a_fast_segmenter(cli, flags, jsonl, server):
    text = "Let me add {0}. The sum is {0}. It is even. Now check {0}. It holds."
    path = jsonl("sample.jsonl", *({"id": f"t{n}", "text": text.format(n)} for n in range(10)))
    labels = f"labels={json.dumps(OWN)}"
    command = "segment", path, *flags, "--set", labels, "--out", "labelled.jsonl"
    server.answer = lambda request: (
        "No." if "add 7" in str(request.window) else valid_reply(request)
    )
    assert cli(*command).code == 1
    server.answer = valid_reply
    assert cli(*command, "--resume").code == 0
    assert len(server.requests) == 10 + 3
    assert cli("train", "-s", "lexical-rf", "-b", "labelled.jsonl", "--out", "mine").code == 0
    server.requests.clear()
    rest = jsonl("rest.jsonl", {"id": "r", "text": "Let me add 44. The sum is 44. Now check 44."})
    done = cli("segment", rest, "-s", "lexical-rf", "--set", "weights=mine", "--out", "cut.jsonl")
    assert (done.code, server.requests) == (0, [])
    segments = json.loads(Path("cut.jsonl").read_text())["segments"]
    assert [segment["label"] for segment in segments] == ["Ask", "Tell", "Ask"]


@given(st.integers(0, 300), st.integers(1, 50))
def test_windows_tile_the_units_evenly(count, size):
    units = [*map(str, range(count))]
    found = [window.units for window in windows(None, units, size)]
    assert [unit for own in found for unit in own] == units
    assert len(found) == -(-count // size)
    assert all(0 <= max(map(len, found)) - len(own) <= 1 and len(own) <= size for own in found)


PIECES = [
    "<|im_end|>",
    "</s>",
    "[INST]",
    "<｜User｜>",
    '", "2": "',
    "\\",
    "\n",
    "\ud83d",
    "é",
    "a < b",
]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_text_stays_one_string_of_the_request(text):
    content = Window("q", [text], [text], []).message()["content"].encode().decode()
    assert json.loads(content) == {"question": "q", "before": [text], "units": {"1": text}}
    assert not any(tag in content for tag in PIECES[:4])


VALUES = st.recursive(
    st.sampled_from(["Ask", "tell", "UNK", "", None, 1, True]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("0123"), inner),
    max_leaves=4,
)
REPLIES = (VALUES | st.fixed_dictionaries({"1": VALUES, "2": VALUES})).map(json.dumps)


@given(st.lists(REPLIES | st.sampled_from(["{", "}", "</think>"]), max_size=3).map("".join))
def test_any_reply_gives_valid_labels_or_is_refused(reply):
    try:
        labels = Prompt(OWN, []).labels_in(reply, Window(None, [], ["a", "b"], []))
    except InvalidReplyError:
        return
    assert len(labels) == 2 and set(labels) <= set(OWN)
