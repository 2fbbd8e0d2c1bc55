"""The normalisers and pre-tokenizers of a `tokenizer.json`, as the engine's steps."""

import binascii
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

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

Component = dict[str, Any]

DROP_WHITESPACE = Split(Pattern(r"\s+"), "remove")
BEHAVIORS: dict[str, SplitBehavior] = {
    "Isolated": "isolate",
    "Removed": "remove",
    "MergedWithPrevious": "join-previous",
    "MergedWithNext": "join-next",
    "Contiguous": "join-runs",
}
_DIALECTS: dict[str, Dialect] = {"oniguruma": "oniguruma", "fancy_regex": "tiktoken"}
_TABLES = {"Lowercase": "lowercase", "StripAccents": "strip-marks", "Nmt": "nmt", "ByteLevel": "byte-spelling"}


def unimplemented(role: str, name: object) -> TokviewError:
    return TokviewError(f"tokview does not implement the {role} {str(name)[:60]!r}")


def flattened(component: Component | None, key: str) -> Iterator[Component]:
    if component and component.get("type") == "Sequence":
        for inner in component[key]:
            yield from flattened(inner, key)
    elif component:
        yield component


def _pattern(description: dict[str, Any]) -> Pattern:
    if "String" in description:
        return literal(description["String"])
    expression = description["Regex"]
    if isinstance(expression, str):
        return Pattern(expression)
    return Pattern(expression["pattern"], _DIALECTS[expression.get("syntax", "oniguruma")])


def normalizer_steps(component: Component) -> list[Rewrite]:
    match kind := component.get("type"):
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return [Unicode(kind)]
        case "Lowercase" | "StripAccents" | "Nmt" | "ByteLevel":
            return [Translate(_TABLES[kind])]
        case "Replace":
            return [Replace(_pattern(component["pattern"]), component["content"])]
        case "Prepend":
            return [Prepend(component["prepend"])]
        case "Strip":
            return [Strip(component["strip_left"], component["strip_right"])]
        case "Precompiled":
            blob = binascii.a2b_base64(component["precompiled_charsmap"] or "")
            return [Charsmap(blob, by_grapheme=True)] if blob else []
        case "BertNormalizer" | "Bert":
            lowercase, strip_accents = component.get("lowercase", True), component.get("strip_accents")
            options: list[tuple[bool, list[Rewrite]]] = [
                (component.get("clean_text", True), [Translate("clean-controls")]),
                (component.get("handle_chinese_chars", True), [Translate("space-ideographs")]),
                (lowercase if strip_accents is None else strip_accents, [Unicode("NFD"), Translate("strip-accents")]),
                (lowercase, [Translate("lowercase")]),
            ]
            return [step for wanted, steps in options if wanted for step in steps]
    raise unimplemented("normaliser", kind)


def _metaspace(mark: str, scheme: str) -> list[Step]:
    if scheme not in ("always", "first", "never"):
        raise unimplemented("prepend scheme", scheme)
    prefix = [] if scheme == "never" else [Prepend(mark, unless_present=True, only_at_start=scheme == "first")]
    return [Replace(literal(" "), mark), *prefix]


def _squeeze(mark: str) -> list[Step]:
    """One space between words and none around them. A word that starts with the mark needs no second one."""
    return [
        Strip(True, True),
        Replace(Pattern(rf"[^\S ](?:\s*{literal(mark).source}|\s*)| (?:\s*{literal(mark).source}|\s+)"), " "),
    ]


def words_then_metaspace(components: list[Component]) -> list[Step] | None:
    """T5's and XLM-R's pair of steps, put so that a word's ▁ covers the space before it rather than nothing."""
    if [component.get("type") for component in components] != ["WhitespaceSplit", "Metaspace"]:
        return None
    mark, steps = components[1]["replacement"], pre_tokenizer_steps(components[1])
    is_usual = steps == [*_metaspace(mark, "always"), Split(literal(mark), "join-next")]
    return [*_squeeze(mark), *steps] if is_usual else None


def piece_normalizer_steps(component: Component) -> list[Step]:
    """Version 2.0 moves the rewriting half of Metaspace and ByteLevel here."""
    match kind := component.get("type"):
        case "PrefixSpace":
            return [Prepend(" ", unless_present=True)]
        case "Metaspace":
            spaces = component.get("whitespace_match", "only_space")
            if spaces not in ("only_space", "any_unicode"):
                raise unimplemented("whitespace match", spaces)
            squeeze = _squeeze(component["replacement"]) if spaces == "any_unicode" else []
            return [*squeeze, *_metaspace(component["replacement"], component["prepend"])]
    raise unimplemented("piece normaliser", kind)


def pre_tokenizer_steps(component: Component) -> list[Step]:
    behavior = BEHAVIORS[component.get("behavior", "Isolated")]
    match kind := component.get("type"):
        case "Split":
            return [Split(_pattern(component["pattern"]), behavior, component.get("invert", False))]
        case "ByteLevel":
            prefix = [Prepend(" ", unless_present=True)] if component.get("add_prefix_space", True) else []
            return [*prefix, *([Split(PATTERNS["gpt2"])] if component.get("use_regex", True) else [])]
        case "Metaspace":
            mark = component["replacement"]
            wants_prefix = component.get("add_prefix_space") is not False
            scheme = component.get("prepend_scheme", "always") if wants_prefix else "never"
            split = [Split(literal(mark), "join-next")] if component.get("split") is not False else []
            return [*_metaspace(mark, scheme), *split]
        case "Whitespace":
            return [Split(Pattern(r"\w+|[^\w\s]+", "tiktoken"), "remove", invert=True)]
        case "WhitespaceSplit":
            return [DROP_WHITESPACE]
        case "BertPreTokenizer" | "Bert":
            return [DROP_WHITESPACE, Split(Pattern(named_class("punctuation")))]
        case "Punctuation":
            return [Split(Pattern(named_class("punctuation")), behavior)]
        case "Digits":
            return [Split(Pattern(digit_class() + ("" if component.get("individual_digits") else "+")))]
        case "CharDelimiterSplit":
            return [Split(literal(component["delimiter"]), "remove")]
        case "FixedLength":
            return [Split(Pattern(rf"[\s\S]{{1,{component.get('length', 5)}}}"))]
    raise unimplemented("pre-tokenizer", kind)


def keep_spaces(steps: list[Step], mark: str) -> list[Step]:
    """The same steps with spaces and their mark swapped, where that is plainly the same thing; see UNMARK_SPACES."""
    marking = Replace(literal(" "), mark)
    at = steps.index(marking)
    swap = {literal(mark): literal(" "), literal(" "): literal(mark)}
    swapped: list[Step] = [Replace(literal(mark), " ")]
    for step in steps[at + 1 :]:
        if isinstance(step, Prepend) and step.text == mark:
            swapped.append(replace(step, text=" "))
        elif isinstance(step, Split) and step.pattern in swap:
            swapped.append(replace(step, pattern=swap[step.pattern]))
        else:
            return steps
    return steps[:at] + swapped
