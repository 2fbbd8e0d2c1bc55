"""The normalisers and pre-tokenizers of a `tokenizer.json`, as the engine's steps."""

import binascii
from collections.abc import Iterator
from typing import Any

from inspector.engine.patterns.known import PATTERNS, literal
from inspector.engine.spec import (
    Charsmap,
    Dialect,
    Pattern,
    Prepend,
    Replace,
    Rewrite,
    Split,
    SplitBehavior,
    Step,
    Strip,
    Translate,
    Unicode,
)
from inspector.engine.tables import digit_class, named_class
from inspector.errors import TokviewError

# A JSON object with a "type": a normaliser, a pre-tokenizer, a model, a post-processor or a decoder.
Component = dict[str, Any]

BEHAVIORS: dict[str, SplitBehavior] = {
    "Isolated": "isolate",
    "Removed": "remove",
    "MergedWithPrevious": "join-previous",
    "MergedWithNext": "join-next",
    "Contiguous": "join-runs",
}
_DIALECTS: dict[str, Dialect] = {"oniguruma": "oniguruma", "fancy_regex": "tiktoken"}
_TABLES = {"Lowercase": "lowercase", "StripAccents": "strip-marks", "Nmt": "nmt", "ByteLevel": "byte-spelling"}
_DROP_WHITESPACE = Split(Pattern(r"\s+"), "remove")
_KEEP_WORDS_AND_SYMBOLS = Split(Pattern(r"\w+|[^\w\s]+", "tiktoken"), "remove", invert=True)
_PREFIX_SPACE = Prepend(" ", unless_present=True)
_USUAL_FIXED_LENGTH = 5


def unimplemented(role: str, name: object) -> TokviewError:
    return TokviewError(f"tokview does not implement the {role} {str(name)[:60]!r}")


def flattened(component: Component | None, key: str) -> Iterator[Component]:
    """The component itself, or if it is a Sequence, those that it lists under `key`."""
    if not component:
        return
    if component.get("type") == "Sequence":
        for inner in component[key]:
            yield from flattened(inner, key)
    else:
        yield component


def _pattern(description: dict[str, Any]) -> Pattern:
    if "String" in description:
        return literal(description["String"])
    expression = description["Regex"]
    if isinstance(expression, str):
        return Pattern(expression)
    source = expression["pattern"]
    syntax = expression.get("syntax", "oniguruma")
    return Pattern(source, _DIALECTS[syntax])


def normalizer_steps(component: Component) -> list[Rewrite]:
    kind = component.get("type")
    match kind:
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return [Unicode(kind)]
        case "Lowercase" | "StripAccents" | "Nmt" | "ByteLevel":
            return [Translate(_TABLES[kind])]
        case "Replace":
            return [Replace(_pattern(component["pattern"]), component["content"])]
        case "Prepend":
            return [Prepend(component["prepend"])]
        case "Strip":
            return [Strip(left=component["strip_left"], right=component["strip_right"])]
        case "Precompiled":
            return _precompiled(component)
        case "BertNormalizer" | "Bert":
            return _bert_normalizer(component)
    raise unimplemented("normaliser", kind)


def _precompiled(component: Component) -> list[Rewrite]:
    blob = binascii.a2b_base64(component["precompiled_charsmap"] or "")
    if not blob:
        return []
    return [Charsmap(blob, by_grapheme=True)]


def _bert_normalizer(component: Component) -> list[Rewrite]:
    lowercase = component.get("lowercase", True)
    strip_accents = component.get("strip_accents")
    if strip_accents is None:
        strip_accents = lowercase
    steps: list[Rewrite] = []
    if component.get("clean_text", True):
        steps.append(Translate("clean-controls"))
    if component.get("handle_chinese_chars", True):
        steps.append(Translate("space-ideographs"))
    if strip_accents:
        steps += [Unicode("NFD"), Translate("strip-accents")]
    if lowercase:
        steps.append(Translate("lowercase"))
    return steps


def piece_normalizer_steps(component: Component) -> list[Step]:
    """Version 2.0 moves the rewriting half of Metaspace and ByteLevel here."""
    kind = component.get("type")
    if kind == "PrefixSpace":
        return [_PREFIX_SPACE]
    if kind != "Metaspace":
        raise unimplemented("piece normaliser", kind)
    spaces = component.get("whitespace_match", "only_space")
    if spaces not in ("only_space", "any_unicode"):
        raise unimplemented("whitespace match", spaces)
    mark = component["replacement"]
    steps = _mark_spaces(mark, component["prepend"])
    if spaces == "any_unicode":
        return _squeeze_spaces(mark) + steps
    return steps


