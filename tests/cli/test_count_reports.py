"""Folder totals, limits and baselines, in every format. In GPT-2 and T5, each `word` is one token."""

import csv
import io
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from inspector.cli import output
from tests.support.command import tokview


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, words in {"top.txt": 1, "src/a.txt": 2, "src/deep/b.txt": 8, "texts/eng.txt": 4}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(" ".join(["word"] * words))


def count(*arguments):
    return tokview("count", "-m", "gpt2", *arguments)


def by_path(entries, key):
    return {Path(entry["path"]).as_posix(): entry[key]["gpt2"] for entry in entries}


def row_of(result, start):
    return next(line for line in result.out.splitlines() if line.startswith(start))


def test_a_folder_includes_its_subfolders_and_goes_no_higher_than_was_named():
    folders = count(".", "--format", "json").json["folders"]
    assert by_path(folders, "tokens") == {".": 15, "src": 10, "src/deep": 8, "texts": 4}
    assert [folder["files"] for folder in folders] == [4, 2, 1, 1]
    assert by_path(count("src/deep", "--format", "json").json["folders"], "tokens") == {"src/deep": 8}
    assert row_of(count("."), "src" + str(Path("/ "))).split()[1:] == ["2", "48", "10"]


def test_sort_puts_the_largest_first():
    result = count(".", "--sort", "--format", "json").json
    assert list(by_path(result["files"], "tokens").values()) == [8, 4, 2, 1]
    assert list(by_path(result["folders"], "tokens").values()) == [15, 10, 8, 4]


@pytest.mark.parametrize("output_format", ["table", "json", "csv", "markdown"])
@pytest.mark.parametrize(("limit", "status"), [("15", 0), ("14", 1), ("8 --per-file", 0), ("7 --per-file", 1)])
def test_a_limit_sets_the_status(limit, status, output_format):
    assert count(".", "--limit", *limit.split(), "--format", output_format).status == status


def test_what_is_over_the_limit_is_marked_and_said():
    result = count(".", "--limit", 4)
    assert "✂ 8" in result.out and "✂ 4" not in result.out
    assert "gpt2: the total is 11 over, and 1 file is over" in result.out
    assert "| ✂ 8 |" in count(".", "--limit", 4, "--format", "markdown").out
    result = count(".", "--limit", 4, "--per-file", "--format", "json")
    assert [path for path, is_over in by_path(result.json["files"], "over_limit").items() if is_over] == [
        "src/deep/b.txt"
    ]
    assert result.json["total"]["over_limit"] == {"gpt2": False}
    assert result.json["limit"] == {"tokens": 4, "per_file": True, "exceeded": True}
    assert "1 file is over" in result.err
    assert count(".", "--per-file").is_refusal("--limit")


def test_the_baseline_is_counted_once_wherever_it_is():
    for arguments in ([".", "eng.txt"], ["src", "texts/eng.txt"], [".", "texts/eng.txt", "--exclude", "eng.txt"]):
        result = count(arguments[0], "--baseline", *arguments[1:], "--format", "json").json
        found = by_path(result["files"], "multiple")
        assert (found["texts/eng.txt"], found["src/a.txt"], found["src/deep/b.txt"]) == (1, 0.5, 2)
        assert result["skipped"] == []


def test_a_baseline_that_is_unclear_or_has_no_text_is_refused():
    Path("src/eng.txt").write_text("")
    Path("image").write_bytes(b"\0")
    assert count(".", "--baseline", "eng.txt").is_refusal("could be")
    assert count(".", "--baseline", "deu.txt").is_refusal("deu.txt")
    assert count(".", "--baseline", "src").is_refusal("folder")
    assert count(".", "--baseline", "src/eng.txt").is_refusal("empty")
    assert count(".", "--baseline", "image").is_refusal("binary")


def test_a_family_that_loses_a_translation_never_looks_cheap():
    Path("texts/amh.txt").write_text("ሰላምለዓለም", "utf-8")
    arguments = ["texts", "--baseline", "eng.txt", "-m", "t5"]
    assert count(*arguments, "--format", "json").json["files"][0]["multiple"] == {"gpt2": 5.25, "t5": None}
    row = next(csv.DictReader(io.StringIO(count(*arguments, "--format", "csv").out)))
    assert (row["gpt2 multiple"], row["t5 multiple"], row["t5 lost"]) == ("5.25", "", "21")
    assert "| **21 · 5.25×** | 2 (21 bytes lost) |" in count(*arguments, "--format", "markdown").out
    table = count(*arguments)
    assert row_of(table, "amh.txt").split()[1:] == ["21", "5.25×*", "2", "100%", "lost"]
    assert "loses text in 1 file" in row_of(table, "t5")
    assert table.out.splitlines()[-1].startswith("gpt2 needs the fewest tokens in all without losing text")


def test_figures_stay_whole_in_a_narrow_terminal(monkeypatch):
    monkeypatch.setattr(output, "_PIPED_WIDTH", 40)
    lines = count(".", "--baseline", "eng.txt", "-m", "t5,bert,qwen3").out.splitlines()
    assert max(map(len, lines)) <= 40
    assert sum(line.count("8 2.00×") for line in lines) == 4


def test_hundreds_of_skipped_files_take_a_few_lines_of_the_table():
    for number in range(300):
        Path(f"{number}.bin").write_bytes(b"\0")
    table = count(".").out
    assert "and 295 more" in table and len(table.splitlines()) < 40
    for output_format in ("csv", "json", "markdown"):
        assert count(".", "--format", output_format).out.count("binary") == 300


@pytest.mark.posix
def test_names_stay_text_in_markdown():
    names = ["a|b", "`c`", "<img src=x>", "[d](e)", "*f*"]
    for name in names:
        Path(name).write_text("word")
    markdown = count(*names, "--format", "markdown").out
    spans = []
    for token in MarkdownIt().enable("table").parse(markdown):
        spans += [child.content for child in token.children or () if child.type == "code_inline"]
    assert [span for span in spans if span != "gpt2"] == names
