"""Whether a tokenizer is the one that a family's name stands for."""

from inspector.catalog.families import Family
from inspector.catalog.rules import split_steps
from inspector.engine.spec import Spec, Split
from inspector.formats.pack import fingerprint


def difference_from(family: Family, spec: Spec) -> str:
    """What shows that it is not the family's; nothing if it is."""
    return _other_vocabulary(family, spec) or other_added_tokens(family, spec)


def _is_the_makers_file(family: Family, spec: Spec) -> bool:
    return bool(family.sha256) and spec.source.sha256 == family.sha256


def _other_vocabulary(family: Family, spec: Spec) -> str:
    if _is_the_makers_file(family, spec):
        return ""
    if spec.source.format.startswith("GGUF"):
        return "llama.cpp runs a GGUF by rules of its own"
    if vocabulary := family.known_vocabulary:
        is_same = fingerprint(spec) in vocabulary.fingerprints
    else:
        is_same = len(spec.model.entries) == family.entries
    if not is_same:
        return f"its checksum and fingerprint are not those of {family.name}'s vocabulary"
    expected = [step.pattern.source for step in split_steps(family)]
    found = [step.pattern.source for step in spec.splits if isinstance(step, Split)]
    # A family whose tokens the catalog lists takes its split from there too.
    if expected and found != expected and not family.lists_tokens:
        return "it has another split pattern"
    return ""


def other_added_tokens(family: Family, spec: Spec) -> str:
    if family.lists_tokens:
        listed = {(token.id, token.content) for token in family.listed_tokens}
        foreign = next((token for token in spec.added if (token.id, token.content) not in listed), None)
        return f"it has the added token {foreign.content!r} at id {foreign.id}" if foreign else ""
    # A rank file has no added tokens, so its checksum says nothing of the ones in the config beside it.
    if _is_the_makers_file(family, spec) and spec.source.format != "rank file":
        return ""
    contents = {token.id: token.content for token in spec.added}
    for id, expected in family.expects.items():
        found = contents.get(int(id), "")
        if found != expected:
            return f"at id {id} it has {_token_name(found)}, where {family.name} has {_token_name(expected)}"
    return ""


def _token_name(content: str) -> str:
    return f"the added token {content!r}" if content else "no added token"
