import pytest

from inspector.analysis.compare.probe import probe
from inspector.cli import output
from tests.support import families, sources
from tests.support.command import tokview


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("qwen3", {"digits": "one at a time", "merges_digits": False, "normalisation": "NFC", "lossless": False}),
        ("gpt2", {"digits": "irregular, by merges", "merges_digits": True, "lossless": True, "bos": "none"}),
        ("llama3", {"digits": "threes, left to right", "bos": "<|begin_of_text|> …"}),
        ("smollm2", {"unknown_bytes": "some dropped"}),
        ("mistral-v3", {"leading_space": "joins word; added", "unknown_bytes": "byte fallback"}),
        ("t5", {"whitespace_runs": "collapsed", "normalisation": "NFKC", "unknown_bytes": "unknown token"}),
        ("bert", {"case": "folded", "normalisation": "strips accents", "bos": "[CLS] … [SEP]"}),
    ],
)
def test_probe(name, expected):
    found = probe(families.tokenizer(name))._asdict()
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("width", [60, 80, 200])
def test_probe_breaks_no_finding_in_a_narrow_terminal(monkeypatch, width):
    monkeypatch.setattr(output, "_PIPED_WIDTH", width)
    shown = tokview("probe", "-m", "gpt2,mistral-v3").out
    assert max(map(len, shown.splitlines())) <= width
    for finding in ("irregular, by merges", "joins word; added", "16 spaces: 15 tokens", "byte fallback", "<s> …"):
        assert shown.count(finding) == 1


def test_probe_sees_digits_grouped_from_the_right(tmp_path):
    table = {entry: rank for entry, rank in sources.ranks("llama3").items() if rank < 100_000}
    (path := tmp_path / "ranks").write_bytes(sources.rank_file(table))
    result = tokview("probe", "-m", path, "--pattern", r"\d{1,3}(?=(?:\d{3})*(?!\d))|\D+", "--format", "json")
    assert result.json["families"][0]["digits"] == "threes, right to left"
