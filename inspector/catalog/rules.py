"""Supplies the rules for a vocabulary whose file does not state them. They are never guessed in silence."""

from typing import NamedTuple

from msgspec.structs import replace

from inspector.catalog.families import Family, KnownVocabulary, tokens_of, vocabularies
from inspector.catalog.names import find_family, unknown_name_message
from inspector.catalog.packs import read_stored
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import Bpe, Pattern, Spec, Split, Unicode
from inspector.errors import TokviewError
from inspector.formats.checks import check_runnable
from inspector.formats.common import Reading, noted, with_source
from inspector.formats.pack import fingerprint

# OpenAI leaves one id free between a vocabulary and its added tokens.
_MOST_UNUSED_IDS = 1


class UserRules(NamedTuple):
    """--like and --pattern. A Spec's source records the ones that it took."""

    like: str | None = None
    pattern: str | None = None

    def are_taken_by(self, spec: Spec) -> bool:
        return self.like in (None, spec.source.like) and self.pattern in (None, spec.source.pattern)

    def check_taken(self, specs: list[Spec]) -> None:
        options = {"--like": UserRules(like=self.like), "--pattern": UserRules(pattern=self.pattern)}
        for option, rule in options.items():
            if rule != NO_RULES and not any(map(rule.are_taken_by, specs)):
                raise TokviewError(
                    f"{option} applies to nothing here: it is for a file that states no rules and whose vocabulary "
                    "tokview does not recognise. --split tries any tokenizer with another split."
                )


NO_RULES = UserRules()


class RulesNeeded(TokviewError):
    """The file states no rules, its vocabulary is not a known one, and the user gave none."""


def complete(reading: Reading, rules: UserRules = NO_RULES) -> Spec:
    spec = reading.spec
    if reading.lacks:
        spec = _with_rules(reading, rules)
    check_runnable(spec)
    return spec


def _with_rules(reading: Reading, rules: UserRules) -> Spec:
    if vocabulary := _recognised(reading):
        return _as_recognised(reading, vocabulary, rules.like)
    if rules != NO_RULES:
        return _with_users_rules(reading.spec, rules)
    if reading.assumed and not reading.tokenizer_class:
        return noted(reading.spec, f"{reading.assumed}; --like chooses other rules")
    raise RulesNeeded(f"{_why_rules_are_needed(reading)}. Give its rules with --like FAMILY or --pattern REGEX.")


def _why_rules_are_needed(reading: Reading) -> str:
    if reading.tokenizer_class:
        return f"tokview does not know the rules of its tokenizer class, {reading.tokenizer_class[:60]}"
    if reading.spec.source.is_gguf:
        return reading.lacks
    return f"{reading.lacks}, and its vocabulary is not one that tokview knows"


def _liked(name: str) -> Family:
    if family := find_family(name):
        return family
    raise TokviewError(f"--like: {unknown_name_message(name)}")


def _with_users_rules(spec: Spec, rules: UserRules) -> Spec:
    if rules.like is not None:
        spec = _borrowing(spec, _liked(rules.like))
    if rules.pattern is not None:
        # As in tiktoken, text that the pattern does not match is dropped.
        split = Split(Pattern(rules.pattern, "tiktoken"), "remove", invert=True)
        spec = replace(spec, splits=(split,))
    return with_source(spec, like=rules.like, pattern=rules.pattern)


def _recognised(reading: Reading) -> KnownVocabulary | None:
    """llama.cpp and a folder's class run a vocabulary by rules of their own, so there it does not say how."""
    if reading.spec.source.is_gguf:
        return None
    found = fingerprint(reading.spec)
    for known in vocabularies().values():
        if found in known.fingerprints and reading.tokenizer_class in ("", *known.classes):
            return known
    return None


def _as_recognised(reading: Reading, vocabulary: KnownVocabulary, like: str | None) -> Spec:
    """--like is taken if it chooses among the vocabulary's own families, or names the split that it has anyway."""
    if like is None:
        return _as_usual_member(reading, vocabulary)
    liked = _liked(like)
    if liked in vocabulary.families:
        return with_source(_as_member(reading, vocabulary, liked), like=like)
    spec = _as_usual_member(reading, vocabulary)
    if split_steps(liked) == spec.splits:
        return with_source(spec, like=like)
    return spec


