"""Whether a tokenizer is the one that a family's name stands for."""

from inspector.catalog.families import Family
from inspector.catalog.rules import normalizer_steps, split_steps
from inspector.engine.spec import Spec, Split
from inspector.formats import ranks
from inspector.formats.pack import fingerprint


def difference_from(family: Family, spec: Spec, *, is_pinned: bool = False) -> str:
    """What shows that it is not the family's; nothing if it is. `is_pinned` says that it is from the pinned commit."""
    if _is_the_makers_file(family, spec):
        return other_added_tokens(family, spec)
    if family.known_vocabulary:
        return _other_vocabulary(family, spec) or _other_rules(family, spec) or other_added_tokens(family, spec)
    if is_pinned and family.expects:
        return other_added_tokens(family, spec)
    return "its checksum is not that of the maker's file"


def _is_the_makers_file(family: Family, spec: Spec) -> bool:
    return bool(family.sha256) and spec.source.sha256 == family.sha256


def _other_vocabulary(family: Family, spec: Spec) -> str:
    if family.known_vocabulary and fingerprint(spec) in family.known_vocabulary.fingerprints:
        return ""
    return f"its checksum and fingerprint are not those of {family.name}'s vocabulary"


def _other_rules(family: Family, spec: Spec) -> str:
    if spec.source.is_gguf:
        return "llama.cpp runs a GGUF by rules of its own"
    expected = [step.pattern.source for step in split_steps(family)]
    # A family whose tokens the catalog lists takes its rules from there too.
    if family.lists_tokens or not expected:
        return ""
    found = [step.pattern.source for step in spec.splits if isinstance(step, Split)]
    if found != expected:
        return "it has another split pattern"
    if spec.normalizers != normalizer_steps(family):
        return "it has another normaliser"
    return ""


def other_added_tokens(family: Family, spec: Spec) -> str:
    if family.lists_tokens:
        return _unlisted_token(family, spec)
    # A rank file has no added tokens, so its checksum says nothing of the ones in the config beside it.
    if _is_the_makers_file(family, spec) and spec.source.format != ranks.FORMAT:
        return ""
    return _unexpected_token(family, spec)


def _unlisted_token(family: Family, spec: Spec) -> str:
    # One id can have two names.
    listed = {(token.id, token.content) for token in family.listed_tokens}
    for token in spec.added:
        if (token.id, token.content) not in listed:
            return f"it has the added token {token.content!r} at id {token.id}"
    return ""


def _unexpected_token(family: Family, spec: Spec) -> str:
    contents = {token.id: token.content for token in spec.added}
    for id, expected in family.expects.items():
        found = contents.get(int(id), "")
        if found != expected:
            return f"at id {id} it has {_token_name(found)}, where {family.name} has {_token_name(expected)}"
    return ""


def _token_name(content: str) -> str:
    return f"the added token {content!r}" if content else "no added token"
