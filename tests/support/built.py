"""Small tokenizers, one for each component and flag, trained by the reference library itself."""

import io
import json
from functools import cache

import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, processors, trainers
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

from tests.support import oracles, sources, texts

CORPUS = [
    *texts.source_code().splitlines()[:600],
    *(f"{a}{b} {b}" for a in texts.AWKWARD[::2] for b in texts.AWKWARD[::7]),
]
CORPUS = [line for line in CORPUS if "\uffff" not in line and "\ufffe" not in line and "<0x" not in line]
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
BEHAVIORS = ("isolated", "removed", "merged_with_previous", "merged_with_next", "contiguous")
BYTES = p.ByteLevel(add_prefix_space=False)
JUST_BYTES = p.ByteLevel(add_prefix_space=False, use_regex=False)
LLAMA_DECODER = decoders.Sequence(
    [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1)]
)
TRAINERS = {
    models.BPE: trainers.BpeTrainer,
    models.Unigram: trainers.UnigramTrainer,
    models.WordLevel: trainers.WordLevelTrainer,
    models.WordPiece: trainers.WordPieceTrainer,
}
FLAGGED = [
    AddedToken("<l>", lstrip=True, special=True),
    AddedToken("<r>", rstrip=True, special=True),
    AddedToken("ing", single_word=True, normalized=False),
    AddedToken("Hello", normalized=True),
    AddedToken("l>", normalized=False),
    AddedToken("<n>", normalized=True, special=True, lstrip=True, rstrip=True),
]


def _split(pattern, behavior="isolated", invert=False):
    return {"pre_tokenizer": p.Sequence([p.Split(Regex(pattern), behavior, invert), JUST_BYTES])}


def _template(single):
    return processors.TemplateProcessing(single=single, special_tokens=[("<s>", 1), ("</s>", 2)])


RECIPES = {
    **{
        form: {"normalizer": getattr(n, form)()} for form in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "Nmt", "Strip")
    },
    "strip-left": {"normalizer": n.Strip(right=False)},
    "strip-accents": {"normalizer": n.Sequence([n.NFKD(), n.StripAccents()])},
    "replace": {"normalizer": n.Sequence([n.Replace(Regex(r"\s+"), " "), n.Replace("'s", ""), n.Replace(".", "\\0.")])},
    "bert-options": {"normalizer": n.BertNormalizer(clean_text=False, strip_accents=True, lowercase=False)},
    "byte-normaliser": {"normalizer": n.ByteLevel(), "pre_tokenizer": None},
    "prefix-space": {"pre_tokenizer": p.ByteLevel(add_prefix_space=True), "added": FLAGGED},
    "prefix-after-split": {"pre_tokenizer": p.Sequence([p.Digits(), p.ByteLevel(add_prefix_space=True)])},
    "falcon": {
        "pre_tokenizer": p.Sequence(
            [p.Punctuation("contiguous"), BYTES, p.Digits(), p.Split(Regex("[0-9]{3}"), "isolated")]
        )
    },
    **{f"split-{b}-{invert}": _split(r"[\s.]|ing", b, invert) for b in BEHAVIORS for invert in (False, True)},
    "repeat-of-repeat": _split(r"\p{N}{1,3}+|\h\h|\x{200d}|[[:alpha:]&&[^a-f]]+"),
    "anchors": _split(r"^\s*\w|\w$|\ba|s\z"),
    "empty-matches": _split(r"(?=(\d{3})+(?!\d))|x*"),
    "lookbehind": _split(r"(?<=[a-z])[A-Z]|[+--]|[||~~]"),
    "quotes": _split(r"'[^']*'|\s+"),
    "whitespace": {"pre_tokenizer": p.Whitespace(), "model": models.WordLevel, "unknown": True},
    "delimiter": {"pre_tokenizer": p.CharDelimiterSplit("a"), "unknown": True},
    "fixed-length": {"pre_tokenizer": p.FixedLength(4), "unknown": True, "options": {"fuse_unk": True}},
    "no-unknown": {"pre_tokenizer": p.WhitespaceSplit()},
    "ignore-merges": {"options": {"ignore_merges": True}, "cut_merges": True},
    "cut-merges": {"cut_merges": True},
    "continuing-prefix": {
        "pre_tokenizer": p.Whitespace(),
        "unknown": True,
        "marks": {"continuing_subword_prefix": "##"},
    },
    "clip": {
        "normalizer": n.Sequence([n.NFC(), n.Replace(Regex(r"\s+"), " "), n.Lowercase()]),
        "pre_tokenizer": p.Sequence(
            [p.Split(Regex(r"'s|'t|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"), "removed", True), BYTES]
        ),
        "marks": {"end_of_word_suffix": "</w>"},
        "unknown": True,
        "post_processor": processors.RobertaProcessing(("</s>", 2), ("<s>", 1)),
    },
    **{
        name: {
            "normalizer": n.Sequence([n.Prepend("▁"), n.Replace(" ", "▁")]),
            "pre_tokenizer": None,
            "fallback": True,
            "added": added,
            "post_processor": _template("<s> $A"),
            "decoder": LLAMA_DECODER,
        }
        for name, added in (("llama2", FLAGGED[:-1]), ("llama2-stripping-token", FLAGGED))
    },
    "gemma": {
        "added": [AddedToken("▁▁", normalized=False), AddedToken("Hello", normalized=True)],
        "decoder": decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]),
        "normalizer": n.Replace(" ", "▁"),
        "pre_tokenizer": p.Split(" ", "merged_with_previous"),
        "fallback": True,
    },
    **{
        f"metaspace-{scheme}-{split}": {
            "pre_tokenizer": p.Metaspace(prepend_scheme=scheme, split=split),
            "fallback": True,
            "added": FLAGGED[:2],
            "decoder": decoders.Metaspace(prepend_scheme=scheme),
        }
        for scheme in ("always", "first", "never")
        for split in (False, True)
    },
    "metaspace-then-digits": {
        "normalizer": n.Strip(),
        "pre_tokenizer": p.Sequence([p.Metaspace(prepend_scheme="first"), p.Digits(True)]),
        "fallback": True,
    },
    "words-then-metaspace": {"pre_tokenizer": p.Sequence([p.WhitespaceSplit(), p.Metaspace()]), "fallback": True},
    "unigram-unsplit": {"pre_tokenizer": p.Metaspace(split=False), "model": models.Unigram, "unknown": True},
    "unigram-fallback": {"pre_tokenizer": p.Metaspace(), "model": models.Unigram, "fallback": True},
    "unigram-bytes": {"model": models.Unigram, "unknown": True},
    "wordpiece": {"pre_tokenizer": p.Whitespace(), "model": models.WordPiece, "unknown": True, "added": FLAGGED},
    "added-and-lowercase": {"normalizer": n.Lowercase(), "added": FLAGGED},
    "processors": {"post_processor": processors.Sequence([processors.ByteLevel(), _template("<s> <s> $A </s>")])},
}


