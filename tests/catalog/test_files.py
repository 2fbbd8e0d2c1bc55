import hashlib
import shutil

import pytest
from llama_models.llama3.tokenizer import Tokenizer as LlamaTokenizer

import inspector
from inspector.catalog.families import families
from inspector.formats.pack import fingerprint
from tests.support import built, oracles, sources
from tests.support.command import tokview

TEXT = "It's 2027, isn't it?  7"


@pytest.mark.parametrize("name", sources.BUNDLED)
def test_a_bundled_pack_is_its_makers_file(name):
    source = sources.packaged(name) if name in sources.PACKAGED else sources.hub_file(name)
    spec, family = sources.load(name).spec, families()[name]
    assert spec.source.sha256 == family.sha256 == hashlib.sha256(source.read_bytes()).hexdigest()
    assert not spec.model.byte_level or fingerprint(spec) in family.known_vocabulary.fingerprints


def test_an_unknown_table_is_never_guessed(tmp_path):
    table = {entry: rank for entry, rank in sources.ranks("llama3").items() if rank < 5000}
    (path := tmp_path / "tokenizer.model").write_bytes(sources.rank_file(table))
    assert tokview("encode", "-m", path, "a").is_refusal(path, "--like", "--pattern")
    assert tokview("encode", "-m", path, "a", "--like", "t5").is_refusal("byte-level")
    like = inspector.load(path, like="llama3")
    assert like.encode(TEXT) == oracles.from_tiktoken(table, LlamaTokenizer.pat_str, {})(TEXT)
    assert inspector.load(path, pattern=r"\w+").encode(TEXT) == oracles.from_tiktoken(table, r"\w+", {})(TEXT)


@pytest.mark.slow
def test_a_big_file_opens_from_its_cached_pack_until_it_changes(home, monkeypatch):
    path = shutil.copy(sources.hub_file("gpt2"), home / "tokenizer.json")
    expected = oracles.from_tokenizers(path)(TEXT)
    assert inspector.load(path).encode(TEXT) == expected
    with monkeypatch.context() as patch:
        patch.setattr("inspector.catalog.files.read_spec", None)
        assert inspector.load(path).encode(TEXT) == expected
    next(home.rglob("*.pack")).write_bytes(b"\x28\xb5\x2f\xfd damaged")
    assert inspector.load(path).encode(TEXT) == expected
    shutil.copy(sources.hub_file("smollm2"), path)
    assert inspector.load(path).encode(TEXT) == oracles.from_tokenizers(path)(TEXT)


def test_another_tokenizers_config_beside_a_rank_file_changes_nothing(tmp_path):
    path = shutil.copy(sources.model("p50k_base.tiktoken"), tmp_path)
    shutil.copy(sources.model("phi-3-mini") / "tokenizer_config.json", tmp_path)
    assert inspector.load(path).encode("<|endoftext|> <s>") == oracles.for_family("gpt2")[0]("<|endoftext|> <s>")


def test_pack_never_writes_over_a_file_of_its_folder(tmp_path):
    path = shutil.copy(built.built_path("NFC"), tmp_path)
    assert tokview("pack", tmp_path, path).is_refusal("is the input")


@pytest.mark.slow
def test_a_home_that_cannot_be_written_only_costs_the_cache(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("TOKVIEW_HOME", str(home / "file" / "under"))
    assert tokview("audit", "-m", built.built_path("NFC")).status == 0
    assert tokview("fetch", "llama3").is_refusal("cannot write")
