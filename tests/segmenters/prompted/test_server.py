import json
import sys
import threading
from pathlib import Path

import pytest

from rtseg_bench import InputError, OutputCache, Trace
from rtseg_segmenters.prompted import server as server_module
from rtseg_segmenters.prompted.options import PromptedOptions
from tests.segmenters.prompted.chat_server import ChatServer, valid_reply

TRACES = [Trace(name, f"Let me see. It is {name}.") for name in ("one", "odd", "three")]
KEY = "sk-not-a-real-key"


def only_for_odd(answer):
    return lambda request: answer if "odd" in str(request.window) else valid_reply(request)


def in_turn(*answers):
    waiting = list(answers)
    return lambda request: waiting.pop(0) if waiting else valid_reply(request)


@pytest.mark.parametrize(
    "reply",
    [
        'Sure:\n```json\n{"1": "planning", "2": "FACT"}\n```',
        '<think>Is it {"1": "Fact"}?</think>{"2": "Fact", "1": "Planning"}',
    ],
)
def test_a_reply_may_be_untidy(server, prompted, reply):
    server.answer = in_turn(reply)
    [found] = prompted(attempts=1).predict(TRACES[:1])
    assert [segment.label for segment in found.segments] == ["Planning", "Fact"]


@pytest.mark.parametrize(
    ("answer", "calls", "complaint"),
    [
        ("I cannot.", 3, "no valid reply in 3 attempts"),
        ('{"1": "Fact"}', 3, '"1" to "2"'),
        ('{"1": "Fact", "2": "Fact", "3": "Fact"}', 3, '"1" to "2"'),
        ('{"1": "Fact", "2": "Context"}', 3, "must be one of"),
        ((200, {"choices": [{"message": {"content": None}}]}), 3, "no valid reply"),
        ((200, {"choices": []}), 1, "not a chat completion"),
        ((200, b"<html>"), 1, "no answer"),
        ((400, {"error": "too long"}), 1, "too long"),
        ((429, {}), 2, "answered 429"),
        ((503, {}), 2, "answered 503"),
        (None, 2, "no answer"),
    ],
)
def test_a_trace_fails_alone_and_only_it_is_asked_again(server, prompted, answer, calls, complaint):
    server.answer, cache = only_for_odd(answer), OutputCache()
    one, odd, three = prompted(cache, retries=1, concurrency=1).predict(TRACES)
    assert (one.error, three.error) == (None, None) and complaint in odd.error
    assert len(server.requests) == 2 + calls
    server.answer = valid_reply
    assert not any(each.error for each in prompted(cache).predict(TRACES))
    assert len(server.requests) == 3 + calls


def test_a_server_that_is_too_slow_fails_the_trace(server, prompted):
    released = threading.Event()
    server.answer = lambda _: released.wait() and None
    [found] = prompted(model_name="rule", timeout=0.05, retries=0).predict(TRACES[:1])
    released.set()
    assert "ReadTimeout" in found.error


def test_it_recovers_from_429_5xx_and_an_invalid_reply(server, prompted):
    server.answer = in_turn((429, {}), (500, {}), "No.")
    [batch] = prompted().stream(TRACES[:1])
    assert batch.predictions[0].error is None
    assert batch.usage.counts == {"requests": 2, "prompt_tokens": 200, "completion_tokens": 20}
    assert "Reply again" in server.requests[3].body["messages"][-1]["content"]


def test_it_asks_for_structured_output_until_the_server_refuses_it(server, prompted):
    server.answer = lambda r: (400, {}) if "response_format" in r.body else valid_reply(r)
    assert not any(each.error for each in prompted(concurrency=1).predict(TRACES))
    assert ["response_format" in each.body for each in server.requests] == [True] + [False] * 3
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["1", "2"]
    assert schema["properties"]["2"]["enum"] == server.requests[0].labels


def test_a_request_that_is_too_long_leaves_structured_output_on(server, prompted):
    server.answer = only_for_odd((400, {}))
    prompted(concurrency=1).predict(TRACES[1:])
    assert "response_format" in server.requests[-1].body


