"""Code and tool use stay whole. «...» marks code, ⟦...⟧ a tool call and ⟪...⟫ a tool's output."""

import json
import re

import pytest

from rtseg_segmenters.units import (
    clauses,
    find_protected,
    marker_spans,
    sentences,
    tool_output_spans,
)

CODE = [
    "Sorting by start puts overlapping intervals side by side.\n\n«def merge(xs):\n"
    "    xs.sort(key=lambda p: p[0])\n    out = []\n    for a, b in xs:\n"
    "        if out and a <= out[-1][1]:\n            out[-1][1] = b\n        else:\n"
    "            out.append([a, b])\n\n    return out»\n\n"
    "Let me test it on [[1, 10], [2, 3]]. That gives [[1, 3]], which is wrong.",
    "«import sys\nfrom math import gcd\n\n\n# Read. Loop.\nn = 5\nprint(gcd(n, 2))»\nDone.",
    "Try:\n«total = 0\nfor x in xs:\n    total += x\nprint(total)»\n\nx = 3\n\n# Next\n\nGood.",
    '«@cache\ndef f(n):\n    """Count them.\n\n    It is slow.\n    """\n    return n»\n\nOK.',
    "«def f(a, b, c):\n\n    '''Add all the parts.\nThen stop.'''\n\n    a, b, c = g()»\n\nGood.",
    "«paths = []\npaths.append('a/*')»\n\nIt is prose. So is */ this.",
    "«class Node:\n    pass»\n\n    This indented remark is not part of it.",
    "«while lo < hi:\n    mid = (lo + hi) // 2»\nThat halves it.",
    "«def cut(s):\n    return s.split(»",
    "«try:\n    run()\nexcept OSError as e:\n    raise»\n\nFine.",
    "Like so:\n\n    «seen = {}\n    seen[x] = i»\n\nIt is linear.",
    "«#include <stdio.h>\n\nint main(void) {\n  /* One. Two. */\n  return 0;\n}»\nIt builds.",
    "«function f(a) {\n  if (a) {\n    return `a. B`;\n  }\n\n  return 2;\n}»\n\nSo it is 2.",
    "«const f = (a) => {\n  go(a);\n};\nf(1);»\n\nWait.",
    "«public class A {\n    int x = 1;\n}»\n\nNext.",
    "«class S {\npublic:\n    int f() { return 0; }\n};»\nNext.",
    "«vector<int> a(n);\ncout << a[0];»\n\nNext.",
    "«if (x == null) return;\nfoo(x);»\n\nNext.",
    "«n = int(input())\nans = 0»\n\nNext.",
    "«while stack:\n    x = stack.pop()»\n\nNext.",
    "«for i in range(n):\n    s = s + i»\n\nNext.",
    "«fn main() {\n    let v = vec![1];\n}»\n\nNext.",
    '«func main() {\n\tfmt.Println("a. B")\n}»\n\nNext.',
    "«for (int i = 0; i < n; i++)\n{\n    s += i;\n}»\nNext.",
    "«int main()\n{\n    return 0;\n}»\nNext.",
    "«for f in *.txt; do\n  wc -l $f\ndone»\nNext.",
    "Query:\n«SELECT a, count(*)\nFROM t\n  JOIN u ON t.id = u.id\nGROUP BY a;»\nIt counts.",
    "«select a\nfrom t\nwhere a > 1»\n\nIt filters.",
    "«CREATE TABLE t (\n  id int\n);»\nGood.",
    "«--- a/f.py\n+++ b/f.py\n@@ -1,2 +1,2 @@\n a = 1\n\n-b = 2\n+b = 3»\n\n- a bullet\n- another",
    'It gives\n«{\n  "a": [1, 2.5],\n\n  "b": {"c": "One. Two }"}\n}»\nGood.',
    'Send «{"note": "One. Two; three"}» to it.',
    '«[\n  {"a": 1},\n  {"a": 2}\n]»\nGood.',
    'So far:\n«{\n  "a": "cut. Off»',
    "<think>\n«import os\nprint(os.sep)»</think>Done.",
    "Write «`<tool_call>`» and «`</tool_call>`».\n\n«```\n<search>a</search>\n$ ls\n```»",
]
TOOLS = [
    "I'll run the tests first.\n⟪<tool_response>\nTraceback (most recent call last):\n"
    "  File \"app/api.py\", line 42, in get_user\n    return users[uid]\nKeyError: '7'\n"
    "1 failed. 12 passed.\n</tool_response>⟫\nThe key is a string, but the dict has ints. "
    'Let me read the route.\n⟦<tool_call>\n{\n  "name": "read_file",\n'
    '  "arguments": {"path": "app/api.py"}\n}\n</tool_call>⟧',
    "Look it up ⟦<search> who won? </search>⟧⟪<information>Ann. $5\n\nBo $</information>⟫ so Ann.",
    '⟦<function_calls>\n<invoke name="ls">\n</invoke>\n</function_calls>⟧\n'
    "⟪<result>a. B</result>⟫\n---\nGood.",
    "---\n⟦<function=ls>{}</function>⟧.",
    "⟦<code>\n```python\nprint(1)\n```\n</code>⟧\n⟪<interpreter>1</interpreter>⟫\n«\\[ x = 1 \\]»",
    'Read it.\n⟦<tool_call>\n{"name": "read", "arguments": {"path": "a. B⟧',
    'Read it.\n⟦<tool_call>\n{"name": "read"}⟧\n\nThe tag was left open.',
    'Write it.\n⟦<function_calls>\n<invoke name="w">\nOne.\n\nTwo.⟧',
    "I need more. ⟦<search> capital of⟧",
    "Run it.\n⟦<tool_call>⟧",
    "⟪<tool_response>\nOne. Two.\n\nThree is cut⟫",
    "⟦<｜tool▁calls▁begin｜>f\n```json\n{}\n```<｜tool▁calls▁end｜>⟧Then go.",
    "⟦<|begin_search_query|>a<|end_search_query|>⟧\n\n"
    "⟪<|begin_search_result|>A [1].\nB.<|end_search_result|>⟫ So.",
    '⟦<|channel|>commentary to=functions.f<|message|>{"a": 1}<|call|>⟧'
    "⟪<|start|>functions.f to=assistant<|message|>A. B.<|end|>⟫Good.",
    '⟦[TOOL_CALLS] [{"name": "f"}]⟧⟪[TOOL_RESULTS] A. B. [/TOOL_RESULTS]⟫ Good.',
    'Call it.\n⟦{"name": "f", "arguments": {"a": 1}}⟧\nGood.',
    "Thought: Look.\n⟦Action: search\nAction Input: Oslo. Size⟧\n"
    "⟪Observation: A city.\n\nIt is big.⟫\nThought: Done.",
    "⟦Action 1: Search[Oslo]⟧\n⟪Observation 1: A city. Big.⟫\n\nSo it is big.\nFinal Answer: yes",
    '⟦**Action:** get\n**Action Input:** {\n  "a": "cut⟧',
    "Check:\n⟦```python\nprint(2)\n```⟧\n⟪```output\n2\n```⟫\nSo it is 2.",
    "Run it.\n⟪$ pytest -q\n..F\n1 failed. 2 passed.\n$ echo $HOME\n/root⟫\nSo one fails.",
    "Next:\n⟦$ git status⟧\n\nIt should be clean.",
    "⟪me@box:~/a$ ls\na.py⟫\n\nOne file.",
    "⟪>>> 1 + 1\n2⟫\n\nGood.",
    'It fails:\n⟪Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\n'
    "KeyError: 1\n\nDuring handling of the above exception, another exception occurred:\n\n"
    'Traceback (most recent call last):\n  File "a.py", line 3\nValueError: No. Bad⟫\nSo.',
    '⟪Exception in thread "main" java.lang.Error: no\n\tat a.B.c(B.java:3)\n'
    "Caused by: java.io.IOException\n\t... 2 more⟫\nHmm.",
    "⟪TypeError: x is not a function\n    at f (/a/b.js:1:2)\n    at /a/c.js:3:4⟫\nHmm.",
    "⟪panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:3 +0x1d⟫\nHmm.",
    "⟪error[E0382]: moved\n --> a.rs:4:1\n  |\n4 | f(v);⟫\n\nHmm.",
]
PROSE = [
    "x = 3\ny = 2x + 1\nf(x) = x^2\nv_max = sqrt(2 * g * h)",
    "    a = 1;\n    b = 2;\n    gcd(a, b) = 1",
    "let x = 3;\nlet y = 4;",
    "f(x) = {\n  1 if x > 0\n  0 otherwise\n}",
    "if n = 1:\n    x = 3\nif n is even:\n    we halve it and go on",
    "if x > 0:\n    y = 3\nif x < 0:\n    y = 4",
    "for n in (1, 2):\n    x = 3\n\nwith friction:\n    a = 3",
    "for n in the range above:\n    x = 3",
    "range(f) = [0, 1]\nlen(AB) = 5\nx = 3",
    "- Cases:\n    - for x in A:\n        - return it\n    - else stop",
    "Notes\n\n    This is indented prose. It has two sentences.\n    And a second line.",
    "import duties rose\nclass sizes fell\nfrom then on it held\nreturn to step 2",
    "print(x) shows the value.\nxs.sort() then sorts the list in place",
    "SELECT is the keyword to use.\nFROM comes next.",
    "select one of them\nfrom the list above",
    "Observation: n is odd. So halve n - 1.\nAction: see a doctor. Then rest.",
    "Put the query between <search> and </search>, or in <tool_call>...</tool_call>. Then wait.",
    "I could use <search> to look. It comes back in <information> tags. Fine.",
    "<output>\nThe answer is 4. It is even.\n</output>",
    "$ 5 is the price\n$ x = 3",
    'The set {"a", "b"} has two. So a < b and c > d.',
    '{"a": is never closed. The rest is prose.',
    "---\n+++ is a strong result\nError: I misread it.\n  at least I think so",
]
KINDS = {"«": ("inline", "block"), "⟦": ("call",), "⟪": ("output",)}