def _as_usual_member(reading: Reading, vocabulary: KnownVocabulary) -> Spec:
    usual, *others = vocabulary.families
    spec = _as_member(reading, vocabulary, usual)
    choices = " or ".join(other.name for other in others if other.lists_tokens)
    if choices and not reading.lists_added_tokens:
        return noted(spec, f"recognised as {usual.name}; for the added tokens of {choices}, use --like")
    return spec


def _as_member(reading: Reading, vocabulary: KnownVocabulary, family: Family) -> Spec:
    """A file of a known vocabulary, with the rules of one of its families. A config's added tokens come first."""
    template = _template(family)
    spec = _with_steps_of(reading.spec, template)
    if isinstance(spec.model, Bpe) and spec.model.merges is None and template.model.entries:
        # A bare table has lost the merge ranks that the bundled pack of the same vocabulary still has.
        spec = replace(spec, model=template.model)
    if reading.lists_added_tokens:
        placeholders = tuple(tokens_of(vocabulary.placeholders, special=True))
        return _with_tokens_of(spec, replace(template, added=placeholders))
    if not template.added:
        return noted(spec, "the file holds no added tokens, so a model's markers are read as text")
    return _with_tokens_of(spec, template)


def _borrowing(spec: Spec, family: Family) -> Spec:
    """Another vocabulary's rules, and its added tokens if they carry on from the last id of this one."""
    template = _template(family)
    spec = _with_steps_of(spec, template)
    first_added = min((token.id for token in template.added), default=0)
    unused_ids = first_added - len(spec.model.entries)
    if 0 <= unused_ids <= _MOST_UNUSED_IDS and not spec.source.is_gguf:
        return _with_tokens_of(spec, template)
    return spec


def _with_steps_of(spec: Spec, template: Spec) -> Spec:
    ours = spec.model
    theirs = template.model
    if not (isinstance(ours, Bpe) and isinstance(theirs, Bpe) and theirs.byte_level):
        raise TokviewError("--like needs a byte-level BPE family")
    model = replace(ours, lookup=theirs.lookup, drop_before_merging=theirs.drop_before_merging)
    return replace(spec, model=model, normalizers=template.normalizers, splits=template.splits)


def _with_tokens_of(spec: Spec, template: Spec) -> Spec:
    own_ids = {token.id for token in spec.added}
    borrowed = (token for token in template.added if token.id not in own_ids)
    return replace(
        spec,
        added=(*borrowed, *spec.added),
        prefix_ids=spec.prefix_ids or template.prefix_ids,
        roles=template.roles | spec.roles,
    )


def as_family(spec: Spec, family: Family) -> Spec:
    """A vocabulary with exactly the rules and added tokens that the catalog lists for a family."""
    template = _template(family)
    spec = _with_steps_of(spec, template)
    return replace(spec, added=template.added, prefix_ids=template.prefix_ids, roles=spec.roles | template.roles)


def _template(family: Family) -> Spec:
    """A family's rules and added tokens. Where the catalog states them, its model is left empty."""
    vocabulary = family.known_vocabulary
    # A bundled pack says more than the catalog, unless it is built from the catalog. A download may not be here.
    pack_says_more = family.bundled and not family.lists_tokens
    if vocabulary and vocabulary.splits and not pack_says_more:
        return _template_from_catalog(family, vocabulary)
    if not family.is_here:
        raise TokviewError(f"--like {family.name} needs that family; run `tokview fetch {family.name}` first")
    return read_stored(family.pack_path, family.name)


def _template_from_catalog(family: Family, vocabulary: KnownVocabulary) -> Spec:
    added = family.listed_tokens
    return Spec(
        model=Bpe(entries=[], byte_level=True, lookup="always" if vocabulary.lookup else "never"),
        added=added,
        normalizers=normalizer_steps(family),
        splits=split_steps(family),
        prefix_ids=tuple(token.id for token in added if token.content == family.bos),
        roles={"bos_token": family.bos} if family.bos else {},
    )


def normalizer_steps(family: Family) -> tuple[Unicode, ...]:
    if family.known_vocabulary and family.known_vocabulary.nfc:
        return (Unicode("NFC"),)
    return ()


def split_steps(family: Family) -> tuple[Split, ...]:
    """The family's split, if the catalog states it."""
    if not family.known_vocabulary:
        return ()
    return tuple(Split(PATTERNS[name]) for name in family.known_vocabulary.splits)
