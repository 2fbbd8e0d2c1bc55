"""A data set's file gives the same records however it was saved, and a broken one costs no other."""

import codecs
import csv
import gzip
import io
import json

import pyarrow
import pyarrow.parquet
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from inspector import TokviewError
from inspector.text.records.json_values import JsonValues
from inspector.text.records.lines import lines_in
from inspector.text.records.source import RecordSource

ROWS = [
    {"id": "1", "text": 'Où, "ça"; \u2028 va'},
    {"id": "2", "text": "two\nlines\t}, {"},
    {"id": "3", "text": " 猫 "},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def as_csv(separator=",", line_end="\n"):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "text"], delimiter=separator, lineterminator=line_end)
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue()


def as_parquet():
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), content)
    return content.getvalue()


SAVED = {
    "plain.jsonl": JSONL,
    "no-last-line-end.jsonl": JSONL.rstrip("\n"),
    "crlf-and-blank-lines.jsonl": "\r\n" + JSONL.replace("\n", "\r\n \r\n"),
    "cr.jsonl": JSONL.replace("\n", "\r"),
    "marked.jsonl": "\ufeff" + JSONL,
    "joined-with-cat.jsonl": "\ufeff" + JSONL.replace("\n", "\n\ufeff"),
    "utf-16.jsonl": JSONL.encode("utf-16"),
    "lines-called.json": JSONL,
    "no-suffix": JSONL,
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
    "packed.jsonl.zst": zstandard.compress(JSONL.encode()),
    "one-line.json": json.dumps(ROWS),
    "indented.json": "\ufeff" + json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
    "list-called.jsonl": json.dumps(ROWS, indent=1),
    "from-jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "comma.csv": as_csv(),
    "excel.csv": codecs.BOM_UTF8 + as_csv(";", "\r\n").encode() + b";\r\n\r\n",
    "named-separator.csv": "sep=|\n" + as_csv("|"),
    "tabs.tsv": as_csv("\t"),
    "unicode-text.txt": as_csv("\t", "\r\n").encode("utf-16"),
    "table.parquet": as_parquet(),
}


def records_of(tmp_path, name, content, encoding=None):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(RecordSource(path, encoding))


def outcomes(records):
    """Each record's value, or the line of a broken one."""
    found = []
    for record in records:
        try:
            found.append(record.value())
        except TokviewError:
            found.append(record.line)
    return found


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert outcomes(records_of(tmp_path, name, SAVED[name])) == ROWS


def test_lines_of_lists_are_rows(tmp_path):
    assert outcomes(records_of(tmp_path, "x.json", '[{"a": 1}]\n[{"a": 2}]\n')) == [[{"a": 1}], [{"a": 2}]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("x.jsonl", b'{"a": 1}\n\n{"a": "cut\n{"a": "caf\xe9"}\n{"a": NaN}\n', [{"a": 1}, 3, 4, {"a": None}]),
        ("x.jsonl", 'oops\n{"a": 1}\n' + "[" * 100_000, [1, {"a": 1}, 3]),
        ("x.json", '[\n {"a": 1},\n {"a": "cut,\n  "b": [{"a": 5}]},\n {"a": 3}\n]', [{"a": 1}, 3, {"a": 3}]),
        ("x.json", '[{"a": 1}, {"a": 2,,}, {"a": 3}]', [{"a": 1}, 1, {"a": 3}]),
        ("x.json", '[\n{"a": 1},\n{"a": 2}', [{"a": 1}, {"a": 2}, 3]),
        ("x.json", '[\n{"a": 1},\n{"a": ', [{"a": 1}, 3]),
        (
            "x.csv",
            b'a,b\n"1\n",2\n3\n4,5,6\n"7"x,8\n\xe9,9\n0,0\n',
            [{"a": "1\n", "b": "2"}, 4, 5, 6, 7, {"a": "0", "b": "0"}],
        ),
        ("x.json", '[{"a": 1}\n{"a": 2},\n{"a": 3},]', [{"a": 1}, 2, {"a": 3}]),
        ("x.jsonl", '{\n{"a": 1}\n', [1, {"a": 1}]),
        ("x.csv", 'a\n1\n""\n\n\0\n', [{"a": "1"}, {"a": ""}, {"a": "\0"}]),
        ("x.csv", 'a, b\n1, "2, 3"\n', [{"a": "1", "b": "2, 3"}]),
    ],
)
def test_a_broken_row_has_its_line_and_the_rest_go_on(tmp_path, name, content, expected):
    assert outcomes(records_of(tmp_path, name, content)) == expected


def test_a_named_encoding(tmp_path):
    assert outcomes(records_of(tmp_path, "x.csv", b"text\ncaf\xe9\n", "cp1252")) == [{"text": "café"}]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("x.csv", "a,a\n1,2\n", '2 columns are called "a"'),
        ("x.gz", gzip.compress(JSONL.encode())[:-12], "cut short"),
        ("x.parquet", as_parquet()[:-20], "cut short"),
        ("x.xlsx", b"PK\x03\x04\0\0", "binary"),
    ],
    ids=["twin columns", "gzip", "parquet", "binary"],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, words):
    with pytest.raises(TokviewError, match=words):
        records_of(tmp_path, name, content)


def in_chunks(text, size):
    return iter([text[at : at + size] for at in range(0, len(text), size)])


VALUES = st.recursive(
    st.text(max_size=8) | st.booleans() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@given(
    st.lists(st.dictionaries(st.text(max_size=3), VALUES, max_size=3)), st.sampled_from([None, 1]), st.integers(1, 30)
)
def test_a_list_is_read_alike_wherever_its_chunks_end(rows, indent, size):
    assert outcomes(JsonValues(in_chunks(json.dumps(rows, indent=indent), size))) == rows


@given(st.text("a\r\n\u2028"), st.integers(1, 5))
def test_so_are_lines(text, size):
    assert list(lines_in(in_chunks(text, size))) == list(io.StringIO(text, newline=""))
