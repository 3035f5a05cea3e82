import pytest

R, A, Q = "Double 7 is 14.\r\n\r\nHm, take 5 off: 9. 🧮", "So it is 9.", "Double 7, less 5?"
TAGGED = f"<think>\n{R}\n</think>\n\n{A}"


def chat(**assistant):
    system = {"role": "system", "content": "Think in <think> tags."}
    return [system, {"role": "user", "content": Q}, {"role": "assistant"} | assistant]


WITH_ANSWER = {
    "tags": {"response": TAGGED},
    "opener in the template": {"output": f"{R}\n</think>{A}"},
    "opener twice": {"output": f"<think>\n{TAGGED}"},
    "prompt echoed": {"text": f"User: use <think> and </think> tags. {Q}\nAssistant: {TAGGED}"},
    "any name": {"r1_says": TAGGED, "solution": "9", "prompt": "End with </think>"},
    "thought markers": {"text": f"<|begin_of_thought|>{R}<|end_of_thought|>{A}"},
    "channels": {"text": f"<|channel|>analysis<|message|>{R}<|end|><|channel|>final{A}<|end|>"},
    "reasoning_content": {"choices": [{"message": {"reasoning_content": R, "content": A}}]},
    "reasoning": {"choices": [{"message": {"reasoning": R, "content": A}}]},
    "both": {"message": {"reasoning": R, "reasoning_content": R, "content": A}},
    "null reasoning": {"message": {"reasoning_content": None, "content": TAGGED}},
    "batch": {"response": {"body": {"choices": [{"message": {"content": TAGGED}}]}}},
    "columns": {"Reasoning": R, "Answer": A},
    "blocks": {
        "role": "assistant",
        "content": [
            {"type": "redacted_thinking", "data": "x"},
            {"type": "thinking", "thinking": R},
            {"type": "text", "text": A},
        ],
    },
    "items": {
        "output": [
            {"type": "reasoning", "content": [{"type": "reasoning_text", "text": R}]},
            {"type": "message", "role": "assistant", "content": [{"text": A}]},
        ]
    },
    "parts": {"candidates": [{"content": {"parts": [{"thought": True, "text": R}, {"text": A}]}}]},
    "messages": {"messages": chat(content=TAGGED)},
    "messages as pandas prints them": {"messages": str(chat(content=TAGGED))},
    "conversations": {
        "conversations": [{"from": "human", "value": Q}, {"from": "gpt", "value": TAGGED}]
    },
}


@pytest.mark.parametrize("shape", WITH_ANSWER)
def test_the_reasoning_is_found_and_full_keeps_the_answer(segment, jsonl, shape):
    path = jsonl("in.jsonl", WITH_ANSWER[shape])
    done, [record] = segment(path)
    assert (done.code, record["text"]) == (0, R)
    assert record["question"] == (Q if shape.startswith(("mess", "conv")) else record["question"])
    [full] = segment(path, "--part", "full")[1]
    assert R in full["text"] and A in full["text"].partition(R)[2]


@pytest.mark.parametrize(
    ("text", "reasoning"),
    [
        (f"<think>{R}", R),
        (f" {R}\n", f" {R}\n"),
        ("I must use <think> and </think> here. Fine.",) * 2,
        ("<think>End on `</think>` later. Fine.</think>9", "End on `</think>` later. Fine."),
        ("Say <think> first. Fine.\n</think>9", "Say <think> first. Fine."),
        ("<think>Fine.</think>9</think>9", "Fine."),
        ("Phi ends so.<|end|>",) * 2,
        ('{"a": 1}',) * 2,
    ],
)
def test_markers_that_are_missing_or_only_mentioned(segment, jsonl, text, reasoning):
    assert [r["text"] for r in segment(jsonl("in.jsonl", {"text": text}))[1]] == [reasoning]


def test_generations_are_numbered_and_an_empty_one_keeps_its_number(segment, jsonl):
    row = {"uuid": 7, "problem": Q, "generations": [TAGGED, None, "<think>9.</think>"], "n": 1}
    done, records = segment(jsonl("in.jsonl", row), "--keep", "n")
    assert [(r["id"], r["text"], r["question"], r["meta"]["n"]) for r in records] == [
        ("7#1", R, Q, 1),
        ("7#3", "9.", Q, 1),
    ]
    assert done.code == 1 and "line 1, generation 2: the reasoning is empty" in done.err


@pytest.mark.parametrize(
    "record",
    [{"response": "a", "output": R}, {"text": "a", "trace": R}, {"a": "<think>a", "b": TAGGED}],
)
def test_two_possible_fields_need_field(segment, jsonl, record, tmp_path):
    path = jsonl("in.jsonl", record, record)
    done, _ = segment(path, "--out", "out.jsonl")
    assert done.code == 2 and done.err.count("--field") == 1
    assert not (tmp_path / "out.jsonl").exists()
    assert [r["text"] for r in segment(path, "--field", list(record)[1])[1]] == [R, R]


@pytest.mark.parametrize(
    ("field", "texts"), [("a.b", ["x", "y"]), ("a.-1.b", ["y"]), ("c.d", ["z"]), ("a.2.b", [])]
)
def test_field_paths(segment, jsonl, field, texts):
    path = jsonl("in.jsonl", {"a": [{"b": "x"}, {"b": "y"}], "c.d": "z"})
    assert [r["text"] for r in segment(path, "--field", field)[1]] == texts


def test_an_answer_never_passes_for_missing_reasoning(segment, jsonl):
    rows = {"reasoning": "", "response": A}, {"response": f"<think>\n</think>{A}"}
    done, records = segment(jsonl("in.jsonl", *rows))
    assert (done.code, records, done.err.count("is empty")) == (2, [], 2)


def test_annotated_text_stays_verbatim(segment, jsonl):
    gold = {"id": "g", "text": TAGGED, "annotations": [], "meta": {"domain": "sums"}}
    [record] = segment(jsonl("in.jsonl", gold))[1]
    assert (record["text"], record["meta"]["domain"]) == (TAGGED, "sums")
