import json
from pathlib import Path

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
    "any name": {"r1_says": TAGGED, "solution": "9", "system": "End with </think>"},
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
    "upper-case tags": {"output": f"<Thought>{R}</Thought><Output>{A}</Output>"},
    "Cohere": {"text": f"<|START_THINKING|>{R}<|END_THINKING|><|START_RESPONSE|>{A}"},
    "camelCase": {"reasoningText": R, "text": A, "finishReason": "stop"},
    "OpenThoughts": {"deepseek_reasoning": R, "deepseek_solution": A, "answer": A, "solution": A},
    "medical-o1": {"Complex_CoT": R, "Response": A},
    "Chinese names": {"思考过程": R, "output": A},
    "settings beside": {"reasoning_effort": "very high", "thinking_process": R, "output": A},
    "a judge beside": {"judge_reasoning": "It is right, I find.", "response": TAGGED},
    "a reference beside": {"gold_cot": "Add them up, then.", "model_thoughts": R, "output": A},
    "a summary beside": {"reasoning_summary": "It doubled 7.", "reasoning": R, "output": A},
    "Ollama": {"model": "m", "thinking": R, "response": A, "context": [1, 2]},
    "structured output": {"response": json.dumps({"reasoning": R, "answer": A})},
    "a marker left in the answer": {"role": "assistant", "reasoning": R, "content": f"{A}</think>"},
    "LangChain": {"type": "ai", "content": A, "additional_kwargs": {"reasoning_content": R}},
    "Mistral": {
        "content": [
            {"type": "thinking", "thinking": [{"type": "text", "text": R}]},
            {"type": "text", "text": A},
        ]
    },
    "OpenRouter, both fields": {
        "role": "assistant",
        "content": A,
        "reasoning": R,
        "reasoning_details": [{"type": "reasoning.text", "text": part} for part in (R[:9], R[9:])],
    },
    "Responses, with its settings": {
        "reasoning": {"effort": "high", "summary": "detailed"},
        "text": {"format": {"type": "text"}},
        "output": [
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": R}]},
            {"type": "function_call", "arguments": "{}"},
            {"type": "message", "role": "assistant", "content": [{"text": A}]},
        ],
    },
    "earlier turns beside": {
        "prev_messages": chat(content="<think>Before.</think>Yes.")[2:],
        "model_reasoning": R,
        "model_answer": A,
    },
    "messages, Pydantic AI's": {
        "messages": [
            {
                "kind": "request",
                "parts": [
                    {"part_kind": "system-prompt", "content": "Be brief."},
                    {"part_kind": "user-prompt", "content": Q},
                ],
            },
            {
                "kind": "response",
                "parts": [
                    {"part_kind": "thinking", "content": R},
                    {"part_kind": "text", "content": A},
                ],
            },
        ]
    },
    "messages, a thinking field": {"messages": chat(thinking=R, content=A)},
    "messages, LangChain's": {
        "messages": [
            {"type": "human", "data": {"content": Q}},
            {"type": "ai", "data": {"content": A, "additional_kwargs": {"reasoning_content": R}}},
        ]
    },
    "messages, serialised": {
        "messages": [
            {"type": "constructor", "kwargs": {"type": "human", "content": Q}},
            {"type": "constructor", "kwargs": {"type": "ai", "content": TAGGED}},
        ]
    },
    "messages in a request": {
        "request": {"messages": [*chat(content="<think>An example.</think>")[::-1]]},
        "response": {"choices": [{"message": {"role": "assistant", "content": TAGGED}}]},
    },
    "conversations": {
        "conversations": [{"from": "human", "value": Q}, {"from": "gpt", "value": TAGGED}]
    },
}


@pytest.mark.parametrize("shape", WITH_ANSWER)
def test_the_reasoning_is_found_and_full_keeps_the_answer(segment, jsonl, shape):
    path = jsonl("in.jsonl", WITH_ANSWER[shape])
    done, [record] = segment(path)
    assert (done.code, record["text"]) == (0, R)
    assert record["question"] == (Q if shape.startswith(("mess", "conv")) else None)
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
        ("The parser stops at </think> and goes no further.",) * 2,
        ("<think> tags open it. Fine.",) * 2,
        ("Fine. <think> is how it opens.",) * 2,
        ("Wrap it as `<think>x</think>` does.",) * 2,
        ("It opens with (<think>) and ends with (</think>).",) * 2,
        ("Like so:\n```\n<think>\nx\n</think>\n```\nFine.",) * 2,
        ("analysis of it shows 9.",) * 2,
        ("<think>Fine.</think>So:\n```\n<think>\nx\n</think>\n```", "Fine."),
        ("<think>Use ```\nunclosed.</think>So:\n```\nx\n```", "Use ```\nunclosed."),
        ("<think>I end on </think>\nand go on.\n</think>9", "I end on </think>\nand go on."),
        ("<think>I need <think>x</think> here.</think>9", "I need <think>x</think> here."),
        ("<think>It stops at </think>, so I", "It stops at </think>, so I"),
        ("<think> It is 9 </think> so 9", "It is 9"),
        ("<think>It is 9 </think>\nSo 9", "It is 9"),
        ("<think>It is **9**</think>**Answer:** 9", "It is **9**"),
        ("<think>Call f(</think>", "Call f("),
        ("<think>I like `a`.</think>Use `a`.", "I like `a`."),
        ("Sure <think>\nFine.\n</think>9", "Fine."),
        ("Use <think> </think>, i.e., <think> ideas </think>. AI: <think> ok </think>", "ok"),
        ("analysisCut off in the", "Cut off in the"),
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


