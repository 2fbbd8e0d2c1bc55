"""A count never stands without the text that was lost to reach it."""

import csv
import io

import pytest

from inspector.analysis.compare.comparison import compare
from tests.support import oracles, sources, texts
from tests.support.command import tokview

AMHARIC = "ሰላም ለዓለም"


def lost(family, text):
    return compare([sources.load(family)], text).costs[0].lost


@pytest.mark.parametrize(
    ("family", "text", "expected"),
    [
        ("t5", AMHARIC, 21),
        ("t5", "a <unk> b", 0),
        ("t5", " two\u3000 \n spaces ", 0),
        ("bert", "Hello, Café", 0),
        ("bert", "a 🍓 b", 4),
        ("bert", "hello\u00ad", 2),
        ("bert", "hel\u00adlo", 2),
        ("smollm2", "a\x04b", 1),
        ("smollm2", "!\x04!", 1),
        ("smollm2", "\U00040000", 1),
        ("qwen3", "e\u0301\x04" + AMHARIC, 0),
        ("mistral-v3", "\x04<unk>" + AMHARIC, 0),
    ],
)
def test_lost_bytes(family, text, expected):
    assert lost(family, text) == expected


def test_the_loss_is_what_the_reference_makes_unknown():
    text = texts.languages()["amh"]
    encoding = oracles.for_family("t5")[0].library.encode(text)
    unknown = "".join(text[start:end] for id, (start, end) in zip(encoding.ids, encoding.offsets) if id == 2)
    assert lost("t5", text) == len("".join(unknown.split()).encode()) > 10_000


def test_encode_shows_the_loss_and_ranks_the_others():
    arguments = ("encode", "-m", "t5", "-m", "qwen3", "-m", "gpt2", AMHARIC)
    titles = {line.split()[0]: line for line in tokview(*arguments).out.splitlines() if " tokens" in line}
    assert titles["t5"] == "t5 · 4 tokens, 21 bytes lost"
    assert titles["qwen3"].endswith("fewest")
    assert [family["lost"] for family in tokview(*arguments, "--format", "json").json["families"]] == [21, 0, 0]
    assert "| 4 (21 bytes lost) |" in tokview(*arguments, "--format", "markdown").out
    assert "21 bytes lost" in tokview("explain", "-m", "t5", AMHARIC).out


def count(*arguments):
    return tokview("count", *arguments, stdin=AMHARIC.encode())


def test_count_does_not_rank_a_family_that_loses_text():
    result = count("-m", "t5", "-m", "qwen3", "--format", "json").json
    assert result["total"]["lost"] == result["files"][0]["lost"] == {"t5": 21, "qwen3": 0}
    assert result["total"]["ratio_to_best"] == {"t5": None, "qwen3": 1.0}
    row = next(line for line in count("-m", "t5", "-m", "qwen3").out.splitlines() if line.startswith("t5"))
    assert "21 bytes lost" in row and "×" not in row
    rows = list(csv.DictReader(io.StringIO(count("-m", "t5", "-m", "qwen3", "--format", "csv").out)))
    assert [row["t5 lost"] for row in rows] == ["21", "21"]


def test_where_all_lose_text_the_one_that_loses_more_is_not_the_best():
    text = "日本語の文章を数える🍓"
    titles = [line for line in tokview("encode", "-m", "t5,bert", text).out.splitlines() if "bytes lost" in line]
    assert ["fewest" in title for title in titles] == [False, True]
    rows = tokview("count", "-m", "t5,bert", stdin=text.encode()).out.splitlines()[-2:]
    assert ["1.00×" in row for row in rows] == [False, True]
    assert count("-m", "t5,bert", "--format", "json").json["total"]["ratio_to_best"] == {"t5": 2.0, "bert": 1.0}