def pre_tokenizer_steps(component: Component) -> list[Step]:
    """Two pre-tokenizers rewrite the text as well as split it."""
    match component.get("type"):
        case "ByteLevel":
            return _byte_level(component)
        case "Metaspace":
            return _metaspace(component)
    return list(_plain_splits(component))


def _plain_splits(component: Component) -> list[Split]:
    behavior = BEHAVIORS[component.get("behavior", "Isolated")]
    kind = component.get("type")
    match kind:
        case "Split":
            pattern = _pattern(component["pattern"])
            return [Split(pattern, behavior, invert=component.get("invert", False))]
        case "Whitespace":
            return [_KEEP_WORDS_AND_SYMBOLS]
        case "WhitespaceSplit":
            return [_DROP_WHITESPACE]
        case "BertPreTokenizer" | "Bert":
            return [_DROP_WHITESPACE, Split(_punctuation())]
        case "Punctuation":
            return [Split(_punctuation(), behavior)]
        case "Digits":
            return [Split(_digits(component))]
        case "CharDelimiterSplit":
            return [Split(literal(component["delimiter"]), "remove")]
        case "FixedLength":
            length = component.get("length", _USUAL_FIXED_LENGTH)
            return [Split(Pattern(rf"[\s\S]{{1,{length}}}"))]
    raise unimplemented("pre-tokenizer", kind)


def _punctuation() -> Pattern:
    return Pattern(named_class("punctuation"))


def _digits(component: Component) -> Pattern:
    if component.get("individual_digits"):
        return Pattern(digit_class())
    return Pattern(digit_class() + "+")


def _byte_level(component: Component) -> list[Step]:
    """It also spells the text's bytes as letters, which is left to the model."""
    steps: list[Step] = []
    if component.get("add_prefix_space", True):
        steps.append(_PREFIX_SPACE)
    if component.get("use_regex", True):
        steps.append(Split(PATTERNS["gpt2"]))
    return steps


def _metaspace(component: Component) -> list[Step]:
    mark = component["replacement"]
    scheme = component.get("prepend_scheme", "always")
    if component.get("add_prefix_space") is False:
        scheme = "never"
    steps = _mark_spaces(mark, scheme)
    if component.get("split") is not False:
        steps.append(_split_before(mark))
    return steps


def _split_before(mark: str) -> Split:
    return Split(literal(mark), "join-next")


def _mark_spaces(mark: str, scheme: str) -> list[Step]:
    if scheme not in ("always", "first", "never"):
        raise unimplemented("prepend scheme", scheme)
    steps: list[Step] = [Replace(literal(" "), mark)]
    if scheme != "never":
        steps.append(Prepend(mark, unless_present=True, only_at_start=scheme == "first"))
    return steps


def _squeeze_spaces(mark: str) -> list[Step]:
    """One space between words and none around them. A word that starts with the mark needs no second one.

    "a \\t b" and "a ▁b" both become "a b". A lone space is right already, so neither pattern matches it.
    """
    up_to_mark = rf"\s*{literal(mark).source}"
    from_other_whitespace = rf"[^\S ](?:{up_to_mark}|\s*)"
    from_a_space = rf" (?:{up_to_mark}|\s+)"
    gap = Pattern(f"{from_other_whitespace}|{from_a_space}")
    return [Strip(left=True, right=True), Replace(gap, " ")]


def words_then_metaspace(components: list[Component]) -> list[Step] | None:
    """T5's and XLM-R's pair of steps, put so that a word's ▁ covers the space before it rather than nothing.

    The file cuts "a  b" into "a" and "b", and puts a ▁ before each. Squeezing it to "a b" first, and then marking and
    cutting, gives the same "▁a" and "▁b".
    """
    kinds = [component.get("type") for component in components]
    if kinds != ["WhitespaceSplit", "Metaspace"]:
        return None
    _, metaspace = components
    mark = metaspace["replacement"]
    usual_steps = [*_mark_spaces(mark, "always"), _split_before(mark)]
    if _metaspace(metaspace) != usual_steps:
        return None
    return _squeeze_spaces(mark) + usual_steps
