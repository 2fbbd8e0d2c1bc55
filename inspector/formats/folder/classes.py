"""The rules that transformers' tokenizer classes hold in code, written as the parts of a tokenizer.json."""

from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

import msgspec

from inspector.engine.patterns.known import PATTERNS
from inspector.formats.common import SPACE_MARK
from inspector.formats.folder.sidecars import Settings, Sidecars, Token
from inspector.formats.hf_steps import Component
from inspector.storage import DATA

# From the config, and the model's compiled normaliser if it has one, to "normalizer", "pre_tokenizer" and "decoder".
StepsMaker = Callable[[Settings, list[Component]], Component]

_CLIP_PATTERN = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
_END_OF_TEXT = "<|endoftext|>"
_MASK = {"content": "<mask>", "lstrip": True}


class Files(Enum):
    """What a class reads its vocabulary from."""

    VOCAB_AND_MERGES = "vocab.json"
    VOCAB_TXT = "vocab.txt"
    SENTENCEPIECE_BPE = "SentencePiece BPE model"
    SENTENCEPIECE_UNIGRAM = "SentencePiece Unigram model"


class TokenizerClass(NamedTuple):
    # The first name is the one that is shown.
    names: tuple[str, ...]
    files: Files
    roles: dict[str, str | Token]
    steps: StepsMaker
    # The steps that transformers 4 gives a SentencePiece model, where they are others.
    steps_in_4: StepsMaker | None = None
    # The roles of the tokens around a text. With none, the config's add_bos_token and add_eos_token decide.
    frame: tuple[str, str] | None = None
    model_options: Component | None = None


def _in_turn(*normalizers: Component) -> Component:
    return {"type": "Sequence", "normalizers": list(normalizers)}


def _chain(*pre_tokenizers: Component) -> Component:
    return {"type": "Sequence", "pretokenizers": list(pre_tokenizers)}


def _replace(text: str, content: str) -> Component:
    return {"type": "Replace", "pattern": {"String": text}, "content": content}


def _replace_matches(pattern: str, content: str) -> Component:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _metaspace(scheme: str, *, split: bool = True) -> Component:
    return {"type": "Metaspace", "replacement": SPACE_MARK, "prepend_scheme": scheme, "split": split}


def _byte_level(config: Settings, *, splits: bool = True) -> Component:
    return {"type": "ByteLevel", "add_prefix_space": bool(config.get("add_prefix_space")), "use_regex": splits}


def _gpt2(config: Settings, compiled: list[Component]) -> Component:
    return {"normalizer": None, "pre_tokenizer": _byte_level(config)}


def _gpt_neox(config: Settings, compiled: list[Component]) -> Component:
    return {"normalizer": {"type": "NFC"}, "pre_tokenizer": _byte_level(config)}


def _qwen2(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"Regex": PATTERNS["qwen3"].source}}
    return {"normalizer": {"type": "NFC"}, "pre_tokenizer": _chain(split, _byte_level(config, splits=False))}


def _clip(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"Regex": _CLIP_PATTERN}, "behavior": "Removed", "invert": True}
    return {
        "normalizer": _in_turn({"type": "NFC"}, _replace_matches(r"\s+", " "), {"type": "Lowercase"}),
        "pre_tokenizer": _chain(split, _byte_level({})),
    }


def _bert(config: Settings, compiled: list[Component]) -> Component:
    normalizer = {
        "type": "BertNormalizer",
        "lowercase": config.get("do_lower_case", True),
        "strip_accents": config.get("strip_accents"),
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
    }
    return {"normalizer": normalizer, "pre_tokenizer": {"type": "BertPreTokenizer"}, "decoder": {"type": "WordPiece"}}


def _adds_prefix(config: Settings) -> bool:
    return config.get("add_prefix_space") is not False


def _llama(config: Settings, compiled: list[Component]) -> Component:
    if not _adds_prefix(config):
        return {"normalizer": None, "pre_tokenizer": _metaspace("never", split=False)}
    return {
        "normalizer": None,
        "pre_tokenizer": _metaspace("always" if config.get("legacy") else "first", split=False),
        "decoder": {"type": "Strip", "content": " ", "start": 1, "stop": 0},
    }


def _llama_in_4(config: Settings, compiled: list[Component]) -> Component:
    steps = _llama(config, compiled)
    if config.get("legacy") is False:
        return steps
    prefix = [{"type": "Prepend", "prepend": SPACE_MARK}] if _adds_prefix(config) else []
    return steps | {"normalizer": _in_turn(*prefix, _replace(" ", SPACE_MARK)), "pre_tokenizer": None}


