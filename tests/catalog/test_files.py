import hashlib
import json
import shutil

import pytest

import inspector
from inspector.catalog.families import families, find_family
from inspector.catalog.local import local_models
from inspector.formats.pack import fingerprint
from tests.support import built, llama_cpp, oracles, sources
from tests.support.command import tokview

TEXT = "It's 2027, isn't it?  7"


def test_every_name_and_alias_leads_to_its_own_family():
    for family in families().values():
        assert all(
            find_family(name.upper()) is family for name in (family.name, *family.aliases, *filter(None, [family.repo]))
        )


@pytest.mark.parametrize("name", sources.BUNDLED)
def test_a_bundled_pack_is_its_makers_file(name):
    source = sources.packaged(name) if name in sources.PACKAGED else sources.hub_file(name)
    spec, family = sources.load(name).spec, families()[name]
    assert spec.source.sha256 == family.sha256 == hashlib.sha256(source.read_bytes()).hexdigest()
    assert not spec.model.byte_level or fingerprint(spec) in family.fingerprints


def test_an_unknown_table_is_never_guessed(tmp_path):
    table = {entry: rank for entry, rank in sources.ranks("llama3").items() if rank < 5000}
    (path := tmp_path / "tokenizer.model").write_bytes(sources.rank_file(table))
    assert tokview("encode", "-m", path, "a").is_refusal(path, "--like", "--pattern")
    assert tokview("encode", "-m", path, "a", "--like", "t5").is_refusal("byte-level")
    like = inspector.load(path, like="llama3")
    assert like.encode(TEXT) == oracles.from_tiktoken(table, like.spec.splits[0].pattern.source, {})(TEXT)
    assert inspector.load(path, pattern=r"\w+").encode(TEXT) == oracles.from_tiktoken(table, r"\w+", {})(TEXT)


def test_a_big_file_opens_from_its_cached_pack_until_it_changes(home, monkeypatch):
    path = shutil.copy(sources.hub_file("gpt2"), home / "tokenizer.json")
    expected = oracles.from_tokenizers(path)(TEXT)
    assert inspector.load(path).encode(TEXT) == expected
    with monkeypatch.context() as patch:
        patch.setattr("inspector.catalog.files.read_path", None)
        assert inspector.load(path).encode(TEXT) == expected
    next(home.rglob("*.pack")).write_bytes(b"\x28\xb5\x2f\xfd damaged")
    assert inspector.load(path).encode(TEXT) == expected
    shutil.copy(sources.hub_file("smollm2"), path)
    assert inspector.load(path).encode(TEXT) == oracles.from_tokenizers(path)(TEXT)


def test_a_home_that_cannot_be_written_only_costs_the_cache(home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("TOKVIEW_HOME", str(home / "file" / "under"))
    assert tokview("audit", "-m", built.built_path("NFC")).status == 0
    assert tokview("fetch", "llama3").is_refusal("cannot write")


def test_models_that_other_programs_have_downloaded(home, monkeypatch):
    source = built.built_path("NFC")
    gguf = llama_cpp.write_gguf(llama_cpp.keys_of_tokenizer_json(source) | {"pre": "gpt-2"})
    manifest = {"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:abc"}]}
    monkeypatch.setenv("LLAMA_CACHE", str(home / "llama"))
    files = {
        "huggingface/hub/models--Some--Model/snapshots/1/tokenizer.json": source.read_bytes(),
        "huggingface/hub/models--Some--Pictures/snapshots/1/config.json": b"{}",
        ".ollama/models/manifests/registry.ollama.ai/library/tiny/latest": json.dumps(manifest).encode(),
        ".ollama/models/manifests/registry.ollama.ai/library/broken/latest": b"{",
        ".ollama/models/blobs/sha256-abc": gguf.read_bytes(),
        ".lmstudio/models/some/model/tiny-Q4.gguf": gguf.read_bytes(),
        ".lmstudio/models/some/model/mmproj-tiny.gguf": b"",
        "llama/small.gguf": gguf.read_bytes(),
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    names = [model.name for model in local_models()]
    assert names == ["Some/Model", "ollama:tiny:latest", "lmstudio:tiny-Q4", "llama.cpp:small"]
    for name in (*names, "some/model", "ollama:tiny"):
        assert inspector.load(name).encode(TEXT) == oracles.from_tokenizers(source)(TEXT)
    assert all(name in tokview("families").out for name in names)
