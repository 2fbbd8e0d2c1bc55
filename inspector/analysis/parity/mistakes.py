"""The usual mistakes of a tokenizer engine, each as a tokenizer that makes it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from inspector.analysis.parity.reasons import Cause, Reason
from inspector.catalog.families import vocabularies
from inspector.catalog.rules import split_steps
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import Pattern, Prepend, Split, Step, Strip, Translate, Unicode
from inspector.engine.tables import digit_class
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.common import UNMARK_SPACES

_DUMMY_PREFIXES = {
    "no dummy prefix": (),
    "a dummy prefix, even before a space": (Prepend(" "),),
    "a dummy prefix, except before a space": (Prepend(" ", unless_present=True),),
    "a dummy prefix at the start of the text only": (Prepend(" ", only_at_start=True),),
    "a dummy prefix at the start only, and not before a space": (
        Prepend(" ", unless_present=True, only_at_start=True),
    ),
}
_SKIPPED_STEPS: dict[str, tuple[Step, ...]] = {
    "does not strip accents": (Unicode("NFD"), Translate("strip-accents")),
    "does not lowercase": (Translate("lowercase"),),
    "does not set Chinese characters apart": (Translate("space-ideographs"),),
    "does not remove control characters": (Translate("clean-controls"),),
}
_STRIPS_THAT_KEEP = {
    "a trailing space": Strip(left=True, right=False),
    "a leading space": Strip(left=False, right=True),
    "a leading and a trailing space": Strip(left=False, right=False),
}
_STRIPS_BESIDE_ADDED_TOKENS = {
    "keeps the whitespace beside": Strip(left=False, right=False),
    "strips the whitespace after": Strip(left=False, right=True),
    "strips the whitespace before": Strip(left=True, right=False),
    "strips the whitespace on both sides of": Strip(left=True, right=True),
}
_SET_OR_ESCAPE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]")
_ASCII_WHITESPACE = r"\t-\r "


class Mistake(NamedTuple):
    reason: Reason
    tokenizer: Tokenizer


def usual_mistakes(tokenizer: Tokenizer) -> list[Mistake]:
    """The more specific come first."""
    return [
        *_keeping_whitespace(tokenizer),
        *_skipping_a_normaliser(tokenizer),
        *_other_normaliser(tokenizer),
        *_no_word_end(tokenizer),
        *_other_lookup(tokenizer),
        *_other_dummy_prefix(tokenizer),
        *_dropping_at_another_time(tokenizer),
        *_no_byte_fallback(tokenizer),
        *_other_whitespace_beside_added_tokens(tokenizer),
    ]


def _keeping_whitespace(tokenizer: Tokenizer) -> Iterator[Mistake]:
    spec = tokenizer.spec
    if not any(isinstance(step, Strip) for step in (*spec.normalizers, *spec.splits)):
        return
    for kept, still_stripped in _STRIPS_THAT_KEEP.items():
        normalizers = _stripping_only(spec.normalizers, still_stripped)
        splits = _stripping_only(spec.splits, still_stripped)
        reason = Reason(Cause.WHITESPACE, f"the other side keeps {kept} that this side strips")
        yield Mistake(reason, tokenizer.variant(normalizers=normalizers, splits=splits))


def _stripping_only(steps: tuple[Step, ...], sides: Strip) -> tuple[Step, ...]:
    changed: list[Step] = []
    for step in steps:
        if isinstance(step, Strip):
            changed.append(replace(step, left=step.left and sides.left, right=step.right and sides.right))
        else:
            changed.append(step)
    return tuple(changed)


def _other_whitespace_beside_added_tokens(tokenizer: Tokenizer) -> Iterator[Mistake]:
    own = tokenizer.spec.added
    for what, sides in _STRIPS_BESIDE_ADDED_TOKENS.items():
        added = tuple(replace(token, lstrip=sides.left, rstrip=sides.right) for token in own)
        if added != own:
            reason = Reason(Cause.WHITESPACE, f"the other side {what} an added token")
            yield Mistake(reason, tokenizer.variant(added=added))


def with_ascii_whitespace(tokenizer: Tokenizer) -> Mistake | None:
    r"""In Java, Go and std::regex, `\s` knows no space outside ASCII unless it is told to."""
    splits: list[Step] = []
    for step in tokenizer.spec.splits:
        if isinstance(step, Split):
            source = _SET_OR_ESCAPE.sub(_in_ascii, step.pattern.source)
            splits.append(replace(step, pattern=replace(step.pattern, source=source)))
        else:
            splits.append(step)
    if tuple(splits) == tokenizer.spec.splits:
        return None
    reason = Reason(Cause.SPLIT, r"the other side's \s matches only ASCII whitespace")
    return Mistake(reason, tokenizer.variant(splits=tuple(splits)))


def _in_ascii(found: re.Match[str]) -> str:
    if found[0] == r"\s":
        return f"[{_ASCII_WHITESPACE}]"
    if found[0] == r"\S":
        return f"[^{_ASCII_WHITESPACE}]"
    return re.sub(r"\\.", lambda escape: _ASCII_WHITESPACE if escape[0] == r"\s" else escape[0], found[0])


def _skipping_a_normaliser(tokenizer: Tokenizer) -> Iterator[Mistake]:
    own = tokenizer.spec.normalizers
    for what, skipped in _SKIPPED_STEPS.items():
        if all(step in own for step in skipped):
            kept = tuple(step for step in own if step not in skipped)
            yield Mistake(Reason(Cause.NORMALISER, f"the other side {what}"), tokenizer.variant(normalizers=kept))


def _other_normaliser(tokenizer: Tokenizer) -> Iterator[Mistake]:
    own = tokenizer.spec.normalizers
    # These two only deal with the space mark, and an engine that has no normaliser still does that.
    kept = tuple(step for step in own if isinstance(step, Prepend) or step == UNMARK_SPACES)
    if kept != own:
        reason = Reason(Cause.NORMALISER, "the other side applies no normaliser")
        yield Mistake(reason, tokenizer.variant(normalizers=kept))
    for step in (Unicode("NFC"), Unicode("NFKC")):
        if step not in own:
            reason = Reason(Cause.NORMALISER, f"the other side applies {step.form}")
            yield Mistake(reason, tokenizer.variant(normalizers=(step, *kept)))


def _no_word_end(tokenizer: Tokenizer) -> Iterator[Mistake]:
    model = tokenizer.spec.model
    if model.word_end:
        reason = Reason(Cause.WORD_END, f"the other side does not put {model.word_end} at the end of a word")
        yield Mistake(reason, tokenizer.variant(model=replace(model, word_end="")))


def _other_lookup(tokenizer: Tokenizer) -> Iterator[Mistake]:
    merges = tokenizer.vocabulary.merges
    if merges is None:
        return
    if merges.model.lookup == "always":
        detail = "whole-piece lookup is off on the other side"
        model = replace(merges.model, lookup="never")
    else:
        detail = "whole-piece lookup is on on the other side"
        model = replace(merges.model, lookup="always")
    yield Mistake(Reason(Cause.LOOKUP, detail), tokenizer.variant(model=model))


def _other_dummy_prefix(tokenizer: Tokenizer) -> Iterator[Mistake]:
    spec = tokenizer.spec
    splits = _without_prefix(spec.splits)
    for description, prefix in _DUMMY_PREFIXES.items():
        normalizers = _without_prefix(spec.normalizers) + prefix
        is_our_own = normalizers == spec.normalizers and splits == spec.splits
        if not is_our_own:
            reason = Reason(Cause.DUMMY_PREFIX, f"the other side adds {description}")
            yield Mistake(reason, tokenizer.variant(normalizers=normalizers, splits=splits))


def _without_prefix(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(step for step in steps if not isinstance(step, Prepend))


def _dropping_at_another_time(tokenizer: Tokenizer) -> Iterator[Mistake]:
    """The neighbours of a byte with no slot can merge if it is dropped first, and cannot if it is dropped last."""
    merges = tokenizer.vocabulary.merges
    if merges is None or not merges.model.byte_level or not tokenizer.vocabulary.bytes_without_slot:
        return
    drops_first = not merges.model.drop_before_merging
    when = "before" if drops_first else "after"
    reason = Reason(Cause.DROPPED_BYTES, f"the other side drops bytes with no slot {when} merging")
    model = replace(merges.model, drop_before_merging=drops_first)
    yield Mistake(reason, tokenizer.variant(model=model))


def _no_byte_fallback(tokenizer: Tokenizer) -> Iterator[Mistake]:
    if tokenizer.spec.model.byte_fallback:
        reason = Reason(Cause.DROPPED_BYTES, "the other side has no byte fallback, and gives the unknown token")
        model = replace(tokenizer.spec.model, byte_fallback=False, fuse_unknown=True)
        yield Mistake(reason, tokenizer.variant(model=model))


def with_other_splits(tokenizer: Tokenizer) -> dict[str, Tokenizer]:
    """The tokenizer behind each known split, by the name of the first family that has it."""
    if not tokenizer.spec.model.byte_level:
        return {}
    splits_by_name = {}
    for vocabulary in vocabularies().values():
        if vocabulary.splits:
            family = vocabulary.families[0]
            splits_by_name[family.name] = split_steps(family)
    # The catalog leaves this one to the family's own file.
    splits_by_name["smollm2"] = (Split(Pattern(digit_class())), Split(PATTERNS["gpt2"]))
    splits_by_name["none"] = ()
    return {name: tokenizer.variant(splits=splits) for name, splits in splits_by_name.items()}
