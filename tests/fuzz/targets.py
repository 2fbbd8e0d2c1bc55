"""The parsers that tokview has of its own. Each must give a result that works, or raise TokviewError."""

import json
import struct
from functools import cache, wraps

import msgspec
import zstandard

from inspector import TokviewError
from inspector.analysis.parity.files import read_cases
from inspector.catalog.files import TokenizerFile, read_spec
from inspector.catalog.rules import UserRules
from inspector.engine.packed_spec import packed
from inspector.engine.patterns.automaton import Automaton
from inspector.engine.patterns.matcher import Matcher
from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import Pattern
from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids.choice import parse_paste
from tests.support import sources

_FILE = sources.scratch("fuzzed")
_TABLE = b"UTOK1\n\x03\0\0\0\x01a\x01b\x02ab"
_JSON = {
    "added_tokens": [{"id": 3, "content": "<s>", "special": True, "lstrip": True}],
    "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}, {"type": "Prepend", "prepend": "a"}]},
    "pre_tokenizer": {"type": "ByteLevel"},
    "post_processor": {"type": "BertProcessing", "cls": ["<s>", 3], "sep": ["<s>", 3]},
    "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
}


def outcome(parse):
    @wraps(parse)
    def attempt(data):
        try:
            parse(data)
        except TokviewError:
            return "refused"
        return "read"

    return attempt


def use_file(data):
    _FILE.write_bytes(data)
    tokenizer = Tokenizer(read_spec(TokenizerFile(_FILE), UserRules(like="cl100k")))
    tokenizer.decode(token.id for token in tokenizer.tokenize("ab  é<s>ba\n", add_special=True))


def use_pack(data):
    """The description is fuzzed inside its compression, which would otherwise refuse nearly everything."""
    version, description = data[:1], data[1:]
    body = b"TOKVIEW\n" + version.ljust(4, b"\0") + zstandard.compress(description)
    use_file(zstandard.compress(_TABLE) + struct.pack("<II", 0x184D2A50, len(body)) + body)


def use_pattern(data):
    for dialect in ("oniguruma", "tiktoken"):
        pattern = Pattern(data.decode(errors="ignore"), dialect)
        Matcher(pattern).parts("ab 12\u088f\n")
        Automaton(pattern).keeps_apart("a", " ")


TARGETS = {
    "gguf": outcome(lambda data: use_file(b"GGUF" + data)),
    "utok": outcome(lambda data: use_file(zstandard.compress(data))),
    "pack": outcome(use_pack),
    "sentencepiece": outcome(use_file),
    "ranks": outcome(use_file),
    "json": outcome(use_file),
    "pattern": outcome(use_pattern),
    "tsv": outcome(lambda data: read_cases(*data.decode(errors="ignore").partition("|")[::2], "corpus", "reference")),
    "ids": outcome(lambda data: parse_paste(data.decode(errors="ignore"))),
}


@cache
def seeds(target):
    if target == "gguf":
        from tests.support.llama_cpp import write_gguf

        keys = {"tokens": ["<unk>", "<s>", "▁", "a", "b", "ab"], "scores": [0.0] * 6, "token_type": [2, 3, 1, 1, 1, 1]}
        more = {"pre": "qwen2", "merges": ["a b"], "bos_token_id": 1}
        return [write_gguf(keys | more | {"model": kind}).read_bytes()[4:] for kind in ("gpt2", "llama", "bert", "t5")]
    if target == "sentencepiece":
        pieces = b"\n\t\n\x05<unk>\x18\x02" + b"".join(b"\n\x08\n\x01%c\x15\0\0\x80\xbf" % letter for letter in b"ab")
        return [pieces + b"\x12\x02\x18%c\x1a\x02\x18\x01" % kind for kind in (1, 2)]
    if target == "pack":
        _FILE.write_text(json.dumps(_JSON))
        spec = worked_out(read_spec(TokenizerFile(_FILE)))
        return [b"\x01" + msgspec.msgpack.encode(spec), b"\x02" + packed(spec)]
    return {
        "utok": [_TABLE],
        "ranks": [b"YQ== 0\nYg== 1\nYWI= 2\n"],
        "json": [json.dumps(_JSON).encode()],
        "pattern": [rb"(?i:'s|x)| ?[^\s\p{L}&&[a-z]]{1,3}+|\s+(?!\S)|\x{41}$"],
        "tsv": [b"a\t61\nb\t\n|a\t1,2\t2\nb\t1\t\n"],
        "ids": [b"12:00 ids=tensor([[1, -100],\n [3, 4]])"],
    }[target]
