import io
import json
from pathlib import Path

import pytest
import zstandard

import inspector
from inspector.formats import utok
from tests.support import built, families, oracles, sources, texts
from tests.support.command import tokview

STORED = Path(__file__).with_name("version_1")


def table_in(path):
    return sources.table_bytes(path.read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("family", ["deepseek-v3", "qwen3.5"])
def test_packing_gives_the_reference_table(tmp_path, family):
    assert tokview("pack", families.path_of(family), tmp_path / "table", "--bare").status == 0
    assert table_in(tmp_path / "table") == table_in(sources.utok(family))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["cut-merges", "ignore-merges", "llama2", "clip", "continuing-prefix", "wordpiece", "unigram-fallback"]
)
def test_a_pack_encodes_like_its_source_and_is_a_plain_table_to_other_readers(tmp_path, name):
    source = built.built_path(name)
    pack = tmp_path / "out.pack"
    assert tokview("pack", source, pack).status == 0
    texts.assert_matches(inspector.load(pack), oracles.from_tokenizers(source), "\n".join(built.CORPUS))
    other_reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(pack.read_bytes()), read_across_frames=True)
    entries = utok.read_table(other_reader.read()).spec.model.entries
    assert 0 < len(entries) <= len(inspector.load(pack).spec.model.entries)


@pytest.mark.slow
def test_a_bare_table_can_be_packed_again(tmp_path):
    assert tokview("pack", sources.utok("deepseek-v3"), tmp_path / "again").status == 0
    assert table_in(tmp_path / "again") == table_in(sources.utok("deepseek-v3"))


def test_only_a_tokenizer_without_lookup_has_slots_emptied(tmp_path):
    def emptied(name):
        assert tokview("pack", built.built_path(name), tmp_path / name, "--bare").status == 0
        entries = utok.read_table(table_in(tmp_path / name)).spec.model.entries
        # The first three are added tokens.
        return entries[3:].count("")

    assert emptied("cut-merges") > 100
    assert emptied("ignore-merges") == 0


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"vocab": {"a": 0, "b": 2}, "merges": []}, "not contiguous"),
        ({"vocab": {"a": 0, "b": 0}, "merges": []}, "two entries"),
        ({"vocab": [["a", -1.0], ["a", -2.0]]}, "not unique"),
        ({"vocab": {"a": 0, "b": 1}, "merges": ["a b"]}, "not in the vocabulary"),
        ({"vocab": {"a": 0, "b": 1}, "merges": ["ab"]}, "not a pair"),
    ],
)
def test_pack_checks_what_it_packs(tmp_path, model, words):
    assert tokview("pack", oracles.saved({"model": model}), tmp_path / "out").is_refusal(words)
    assert not (tmp_path / "out").exists()


def test_pack_never_overwrites_its_source():
    assert tokview("pack", built.built_path("NFC"), built.built_path("NFC")).is_refusal("overwritten")


def test_packs_of_format_version_1_still_open_whole():
    """The files are fixed: users have packs like them. Their ids came from the reference libraries."""
    expected = json.loads((STORED / "ids.json").read_bytes())
    for name, ids in expected["ids"].items():
        assert inspector.load(STORED / f"{name}.pack").encode(expected["text"], add_special=True) == ids


@pytest.mark.parametrize("name", ["NFC", "unigram-fallback"])
def test_packs_of_format_version_2_still_open_whole(name):
    """These are two of the version 1 packs, converted."""
    old = inspector.load(STORED / f"{name}.pack")
    new = inspector.load(STORED.with_name("version_2") / f"{name}.pack")
    assert new.spec.model.without_shortcuts() == old.spec.model.without_shortcuts()
    expected = json.loads((STORED / "ids.json").read_bytes())
    assert new.encode(expected["text"], add_special=True) == expected["ids"][name]


def test_a_pack_of_a_later_version_is_refused(tmp_path):
    data = (STORED / "NFC.pack").read_bytes()
    (tmp_path / "later.pack").write_bytes(data.replace(b"TOKVIEW\n\x01", b"TOKVIEW\n\x03"))
    assert tokview("encode", "-m", tmp_path / "later.pack", "a").is_refusal("version 3")