def parse(case):
    """The text, and each marked span with its opening mark."""
    marked = re.finditer("[«⟦⟪][^»⟧⟫]*", case)
    spans = [(m.start() - 2 * i, m.end() - 2 * i - 1, m[0][0]) for i, m in enumerate(marked)]
    return re.sub("[«»⟦⟧⟪⟫]", "", case), spans


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("case", [*CODE, *TOOLS, *PROSE])
def test_structure(case, line_end):
    text, spans = parse(case.replace("\n", line_end))
    found = list(find_protected(text))
    assert [text[start:end] for start, end, _ in found] == [text[a:b] for a, b, _ in spans]
    assert all(span.kind in KINDS[mark] for span, (*_, mark) in zip(found, spans, strict=True))
    assert tool_output_spans(text) == [(start, end) for start, end, mark in spans if mark == "⟪"]
    for split in (sentences, clauses, marker_spans):
        for start, end, mark in spans:
            [unit] = [text[a:b] for a, b in split(text) if a < end and start < b]
            assert mark == "«" or unit.strip() == text[start:end]


@pytest.mark.parametrize("indent", [None, 2])
def test_what_the_json_library_writes_is_one_span(indent):
    value = {"text": 'A "b". C\n$d$ ]', "none": None, "list": [-1e-9, True, {}]}
    for _ in range(5):
        value = {"inner": [value]}
    text = json.dumps(value, indent=indent)
    assert list(find_protected(text)) == [(0, len(text), "block")]