def test_parameters_add_and_remove_fields(server, prompted):
    prompted(parameters={"temperature": None, "response_format": None, "seed": 3}).predict(TRACES)
    assert server.requests[0].body.keys() == {"model", "messages", "seed"}


@pytest.mark.parametrize("status", [401, 404])
def test_a_wrong_key_or_model_ends_the_run_and_keeps_the_replies(server, prompted, status):
    server.answer, cache = only_for_odd((status, {})), OutputCache()
    with pytest.raises(InputError, match=f"answered {status}"):
        prompted(cache, concurrency=1).predict(TRACES)
    server.answer = valid_reply
    prompted(cache).predict(TRACES)
    assert sum("one" in str(request.window) for request in server.requests) == 1


def test_a_server_that_is_down_ends_the_run(server, prompted):
    runner = prompted(retries=0)
    assert runner.model.name == "rule"
    server.__exit__()
    with pytest.raises(InputError, match="ConnectError"):
        runner.predict(TRACES)


def test_several_models_need_a_choice(server, prompted):
    server.models = ["small", "large"]
    with pytest.raises(InputError, match=r"needs --model.*small, large"):
        prompted().predict(TRACES)


def test_traces_go_to_no_proxy_and_follow_no_redirect(server, prompted, monkeypatch):
    with ChatServer() as other:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            monkeypatch.setenv(name, "" if name == "no_proxy" else other.url.removesuffix("/v1"))
        server.answer = lambda _: (307, {}, {"location": f"{other.url}/chat/completions"})
        with pytest.raises(InputError, match="no redirect is followed"):
            prompted().predict(TRACES)
    assert server.requests and not other.requests


def test_the_key_reaches_the_server_and_no_file_or_message(cli, flags, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    said = ""
    for status, code in ((403, 1), (401, 2)):
        server.answer = in_turn((status, {"error": f"{KEY} is over its limit"}))
        done = cli("run", *flags, "-b", "starter-rf", "--out", status)
        assert done.code == code and "*** is over its limit" in done.err
        said += done.out + done.err
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    files = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert files and KEY.encode() not in b"".join([said.encode(), *files])


@pytest.mark.parametrize(
    ("url", "paired", "gets_it"),
    [
        ("https://api.openai.com/v1", "", True),
        ("http://api.openai.com/v1", "", False),
        ("https://api.openai.com.example/v1", "", False),
        ("http://[::1]:8000/v1", "", True),
        ("http://localhost.example/v1", "", False),
        ("https://llm.example/v1", "https://llm.example/v1/", True),
        ("https://api.openai.com/v1", "https://llm.example/v1", False),
    ],
)
def test_which_address_openais_key_is_for(monkeypatch, url, paired, gets_it):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", paired)
    assert server_module.api_key(PromptedOptions(base_url=url)) == KEY * gets_it


def test_another_host_gets_only_the_key_that_is_named_for_it(server, prompted, monkeypatch):
    monkeypatch.setattr(server_module, "_shares_openai_account", lambda _: False)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nAuthorization: {KEY}")
    monkeypatch.setenv("ITS_KEY", "its own")
    prompted().predict(TRACES[:1])
    prompted(api_key_env="ITS_KEY").predict(TRACES[:1])
    assert [r.headers.get("authorization") for r in server.requests] == [None, "Bearer its own"]
    assert KEY not in json.dumps(server.requests)


@pytest.mark.parametrize("variable", [KEY, "BROKEN"])
def test_an_unusable_key_is_refused_without_being_shown(prompted, monkeypatch, variable):
    monkeypatch.setenv("BROKEN", f"{KEY}\n{KEY}")
    with pytest.raises(InputError, match=r"api_key_env must|no key has") as refused:
        prompted(api_key_env=variable).predict(TRACES)
    assert KEY not in str(refused.value)


def test_without_the_client_it_names_the_extra(prompted, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    for name in ("server", "segmenter"):
        monkeypatch.delitem(sys.modules, f"rtseg_segmenters.prompted.{name}", raising=False)
    with pytest.raises(InputError, match=r"pip install .\.\[prompted\]"):
        prompted().predict(TRACES)