def _gemma(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious"}
    return {"normalizer": _replace(" ", SPACE_MARK), "pre_tokenizer": split}


def _by_words(*normalizers: Component, scheme: str = "always") -> Component:
    return {
        "normalizer": _in_turn(*normalizers),
        "pre_tokenizer": _chain({"type": "WhitespaceSplit"}, _metaspace(scheme)),
        "decoder": _metaspace(scheme),
    }


def _t5(config: Settings, compiled: list[Component]) -> Component:
    return _by_words(*compiled)


def _t5_in_4(config: Settings, compiled: list[Component]) -> Component:
    strip = {"type": "Strip", "strip_left": False, "strip_right": True}
    return {
        "normalizer": _in_turn(*compiled, strip, _replace_matches(" {2,}", SPACE_MARK)),
        "pre_tokenizer": _metaspace("first" if config.get("legacy") is False else "always"),
    }


def _albert_normalizers(config: Settings) -> list[Component]:
    normalizers = [_replace("``", '"'), _replace("''", '"')]
    if not config.get("keep_accents"):
        normalizers += [{"type": "NFKD"}, {"type": "StripAccents"}]
    if config.get("do_lower_case", True):
        normalizers.append({"type": "Lowercase"})
    return normalizers


def _albert(config: Settings, compiled: list[Component]) -> Component:
    return _by_words(*_albert_normalizers(config), *compiled, scheme="always" if _adds_prefix(config) else "never")


def _albert_in_4(config: Settings, compiled: list[Component]) -> Component:
    normalizer = _in_turn(*_albert_normalizers(config), *compiled, _replace_matches(" {2,}", " "))
    return {"normalizer": normalizer, "pre_tokenizer": _metaspace("always")}


GPT2 = TokenizerClass(
    names=("GPT2", "CodeGen"),
    files=Files.VOCAB_AND_MERGES,
    roles={"bos_token": _END_OF_TEXT, "eos_token": _END_OF_TEXT, "unk_token": _END_OF_TEXT},
    steps=_gpt2,
)
GPT_NEOX = GPT2._replace(names=("GPTNeoX",), roles=GPT2.roles | {"pad_token": "<|padding|>"}, steps=_gpt_neox)
QWEN2 = TokenizerClass(
    names=("Qwen2",),
    files=Files.VOCAB_AND_MERGES,
    roles={"eos_token": _END_OF_TEXT, "unk_token": _END_OF_TEXT, "pad_token": _END_OF_TEXT},
    steps=_qwen2,
)
ROBERTA = TokenizerClass(
    names=("Roberta", "Bart", "Longformer", "LED"),
    files=Files.VOCAB_AND_MERGES,
    roles={"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": _MASK},
    steps=_gpt2,
    frame=("cls_token", "sep_token"),
)
CLIP = TokenizerClass(
    names=("CLIP",),
    files=Files.VOCAB_AND_MERGES,
    roles={"bos_token": {"content": "<|startoftext|>", "normalized": True}, "eos_token": _END_OF_TEXT},
    steps=_clip,
    frame=("bos_token", "eos_token"),
    model_options={"end_of_word_suffix": "</w>", "unk_token": _END_OF_TEXT},
)
BERT = TokenizerClass(
    names=(
        *("Bert", "DistilBert", "Electra", "MobileBert", "ConvBert", "SqueezeBert", "LayoutLM", "Lxmert"),
        *("DPRContextEncoder", "DPRQuestionEncoder", "DPRReader"),
    ),
    files=Files.VOCAB_TXT,
    roles={
        "unk_token": "[UNK]",
        "sep_token": "[SEP]",
        "pad_token": "[PAD]",
        "cls_token": "[CLS]",
        "mask_token": "[MASK]",
    },
    steps=_bert,
    frame=("cls_token", "sep_token"),
)
MPNET = BERT._replace(names=("MPNet",), roles=ROBERTA.roles | {"unk_token": "[UNK]"})
LLAMA = TokenizerClass(
    names=("Llama",),
    files=Files.SENTENCEPIECE_BPE,
    roles={"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"},
    steps=_llama,
    steps_in_4=_llama_in_4,
)
GEMMA = TokenizerClass(
    names=("Gemma",),
    files=Files.SENTENCEPIECE_BPE,
    roles={"bos_token": "<bos>", "eos_token": "<eos>", "unk_token": "<unk>", "pad_token": "<pad>"},
    steps=_gemma,
)
T5 = TokenizerClass(
    names=("T5", "MT5"),
    files=Files.SENTENCEPIECE_UNIGRAM,
    roles={"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"},
    steps=_t5,
    steps_in_4=_t5_in_4,
    frame=("", "eos_token"),
)
ALBERT = TokenizerClass(
    names=("Albert",),
    files=Files.SENTENCEPIECE_UNIGRAM,
    roles=BERT.roles | {"unk_token": "<unk>", "pad_token": "<pad>"},
    steps=_albert,
    steps_in_4=_albert_in_4,
    frame=("cls_token", "sep_token"),
)
_KNOWN = (GPT2, GPT_NEOX, QWEN2, ROBERTA, CLIP, BERT, MPNET, LLAMA, GEMMA, T5, ALBERT)


def class_called(name: str, files: Files | None = None) -> TokenizerClass | None:
    """The class of this name, if tokview knows it and it reads such files."""
    named = (known for known in _KNOWN if name.removesuffix("Tokenizer") in known.names)
    return next((known for known in named if files in (None, known.files)), None)


@cache
def _model_types() -> Any:
    return msgspec.json.decode((DATA / "model-types.json").read_bytes())


def class_name(sidecars: Sidecars) -> str:
    """The class that a folder names, or else the one that goes with its type of model, or else that type."""
    if sidecars.stated_class or not sidecars.model_type:
        return sidecars.stated_class
    return str(_model_types()["classes"].get(sidecars.model_type, sidecars.model_type))


def class_in_5(sidecars: Sidecars) -> TokenizerClass | None:
    """For some types of model, transformers 5 takes a class of its own choice, whatever the folder names."""
    if sidecars.model_type in _model_types()["overriding"]:
        return class_called(_model_types()["classes"][sidecars.model_type])
    return class_called(class_name(sidecars))