SHAPES = Path(__file__).with_name("record_shapes.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, SHAPES)], ids=lambda case: case["case"])
@pytest.mark.parametrize("copies", [1, 2])
def test_datasets_and_logs(segment, jsonl, case, copies):
    done, records = segment(jsonl("in.jsonl", *[case["record"]] * copies))
    if case["reasoning"] == "ask":
        names = [repr(name) for name in case["record"] if "thinking" in name]
        assert (done.code, records) == (2, []) and f"{' or '.join(names)}; choose" in done.err
        return
    assert [r["text"] for r in records] == case["reasoning"] * copies
    assert (done.code, done.err.count("is empty")) == ((0, 0) if records else (2, copies))
    for key in case.keys() & {"id", "question"}:
        assert records[0][key] == case[key]


@pytest.mark.parametrize(
    "record",
    [
        {"text": R, "reasoning_type": "multi-step sums of two numbers", "cot_source": "GPT 4"},
        {"text": R, "meta": {"reasoning": "deductive", "thinking": None}},
        {"text": R, "reasoning": "deductive", "is_reasoning": True, "reasoning_model": "r1"},
        {"text": R, "stack_trace": "File a, line 1, in f", "type": "human"},
        {"response": R, "cot_prompt": "Let us think step by step.", "expected_output": A},
        {"response": R, "reference_reasoning": "Add them up, then."},
        {"output": R, "reasoning": "on"},
        {"request": {"model": "m", "prompt": Q}, "response": {"text": R}},
        {"output": R, "score_reasoning": "It is right, I find.", "num_thoughts": 0},
        {"arguments": [["<think>An example.</think>", {}]], "resps": [[TAGGED]]},
        {"content": {"parts": [{"text": R[:9], "thought": None}, {"text": R[9:]}]}},
        {"payload": {"type": "reasoning", "summary": [{"type": "summary_text", "text": R}]}},
        {"solution": A, "model_response": R},
        {"solution": R, "prediction": "9"},
        {"result": {"message": {"role": "assistant", "content": R}}},
        {"messages": [*chat(content=A), {"role": "user", "content": Q}], "response": R},
        {"response": A, "extra": {"model": {"Inner-Thinking": R}}},
        {"response_without_thinking": "So it is 9, I say.", "thinking_v2": R},
        {"reasoning_steps": [R], "answer": A},
    ],
    ids=lambda record: " ".join(record),
)
def test_names_that_mislead(segment, jsonl, record):
    assert [r["text"] for r in segment(jsonl("in.jsonl", record))[1]] == [R]


def test_steps_are_one_trace(segment, jsonl):
    [record] = segment(jsonl("in.jsonl", {"reasoning_steps": ["Add.", "Check."]}))[1]
    assert record["text"] == "Add.\n\nCheck."


@pytest.mark.parametrize("indent", [None, 2])
def test_a_conversation_is_one_record_and_only_the_assistant_is_read(segment, jsonl, indent):
    Path("chat.json").write_text(json.dumps(chat(content=R), indent=indent))
    done, [record] = segment("chat.json")
    assert (done.code, record["text"], record["question"]) == (0, R, Q)
    assert [r["text"] for r in segment(jsonl("lines.jsonl", *chat(content=R)))[1]] == [R]


def test_the_field_is_named_once(segment, jsonl):
    record = {"choices": [{"message": {"reasoning": R, "content": A}}]}
    path = jsonl("in.jsonl", record, record)
    assert segment(path)[0].err.count("'choices.message.reasoning'") == 1
    assert [r["text"] for r in segment(path, "--field", "choices.message.reasoning")[1]] == [R, R]


def test_a_key_is_an_id_only_in_a_batch(segment, jsonl):
    [record] = segment(jsonl("in.jsonl", {"key": "sk-1", "response": "Two candidates."}))[1]
    assert record["id"] == "in:1"
