"""A bad tokenizer file is refused in one line that names it, within a memory cap."""

import gzip
import json
import struct

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.fuzz.targets import TARGETS, seeds
from tests.support import built, sources
from tests.support.command import tokview_process

SMALL = {"model": {"vocab": {"a": 0}, "merges": []}}


def zeros(prefix, size):
    compressor = zstandard.ZstdCompressor().compressobj()
    return b"".join(
        [
            compressor.compress(prefix),
            *(compressor.compress(bytes(10**7)) for _ in range(size // 10**7)),
            compressor.flush(),
        ]
    )


def gguf(key_count, *values):
    return b"GGUF" + struct.pack("<IQQ", 3, 0, key_count) + struct.pack("<Q", 1) + b"k" + b"".join(values)


def with_split(pattern):
    return json.dumps(SMALL | {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": pattern}}}).encode()


BAD_FILES = {
    "empty": (lambda: b"", "empty"),
    "LFS pointer": (lambda: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n", "git lfs pull"),
    "error page": (lambda: b"\n<!DOCTYPE html><title>404</title>", "web page"),
    "config.json": (lambda: b'{"model_type": "llama", "vocab_size": 32000}', "tokenizer.json"),
    "lone vocab.json": (lambda: b'{"a": 0}', "merges.txt"),
    "prose": (lambda: b"\nDear reader,\n", "none of the formats"),
    "weights": (lambda: bytes(range(256)) * 99, "none of"),
    "cut JSON": (lambda: built.built_path("NFC").read_bytes()[:5001], "cut short"),
    "cut model": (lambda: sources.packaged("mistral-v1").read_bytes()[:9000], "cut short"),
    "cut pack": (lambda: (sources.ROOT / "data/packs/bert.pack").read_bytes()[:-9], "cut short"),
    "cut gzip": (lambda: gzip.compress(json.dumps(SMALL).encode())[:-9], "cut short"),
    "gzip bomb": (lambda: gzip.compress(bytes(10**7)) * 300, "too big"),
    "missing token": (lambda: b'{"model": {"vocab": {"a": 0}, "merges": ["a a"]}}', "not in the vocabulary"),
    "cut ranks": (lambda: b"IQ== 0\nIg== 1\nI", "line 3"),
    "GGUF keys": (lambda: gguf(10**15), "claims"),
    "GGUF array": (lambda: gguf(1, struct.pack("<IIQ", 9, 8, 10**12)), "claims"),
    "GGUF string": (lambda: gguf(1, struct.pack("<IQ", 8, 2**63)), "count in it is wrong"),
    "GGUF nesting": (lambda: gguf(1, struct.pack("<I", 9), struct.pack("<IQ", 9, 1) * 5000), "corrupt"),
    "zstd bomb": (lambda: zeros(b"UTOK1\n", 3 * 10**9), "decompresses to over"),
    "UTOK1 count": (lambda: zstandard.compress(b"UTOK1\n\xff\xff\xff\xff"), "claims"),
    "huge id": (lambda: b'{"model": {"vocab": {"a": 1000000000000}, "merges": []}}', "not an id"),
    "huge rank": (lambda: b"IQ== 1000000000000\n", "not an id"),
    "deep JSON": (lambda: b"[" * 10**6, "nested too deeply"),
    "deep pattern": (lambda: with_split("(" * 5000 + ")" * 5000), "nested too deeply"),
    "huge pattern": (lambda: with_split("((a{9999}){9999}){9999}"), "count"),
    "backtracking": (lambda: with_split(r"(a|aa)+$"), "backtracks"),
    "wrong type": (
        lambda: json.dumps(SMALL | {"normalizer": {"type": "Prepend", "prepend": 5}}).encode(),
        "wrong type",
    ),
    "missing part": (lambda: b'{"model": {"type": "BPE"}}', "'vocab' is missing"),
}


@pytest.mark.posix
@pytest.mark.slow
@pytest.mark.parametrize("kind", BAD_FILES)
def test_refused_by_name_and_cause(tmp_path, kind):
    import resource  # Windows has none.

    content, cause = BAD_FILES[kind]
    (path := tmp_path / "tokenizer.file").write_bytes(content())
    result = tokview_process(
        "encode", "-m", path, "a", timeout=20, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    )
    assert result.is_refusal(path, cause)


@pytest.mark.parametrize("target", TARGETS)
@given(data=st.data())
def test_damaged_input_gives_a_result_or_a_clear_error(target, data):
    """The seeded form of the fuzzing in tests/fuzz."""
    content = bytearray(data.draw(st.sampled_from(seeds(target))))
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 8))] = data.draw(st.binary(max_size=8))
    assert TARGETS[target](bytes(content)) in ("read", "refused")
