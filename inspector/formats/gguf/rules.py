"""The rules that llama.cpp holds in code and picks by name. They are in `data/llama-cpp.toml`."""

import tomllib
from enum import StrEnum
from functools import cache
from typing import Any, Literal

import msgspec

from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import Pattern
from inspector.storage import DATA


class GgufKind(StrEnum):
    """The values of tokenizer.ggml.model."""

    GPT2 = "gpt2"
    GEMMA4 = "gemma4"
    LLAMA = "llama"
    BERT = "bert"
    T5 = "t5"

    @property
    def takes_pre(self) -> bool:
        """Whether more rules come from the name in tokenizer.ggml.pre."""
        return self in (GgufKind.GPT2, GgufKind.GEMMA4)


class GgufRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Those of a kind, together with those of a `pre`."""

    # A file's own keys come before these.
    ids: dict[str, int]
    add_bos_token: bool = False
    add_eos_token: bool = False
    add_space_prefix: bool = False
    metaspace_prepend_scheme: str = ""

    # The names of the `pre`. There are none if it is unknown, or if the kind takes none.
    names: list[str] = []
    always_adds: list[str] = []
    replace: list[tuple[str, str]] = []
    splits: list[str] = []
    marks_spaces: bool = False
    merges_optional: bool = False
    lookup: Literal["never", "always", "newlines"] = "never"


class TypeOverride(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """These tokens get this type, if the vocabulary has all of `beside`."""

    tokens: list[str]
    type: str
    beside: list[str] = []


class StripRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Which added tokens swallow the spaces beside them."""

    # The rule applies if one of these words occurs in the file's key of that name.
    name: list[str] = []
    architecture: list[str] = []
    pre: list[str] = []

    left: str | None = None
    right_except: list[str] | None = None

    def strips_left(self, token: str) -> bool:
        return token == self.left

    def strips_right(self, token: str) -> bool:
        return self.right_except is not None and token not in self.right_except


class TokenRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    always_control: list[str]
    control_unless_named: dict[str, list[str]]
    overrides: list[TypeOverride]
    strip: list[StripRule]


@cache
def llama_cpp_rules() -> dict[str, Any]:
    return tomllib.loads((DATA / "llama-cpp.toml").read_text("utf-8"))


def rules_for(kind: GgufKind, pre: str) -> GgufRules:
    rules = llama_cpp_rules()["kinds"][kind]
    if kind.takes_pre:
        rules = rules | _rules_of_pre(pre)
    return msgspec.convert(rules, GgufRules)


def _rules_of_pre(pre: str) -> dict[str, Any]:
    for rules in llama_cpp_rules()["pre"]:
        if pre in rules["names"]:
            return dict(rules)
    return {}


def token_rules() -> TokenRules:
    return msgspec.convert(llama_cpp_rules()["tokens"], TokenRules)


def pattern_called(name: str) -> Pattern:
    table = llama_cpp_rules()
    source = table["patterns"].get(name) or PATTERNS[name].source
    for part, text in table["parts"].items():
        source = source.replace("{" + part + "}", text)
    return Pattern(source, "llama.cpp")
