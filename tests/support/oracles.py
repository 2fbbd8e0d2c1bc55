"""The reference libraries behind one face: `oracle(text, specials, add_special)` gives ids."""

import importlib
import json
import math
import shutil
import sys
from functools import cache
from itertools import pairwise

import pytest
import sentencepiece
import tiktoken
import tokenizers
from tokenizers import AddedToken, Regex, models, normalizers, pre_tokenizers

from tests.support import makers, sources

_LETTERS = sorted(pre_tokenizers.ByteLevel.alphabet())
_UNPRINTABLE = [byte for byte in range(256) if chr(byte) not in _LETTERS]
_SPELLING = dict(zip(_UNPRINTABLE, _LETTERS[-len(_UNPRINTABLE) :]))


def spelled(data):
    return data.decode("latin-1").translate(_SPELLING)


def from_tokenizers(source):
    tokenizer = source if isinstance(source, tokenizers.Tokenizer) else tokenizers.Tokenizer.from_file(str(source))
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def encode(text, specials="parse", add_special=False):
        tokenizer.encode_special_tokens = specials == "text"
        return tokenizer.encode(text, add_special_tokens=add_special).ids

    encode.library = tokenizer
    return encode


def from_tiktoken(ranks, pattern, special_tokens, bos=()):
    encoding = tiktoken.Encoding("test", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special_tokens)

    def encode(text, specials="parse", add_special=False):
        if specials == "parse":
            ids = encoding.encode(text, allowed_special="all")
        else:
            ids = encoding.encode_ordinary(text)
        return [*bos, *ids] if add_special else ids

    return encode


def from_openai(encoding, ranks):
    """tiktoken's own pattern and special tokens, on a local copy of the ranks."""
    settings = makers.openai_settings(encoding)
    return from_tiktoken(ranks, settings["pat_str"], settings["special_tokens"])


def from_meta(family):
    module = importlib.import_module(f"llama_models.{family}.tokenizer")
    meta = module.Tokenizer(sources.packaged(family))
    return from_tiktoken(sources.ranks(family), meta.model._pat_str, meta.special_tokens, [meta.bos_id])


def from_sentencepiece(path):
    """The library never matches control tokens, so it speaks only for `specials="text"`."""
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))

    def encode(text, specials="text", add_special=False):
        has_bos = model.bos_id() >= 0
        has_eos = model.eos_id() >= 0
        return model.encode(text, add_bos=add_special and has_bos, add_eos=add_special and not has_bos and has_eos)

    encode.library = model
    return encode


def from_mistral_common(path):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tekken = Tekkenizer.from_file(path)
    return lambda text, specials="text", add_special=False: tekken.encode(text, bos=add_special, eos=False)


def last_merge(ranks, entry):
    """The two parts that are joined last when this entry is encoded, or None if merging never arrives at it."""
    parts = [entry[at : at + 1] for at in range(len(entry))]
    while len(parts) > 2:
        pair_ranks = [ranks.get(left + right, math.inf) for left, right in pairwise(parts)]
        best = min(pair_ranks)
        if best == math.inf:
            return None
        at = pair_ranks.index(best)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts if len(parts) == 2 else None


@cache
def qwen_tokenizer_json(family):
    """Qwen's tokenizer.json, rebuilt from its ranks: a token's merge is the last step of encoding its own bytes."""
    ranks = sources.ranks(family)
    rules = sources.rules(family)
    merges = []
    for entry in ranks:
        if pair := last_merge(ranks, entry):
            merges.append(tuple(map(spelled, pair)))
    tokenizer = tokenizers.Tokenizer(models.BPE({spelled(entry): rank for entry, rank in ranks.items()}, merges))
    tokenizer.normalizer = normalizers.NFC()
    split = pre_tokenizers.Split(Regex(rules["splits"][0]), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    for token in rules["added_tokens"]:
        tokenizer.add_tokens([AddedToken(token["content"], special=token["special"], normalized=False)])
        assert tokenizer.token_to_id(token["content"]) == token["id"]
    return saved(tokenizer)


@cache
def for_family(name):
    """The oracle of a family, and the modes of `specials` that it can speak for."""
    if name == "tekken":
        return from_mistral_common(sources.packaged(name)), ("text",)
    if name == "mistral-v3":
        return from_sentencepiece(sources.packaged(name)), ("text",)
    return _oracle_for_both_modes(name), ("parse", "text")


def _oracle_for_both_modes(name):
    if name in ("qwen3", "qwen3.5"):
        return from_tokenizers(qwen_tokenizer_json(name))
    if name in ("llama3", "llama4"):
        return from_meta(name)
    if name in sources.OPENAI_ENCODINGS:
        return from_openai(sources.OPENAI_ENCODINGS[name], sources.ranks(name))
    if name in ("kimi-k2", "glm-5"):
        [pattern] = sources.rules(name)["splits"]
        return from_tiktoken(sources.ranks(name), pattern, {})
    if name in sources.PACKAGED:
        return from_tokenizers(sources.packaged(name))
    return from_tokenizers(sources.hub_file(name))


def tokenizers_1():
    """The start of a command that runs with version 1, which has another API and so an environment of its own."""
    if not shutil.which("uv"):
        pytest.skip("uv is needed to run tokenizers 1.0")
    isolated = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", sys.executable]
    return [*isolated, "--with", "tokenizers>=1,<2"]


def saved(document):
    path = sources.scratch("tokenizer.json")
    if isinstance(document, tokenizers.Tokenizer):
        path.write_text(document.to_str(), "utf-8")
    else:
        path.write_text(json.dumps(document), "utf-8")
    return path