def _trained(recipe):
    kind = recipe.get("model", models.BPE)
    marks = recipe.get("marks", {})
    has_unknown = recipe.get("unknown") or recipe.get("fallback")
    unknown = {"unk_token": "<unk>"} if has_unknown else {}
    options = {"vocab_size": 900, "show_progress": False, "special_tokens": ["<unk>", "<s>", "</s>"], **marks}
    if kind is models.Unigram:
        tokenizer = Tokenizer(kind())
        options |= unknown
    else:
        tokenizer = Tokenizer(kind(**unknown, **marks, **recipe.get("options", {})))
    for part, value in ({"pre_tokenizer": BYTES} | recipe).items():
        if part in ("normalizer", "pre_tokenizer", "post_processor", "decoder") and value is not None:
            setattr(tokenizer, part, value)
    tokenizer.train_from_iterator(CORPUS, TRAINERS[kind](**options))
    return tokenizer


@cache
def built_path(name):
    recipe = RECIPES[name]
    tokenizer = _trained(recipe)
    document = json.loads(tokenizer.to_str())
    model = document["model"]
    if recipe.get("fallback"):
        model |= {"byte_fallback": True, "fuse_unk": True}
        if model["type"] == "Unigram":
            model["vocab"] += [[token, 0.0] for token in BYTE_TOKENS]
        else:
            model["vocab"] |= {token: id for id, token in enumerate(BYTE_TOKENS, len(model["vocab"]))}
    if recipe.get("cut_merges"):
        del model["merges"][::3]
    tokenizer = Tokenizer.from_str(json.dumps(document))
    tokenizer.add_tokens(recipe.get("added", []))
    return oracles.saved(tokenizer)


SENTENCEPIECE_RECIPES = {
    "bpe": {"model_type": "bpe"},
    "bpe-identity": {
        "model_type": "bpe",
        "normalization_rule_name": "identity",
        "remove_extra_whitespaces": False,
        "byte_fallback": True,
        "user_defined_symbols": ["ing", "<x>", "▁▁"],
    },
    "bpe-no-prefix": {"model_type": "bpe", "add_dummy_prefix": False, "split_by_whitespace": False},
    "bpe-symbols": {"model_type": "bpe", "user_defined_symbols": ["Ａ", "Hello"], "remove_extra_whitespaces": False},
    "unigram": {"user_defined_symbols": ["ing", "Ａ"], "control_symbols": ["<c>"]},
    "unigram-fallback": {"byte_fallback": True, "normalization_rule_name": "nfkc_cf"},
}


@cache
def sentencepiece_path(name):
    model = io.BytesIO()
    options = {"vocab_size": 800, "hard_vocab_limit": False, "minloglevel": 2, **SENTENCEPIECE_RECIPES[name]}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(CORPUS), model_writer=model, **options)
    path = sources.scratch("built.model")
    path.write_bytes(model.getvalue())
    return path
