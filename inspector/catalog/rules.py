"""Supplies the rules for a vocabulary whose file does not state them. They are never guessed."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from inspector.catalog.families import Family, Rules, families, find_family, unknown_family_message
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import AddedToken, Bpe, Pattern, Spec, Split, Unicode
from inspector.errors import TokviewError
from inspector.formats.common import Reading
from inspector.formats.detect import read_file
from inspector.formats.pack import fingerprint


class RulesNeeded(TokviewError):
    """The file states no rules, its vocabulary is not a known one, and the user gave none."""


def complete(reading: Reading, like: str | None = None, pattern: str | None = None) -> Spec:
    spec = reading.spec
    if not reading.lacks:
        return spec
    # llama.cpp runs a GGUF by its own rules, so the vocabulary does not say how.
    known = "" if _is_gguf(spec) else fingerprint(spec)
    if family := next((family for family in families().values() if known in family.fingerprints), None):
        ruled = with_rules_of(spec, family, same_vocabulary=True)
        notes = [f"recognised as {family.name}, whose rules apply"] if like or pattern else []
        notes += [] if ruled.added else ["the file holds no added tokens, so markers such as BOS are read as text"]
        return _noted(ruled, "; ".join(notes))
    if like:
        if not (family := find_family(like)):
            raise TokviewError(f"--like: {unknown_family_message(like)}")
        spec = with_rules_of(spec, family, same_vocabulary=False)
    if pattern:
        # As in tiktoken, text that the pattern does not match is dropped.
        spec = replace(spec, splits=(Split(Pattern(pattern, "tiktoken"), "remove", invert=True),))
    if like or pattern:
        return spec
    if reading.assumed:
        return _noted(spec, f"read with {reading.lacks}'s rules, as its layout suggests; --like chooses others")
    unknown = "" if _is_gguf(spec) else ", and its vocabulary is not one that tokview knows"
    raise RulesNeeded(f"{reading.lacks}{unknown}. Give its rules with --like FAMILY or --pattern REGEX.")


def _is_gguf(spec: Spec) -> bool:
    return spec.source.format.startswith("GGUF")


def _noted(spec: Spec, note: str) -> Spec:
    return replace(spec, source=replace(spec.source, note=note))


def with_rules_of(spec: Spec, family: Family, *, same_vocabulary: bool) -> Spec:
    template = _spec_of_rules(family.rules, spec) if family.rules else read_file(family.pack_path).spec
    model, theirs = spec.model, template.model
    if not (isinstance(model, Bpe) and isinstance(theirs, Bpe) and theirs.byte_level):
        raise TokviewError(f"--like needs a byte-level BPE family, and {family.name} is not one")
    # A bare table has lost the merge ranks that the bundled pack of the same vocabulary still has.
    model = theirs if same_vocabulary and model.merges is None and not family.rules else model
    model = replace(model, lookup=theirs.lookup, drop_before_merging=theirs.drop_before_merging)
    spec = replace(spec, model=model, normalizers=template.normalizers, splits=template.splits)
    # Another vocabulary's added tokens fit only if they carry on from the last id of this one.
    first_added = min((token.id for token in template.added), default=0)
    if _is_gguf(spec) or not (same_vocabulary or first_added - len(model.entries) in (0, 1)):
        return spec
    added = {token.id: token for token in (*template.added, *spec.added)}
    prefix_ids = spec.prefix_ids or template.prefix_ids
    return replace(spec, added=tuple(added.values()), prefix_ids=prefix_ids, roles=template.roles | spec.roles)


def _spec_of_rules(rules: Rules, spec: Spec) -> Spec:
    added = (*_added_tokens(rules.special, special=True), *_added_tokens(rules.plain, special=False))
    return Spec(
        model=Bpe(entries=[], byte_level=True, lookup="always" if rules.lookup else "never"),
        # Placeholders alone would pass for the real names.
        added=() if rules.named_by_config and not spec.added else added,
        normalizers=(Unicode("NFC"),) if rules.nfc else (),
        splits=tuple(Split(PATTERNS[name]) for name in rules.splits),
        prefix_ids=tuple(token.id for token in added if token.content == rules.bos),
        roles={"bos_token": rules.bos} if rules.bos else {},
    )


def _added_tokens(runs: dict[str, list[str]], *, special: bool) -> Iterator[AddedToken]:
    for first_id, names in runs.items():
        contents = (content for name in names for content in _expanded(name))
        yield from (AddedToken(id, content, special) for id, content in enumerate(contents, int(first_id)))


def _expanded(name: str) -> list[str]:
    """
    >>> _expanded("<{1..3}>")
    ['<1>', '<2>', '<3>']
    """
    if numbers := re.search(r"\{(\d+)\.\.(\d+)\}", name):
        return [name.replace(numbers[0], str(n)) for n in range(int(numbers[1]), int(numbers[2]) + 1)]
    return [name]
