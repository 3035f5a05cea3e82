import json

import pytest

from rtseg_bench import RF, InputError, Trace

TRACE = Trace("t", "It is new.")


def gold(name, question, second="Fact"):
    segments = [
        {"text": f"Let me try {name}.", "label": "Planning"},
        {"text": "It is 4. It is even.", "label": second},
    ]
    text = " ".join(segment["text"] for segment in segments)
    return {"id": name, "text": text, "question": question, "segments": segments}


def shown(server):
    return [json.loads(each["content"]) for each in server.requests[-1].body["messages"][1:-1]]


@pytest.mark.parametrize(
    ("labels", "answer"), [("rf", ["Planning", "Fact", "Fact"]), (None, ["new", "new", "same"])]
)
def test_an_example_is_a_request_and_its_answer(server, prompted, jsonl, labels, answer):
    prompted(labels=labels, examples=jsonl("shots.jsonl", gold("a", "Why?"))).predict([TRACE])
    assert shown(server) == [
        {"question": "Why?", "units": {"1": "Let me try a.", "2": "It is 4.", "3": "It is even."}},
        dict(zip("123", answer, strict=True)),
    ]


def test_examples_are_chosen_to_show_every_label(server, prompted):
    prompted(examples="starter-rf").predict([TRACE])
    answers = shown(server)[1::2]
    assert len(answers) == 3
    assert {label for answer in answers for label in answer.values()} == set(RF.labels[1:])


def test_examples_with_other_labels_are_refused(prompted):
    with pytest.raises(InputError, match="no passage of starter-ta"):
        prompted(examples="starter-ta").predict([TRACE])


@pytest.mark.parametrize(
    ("scored", "exposure"),
    [(gold("a", "How?"), "tuned"), (gold("b", "Why?"), "tuned"), (gold("b", "How?"), "unseen")],
)
def test_examples_count_as_tuning_whatever_is_stated(cli, flags, jsonl, scored, exposure):
    examples = f"examples={jsonl('shots.jsonl', gold('a', 'Why?'))}"
    command = "run", *flags, "--set", examples, "-b", jsonl("scored.jsonl", scored), "--json"
    assert cli(*command, "--tuned-on", "nothing").json[0]["exposure"] == exposure


def test_a_resume_depends_on_the_examples_and_not_on_how_they_are_sent(prompted, jsonl):
    path = jsonl("shots.jsonl", gold("a", "Why?"))
    before = prompted(examples=path).fingerprint()
    assert prompted(examples=path, concurrency=2, attempts=9).fingerprint() == before
    jsonl("shots.jsonl", gold("a", "Why?", second="Reasoning"))
    assert prompted(examples=path).fingerprint() != before
