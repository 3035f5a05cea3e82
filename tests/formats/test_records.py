import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtseg_bench import InputError
from rtseg_bench.formats import records, text_stream
from rtseg_bench.formats.records import json_rows, parse_json, read_records
from rtseg_bench.formats.text_stream import TextStream

VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text(), st.lists, max_leaves=5
)
RECORDS = st.lists(
    st.dictionaries(st.text(), VALUES, min_size=1, max_size=3), min_size=1, max_size=4
)
LAYOUTS = [
    json.dumps,
    lambda items: json.dumps(items, indent=1),
    lambda items: "[" + ",\n".join(map(json.dumps, items)) + "]",
    lambda items: "\r\n".join(map(json.dumps, items)),
    lambda items: ",\n".join(map(json.dumps, items)),
    lambda items: "".join(map(json.dumps, items)),
    lambda items: "\n".join(json.dumps(item, indent=2) for item in items),
    lambda items: "\n".join(json.dumps([item]) for item in items),
]


def stream(text):
    return TextStream(io.BytesIO(text.encode()), "utf-8")


@given(RECORDS, st.sampled_from(LAYOUTS), st.integers(1, 9))
def test_every_layout_reads_as_json_does_wherever_the_pieces_end(items, layout, piece):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_PIECE", piece)
        assert [value for _, value in json_rows(stream(layout(items)))] == items


@given(st.text("a\r\n"), st.integers(1, 9))
def test_looking_at_the_start_changes_no_line(text, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_stream, "_HEAD_CHARACTERS", size)
        assert list(stream(text)) == text.splitlines(keepends=True)


def test_what_python_writes_is_read():
    written = json.dumps([{"a": float("nan"), "b": "\ud83d x \ude00", "c": 10**30}])
    assert json.dumps([value for _, value in json_rows(stream(written))]) == written


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_another_encoding_is_never_guessed(tmp_path, encoding):
    (path := tmp_path / "a.jsonl").write_text('{"text": "Café"}', encoding)
    with pytest.raises(InputError, match=r"a\.jsonl.*--encoding"):
        read_records(path)
    assert read_records(path, encoding) == [(f"{path}, line 1", {"text": "Café"})]


def test_utf_8_takes_a_byte_order_mark(tmp_path):
    (path := tmp_path / "a.json").write_text("{}", "utf-8-sig")
    assert read_records(path, "UTF8")[0][1] == parse_json(path.read_bytes()) == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('```json\n[\n {"a": 1}\n]\n```', "line 1: .*Markdown fence"),
        ('{"a": 1}\n// more\n', "line 2: .*no comments"),
        ('{"a": 1,}', "a comma follows the last item"),
        ("{'a': 1}", "double quotes"),
    ],
)
def test_what_is_nearly_json_is_named(tmp_path, content, cause):
    (path := tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_records(path)
