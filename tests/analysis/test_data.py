import csv
import io
import sys
import types

import pytest

from inspector.analysis.data import count
from tests.support import oracles, texts
from tests.support.command import tokview


@pytest.mark.slow
@pytest.mark.parametrize("small_bytes", [1 << 20, 1 << 30], ids=["on several cores", "on one"])
def test_a_streamed_count_is_the_count_of_the_whole(tmp_path, monkeypatch, small_bytes):
    monkeypatch.setattr(count, "_SMALL_BYTES", small_bytes)
    text = (texts.source_code() + "".join(texts.AWKWARD) * 40 + "<|im_end|> x" * 50) * 20
    (path := tmp_path / "big.txt").write_bytes(text.encode())
    assert path.stat().st_size > 2 << 20
    names = ["qwen3", "mistral-v3", "t5", "bert"]
    result = tokview("count", path, "--add-special", "--format", "json", *(f"-m{name}" for name in names))
    assert result.json["total"]["tokens"] == {
        name: len(oracles.for_family(name)[0](text, oracles.for_family(name)[1][0], True)) for name in names
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mistral-v3", "bert"])
def test_short_files_that_are_encoded_together_each_have_their_own_count(tmp_path, name):
    code = texts.source_code()
    contents = ["", *(code[start : start + 3000] for start in range(0, 90_000, 3000)), ""]
    for number, content in enumerate(contents):
        (tmp_path / f"{number:02}.txt").write_bytes(content.encode())
    oracle, modes = oracles.for_family(name)[:2]
    files = tokview("count", tmp_path, "-m", name, "--add-special", "--format", "json").json["files"]
    assert [file["tokens"][name] for file in files] == [len(oracle(content, modes[0], True)) for content in contents]


def test_folders_stdin_and_binary_files(tmp_path):
    (tmp_path / "in").mkdir()
    files = {
        "a.txt": b"Hello world",
        "in/b.txt": "Hello".encode("utf-16"),
        "c.bin": b"a\0b",
        "d.png": b"\x89PNG\r\n\x1a\n\0\0",
        "empty": b"",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = tokview("count", "-m", "gpt2", tmp_path, "-", "--format", "json", stdin=b"a b c").json
    assert [file["tokens"]["gpt2"] for file in result["files"]] == [2, 0, 1, 3]
    assert [file["reason"] for file in result["skipped"]] == ["binary", "binary"]
    assert result["total"] == {
        "bytes": 21,
        "tokens": {"gpt2": 6},
        "lost": {"gpt2": 0},
        "bytes_per_token": {"gpt2": 3.5},
        "ratio_to_best": {"gpt2": 1.0},
    }
    assert tokview("count", tmp_path / "d.png").is_refusal("d.png", "binary")
    assert tokview("count", tmp_path / "gone").is_refusal("gone")


def test_an_encoding_that_gives_a_lone_surrogate_is_refused():
    assert tokview("count", "--encoding", "utf-7", stdin=b"+2AA-").is_refusal("utf-7", "surrogate")


def test_a_file_name_is_never_a_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=SUM(1,2)").write_text("a")
    rows = list(csv.reader(io.StringIO(tokview("count", ".", "-m", "gpt2", "--format", "csv").out)))
    assert rows[1:] == [["'=SUM(1,2)", "1", "1", ""], ["total", "1", "1", ""]]


def test_claude_is_a_labelled_estimate_for_count_alone(monkeypatch):
    monkeypatch.setitem(sys.modules, "ctok", None)
    assert tokview("count", "-m", "claude", stdin=b"a").is_refusal("--with ctok")

    def token_count(text, version):
        return 7 + len(text.split()) * {"3.0": 1, "4.8": 2}[version] - (text == "a" and version == "4.8")

    monkeypatch.setitem(sys.modules, "ctok", types.SimpleNamespace(token_count=token_count))
    result = tokview(
        "count", "-m", "claude,gpt2,claude-3-5-sonnet-20241022", "--format", "json", stdin=b"one two three"
    )
    assert result.json["total"]["tokens"] == {
        "gpt2": 3,
        "claude 4.7 and later (unofficial estimate)": 6,
        "claude 3 to 4.6 (unofficial estimate)": 3,
    }
    assert tokview("count", "-m", "claude-2", stdin=b"a").is_refusal("before Claude 3")
    assert tokview("encode", "-m", "claude-opus-4.7", "a").is_refusal("count")
