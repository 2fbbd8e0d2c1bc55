"""The steps that transformers' tokenizer classes hold in code, written as the parts of a tokenizer.json."""

from collections.abc import Callable

from inspector.engine.patterns.known import PATTERNS
from inspector.formats.common import SPACE_MARK
from inspector.formats.folder.sidecars import Settings
from inspector.formats.hf_steps import Component

# From the config, and the model's compiled normaliser if it has one, to "normalizer", "pre_tokenizer" and "decoder".
StepsMaker = Callable[[Settings, list[Component]], Component]

_CLIP_PATTERN = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"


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


def gpt2(config: Settings, compiled: list[Component]) -> Component:
    return {"normalizer": None, "pre_tokenizer": _byte_level(config)}


def gpt_neox(config: Settings, compiled: list[Component]) -> Component:
    return {"normalizer": {"type": "NFC"}, "pre_tokenizer": _byte_level(config)}


def qwen2(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"Regex": PATTERNS["qwen3"].source}}
    return {"normalizer": {"type": "NFC"}, "pre_tokenizer": _chain(split, _byte_level(config, splits=False))}


def clip(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"Regex": _CLIP_PATTERN}, "behavior": "Removed", "invert": True}
    return {
        "normalizer": _in_turn({"type": "NFC"}, _replace_matches(r"\s+", " "), {"type": "Lowercase"}),
        "pre_tokenizer": _chain(split, _byte_level({})),
    }


def bert(config: Settings, compiled: list[Component]) -> Component:
    normalizer = {
        "type": "BertNormalizer",
        "lowercase": config.get("do_lower_case", True),
        "strip_accents": config.get("strip_accents"),
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
    }
    return {"normalizer": normalizer, "pre_tokenizer": {"type": "BertPreTokenizer"}, "decoder": {"type": "WordPiece"}}


def _adds_prefix(config: Settings) -> bool:
    return config.get("add_prefix_space") is not False


def llama(config: Settings, compiled: list[Component]) -> Component:
    if not _adds_prefix(config):
        return {"normalizer": None, "pre_tokenizer": _metaspace("never", split=False)}
    scheme = "always" if config.get("legacy") else "first"
    return {
        "normalizer": None,
        "pre_tokenizer": _metaspace(scheme, split=False),
        "decoder": {"type": "Strip", "content": " ", "start": 1, "stop": 0},
    }


def llama_in_4(config: Settings, compiled: list[Component]) -> Component:
    steps = llama(config, compiled)
    if config.get("legacy") is False:
        return steps
    normalizers = []
    if _adds_prefix(config):
        normalizers.append({"type": "Prepend", "prepend": SPACE_MARK})
    normalizers.append(_replace(" ", SPACE_MARK))
    return steps | {"normalizer": _in_turn(*normalizers), "pre_tokenizer": None}


def gemma(config: Settings, compiled: list[Component]) -> Component:
    split = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious"}
    return {"normalizer": _replace(" ", SPACE_MARK), "pre_tokenizer": split}


def _by_words(*normalizers: Component, scheme: str = "always") -> Component:
    return {
        "normalizer": _in_turn(*normalizers),
        "pre_tokenizer": _chain({"type": "WhitespaceSplit"}, _metaspace(scheme)),
        "decoder": _metaspace(scheme),
    }


def t5(config: Settings, compiled: list[Component]) -> Component:
    return _by_words(*compiled)


def t5_in_4(config: Settings, compiled: list[Component]) -> Component:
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


def albert(config: Settings, compiled: list[Component]) -> Component:
    scheme = "always" if _adds_prefix(config) else "never"
    return _by_words(*_albert_normalizers(config), *compiled, scheme=scheme)


def albert_in_4(config: Settings, compiled: list[Component]) -> Component:
    normalizer = _in_turn(*_albert_normalizers(config), *compiled, _replace_matches(" {2,}", " "))
    return {"normalizer": normalizer, "pre_tokenizer": _metaspace("always")}
