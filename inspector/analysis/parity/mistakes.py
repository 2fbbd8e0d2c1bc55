"""The usual mistakes of a tokenizer engine, each as a tokenizer that makes it."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from msgspec.structs import replace

from inspector.catalog.families import vocabularies
from inspector.catalog.rules import split_steps
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import Bpe, Model, Pattern, Prepend, Split, Step, Unicode
from inspector.engine.tables import digit_class
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.common import UNMARK_SPACES

Mistake = tuple["Reason", Tokenizer]


class Cause(StrEnum):
    SPLIT = "split pattern"
    NORMALISER = "normaliser"
    LOOKUP = "whole-piece lookup"
    ADDED_TOKENS = "added tokens"
    BOS = "BOS"
    EOS = "EOS"
    DUMMY_PREFIX = "dummy prefix"
    DROPPED_BYTES = "dropped bytes"
    TRANSFORMERS = "transformers version"
    UNEXPLAINED = "no known mistake"


class Reason(NamedTuple):
    cause: Cause
    detail: str

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"


def _split_chains() -> dict[str, tuple[Step, ...]]:
    """By the first family on each vocabulary."""
    firsts = (known.families[0] for known in vocabularies().values() if known.splits)
    chains: dict[str, tuple[Step, ...]] = {family.name: split_steps(family) for family in firsts}
    return chains | {"smollm2": (Split(Pattern(digit_class())), Split(PATTERNS["gpt2"]))}


def with_model(tokenizer: Tokenizer, model: Model) -> Tokenizer:
    # What was worked out for the real model need not hold for a mistaken one.
    model = replace(model, unmergeable=None, crossing_merges=None) if isinstance(model, Bpe) else model
    return Tokenizer(replace(tokenizer.spec, model=model))


def _with_steps(tokenizer: Tokenizer, **steps: tuple[Step, ...]) -> Tokenizer:
    return Tokenizer(replace(tokenizer.spec, **steps), encoder=tokenizer.encoder)


def _normaliser(tokenizer: Tokenizer) -> Iterator[tuple[str, Tokenizer]]:
    own = tokenizer.spec.normalizers
    kept = tuple(step for step in own if isinstance(step, Prepend) or step == UNMARK_SPACES)
    if kept != own:
        yield "the other side applies no normaliser", _with_steps(tokenizer, normalizers=kept)
    for step in (Unicode("NFC"), Unicode("NFKC")):
        if step not in own:
            yield f"the other side applies {step.form}", _with_steps(tokenizer, normalizers=(step, *kept))


def _lookup(tokenizer: Tokenizer) -> Iterator[tuple[str, Tokenizer]]:
    if isinstance(model := tokenizer.spec.model, Bpe):
        state, lookup = ("off", "never") if model.lookup == "always" else ("on", "always")
        yield f"whole-piece lookup is {state} on the other side", with_model(tokenizer, replace(model, lookup=lookup))


def _dummy_prefix(tokenizer: Tokenizer) -> Iterator[tuple[str, Tokenizer]]:
    own = tokenizer.spec.normalizers, tokenizer.spec.splits
    normalizers, splits = (tuple(step for step in steps if not isinstance(step, Prepend)) for steps in own)
    prefixes = {
        "no dummy prefix": (),
        "a dummy prefix, even before a space": (Prepend(" "),),
        "a dummy prefix, except before a space": (Prepend(" ", unless_present=True),),
        "a dummy prefix at the start of the text only": (Prepend(" ", only_at_start=True),),
        "a dummy prefix at the start only, and not before a space": (Prepend(" ", True, True),),
    }
    for what, prefix in prefixes.items():
        if (normalizers + prefix, splits) != own:
            yield f"the other side adds {what}", _with_steps(tokenizer, normalizers=normalizers + prefix, splits=splits)


def _dropped_bytes(tokenizer: Tokenizer) -> Iterator[tuple[str, Tokenizer]]:
    model = tokenizer.spec.model
    if isinstance(model, Bpe) and model.byte_level and any(chr(b) not in tokenizer.encoder.ids for b in range(256)):
        is_early = not model.drop_before_merging
        detail = f"the other side drops bytes with no slot {'before' if is_early else 'after'} merging"
        yield detail, with_model(tokenizer, replace(model, drop_before_merging=is_early))
    if model.byte_fallback:
        detail = "the other side has no byte fallback, and gives the unknown token"
        yield detail, with_model(tokenizer, replace(model, byte_fallback=False, fuse_unknown=True))


def _split(tokenizer: Tokenizer) -> Iterator[tuple[str, Tokenizer]]:
    """The detail is only a name, since several families' patterns often fit."""
    if tokenizer.spec.model.byte_level:
        for name, splits in (_split_chains() | {"none": ()}).items():
            yield name, _with_steps(tokenizer, splits=splits)


def usual_mistakes(tokenizer: Tokenizer) -> list[Mistake]:
    """The more specific come first."""
    makers = {
        Cause.NORMALISER: _normaliser,
        Cause.LOOKUP: _lookup,
        Cause.DUMMY_PREFIX: _dummy_prefix,
        Cause.DROPPED_BYTES: _dropped_bytes,
        Cause.SPLIT: _split,
    }
    return [(Reason(cause, detail), variant) for cause, make in makers.items() for detail, variant in make(tokenizer)]
