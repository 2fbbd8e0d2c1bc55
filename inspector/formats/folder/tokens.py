"""The added tokens that a folder's config brings, and the ones that go around a text."""

import re

from msgspec.structs import replace

from inspector.engine.spec import AddedToken, Spec
from inspector.errors import TokviewError
from inspector.formats.folder.classes import TokenizerClass
from inspector.formats.folder.sidecars import Sidecars, Token, special_token

Frame = tuple[tuple[int, ...], tuple[int, ...]]

# How Tekken files, and their conversions, name a control token that has no use yet.
_PLACEHOLDER = re.compile(r"<SPECIAL_\d+>")


def class_tokens(known: TokenizerClass, sidecars: Sidecars) -> dict[str, Token]:
    """By role, the class's own special tokens that the config leaves in place."""
    tokens = {role: special_token(token) for role, token in known.roles.items()}
    return {
        role: token for role, token in tokens.items() if sidecars.config.get(role, token["content"]) == token["content"]
    }


def all_added_tokens(own: list[Token], sidecars: Sidecars, usual: list[Token]) -> list[Token]:
    """A file's added tokens, then the config's. Of two with one text, the earlier gives the id and the later the flags.

    A token that is only named, by the config or as `usual` for its class, changes nothing if it is there already.
    """
    tokens = list(own)
    named = [*usual, *sidecars.named_tokens()]
    if sidecars.describes_tokens:
        tokens += sidecars.listed_tokens
    else:
        named = [*sidecars.listed_tokens, *named]
    present = {token["content"] for token in tokens}
    for token in named:
        if token["content"] not in present:
            present.add(token["content"])
            tokens.append(token)
    return tokens


def with_listed_tokens(spec: Spec, sidecars: Sidecars) -> Spec:
    """For a file that no known class runs: the config's tokens take the ids that it gives them."""
    tokens = {token.id: token for token in spec.added}
    present = {token.content for token in spec.added}
    for token in (*sidecars.listed_tokens, *sidecars.named_tokens()):
        content = token["content"]
        if content in present or _PLACEHOLDER.fullmatch(content):
            continue
        id = token["id"] if "id" in token else _id_for(content, spec, tokens)
        flags = {flag: bool(token.get(flag)) for flag in ("special", "lstrip", "rstrip", "single_word")}
        tokens[id] = replace(AddedToken(id, content), **flags)
        present.add(content)
    return replace(spec, added=tuple(tokens.values()))


def _id_for(content: str, spec: Spec, added: dict[int, AddedToken]) -> int:
    entries = spec.model.entries
    if content in entries:
        return entries.index(content)
    return max([len(entries) - 1, *added]) + 1


def frame_by_flags(spec: Spec, sidecars: Sidecars, usual: Frame) -> Frame:
    """What add_bos_token and add_eos_token ask for, and the usual ids where the config does not say."""

    def side(role: str, usual_ids: tuple[int, ...]) -> tuple[int, ...]:
        is_wanted = sidecars.config.get(f"add_{role}")
        if is_wanted is None:
            return usual_ids
        return spec.role_ids(role) if is_wanted else ()

    return side("bos_token", usual[0]), side("eos_token", usual[1])


def frame_with_bos(spec: Spec, sidecars: Sidecars) -> Frame:
    """As transformers 4 frames a text for Llama and Gemma: with BOS, unless the config says otherwise."""
    return frame_by_flags(spec, sidecars, (spec.role_ids("bos_token"), ()))


def frame_of_class(spec: Spec, known: TokenizerClass, sidecars: Sidecars) -> Frame:
    if known.frame is None:
        return frame_by_flags(spec, sidecars, ((), ()))
    for role in filter(None, known.frame):
        if not spec.role_ids(role):
            raise TokviewError(f"its {role} is missing, and {known.names[0]}Tokenizer puts that in every text")
    first, last = known.frame
    return spec.role_ids(first), spec.role_ids(last)


def framed(spec: Spec, frame: Frame) -> Spec:
    return replace(spec, prefix_ids=frame[0], suffix_ids=frame[1])
