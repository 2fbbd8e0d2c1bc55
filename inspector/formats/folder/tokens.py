"""The added tokens that a folder's config brings, and the ones that go around a text."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import Frame
from inspector.formats.entries import checked_id
from inspector.formats.folder.classes import TokenizerClass
from inspector.formats.folder.sidecars import ListedToken, Sidecars, special_token
from inspector.formats.hf_tokens import added_token

# How Tekken files, and their conversions, name a control token that has no use yet.
_PLACEHOLDER = re.compile(r"<SPECIAL_\d+>")


def class_tokens(known: TokenizerClass, sidecars: Sidecars) -> dict[str, ListedToken]:
    """By role, the class's own special tokens that the config leaves in place."""
    tokens = {}
    for role, named in known.roles.items():
        token = special_token(named)
        if role not in sidecars.config or sidecars.config[role] == token["content"]:
            tokens[role] = token
    return tokens


def _new_tokens(present: Iterable[str], sidecars: Sidecars, usual: Iterable[ListedToken] = ()) -> list[ListedToken]:
    """The config's tokens, and those that are `usual` for its class, whose text is not present already.

    They are in the order in which transformers adds them.
    """
    seen = set(present)
    tokens = []
    for token in (*sidecars.listed_tokens, *usual, *sidecars.named_tokens()):
        if token["content"] not in seen:
            seen.add(token["content"])
            tokens.append(token)
    return tokens


def all_added_tokens(own: list[ListedToken], sidecars: Sidecars, usual: list[ListedToken]) -> list[ListedToken]:
    """For a tokenizer.json: its own added tokens, then the config's.

    A token that the config describes is listed again, which gives it the config's flags. One that it only names
    changes nothing if it is there already.
    """
    tokens = list(own)
    if sidecars.describes_tokens:
        tokens += sidecars.listed_tokens
    present = [token["content"] for token in tokens]
    return tokens + _new_tokens(present, sidecars, usual)


def with_listed_tokens(spec: Spec, sidecars: Sidecars) -> Spec:
    """For a file that no known class runs: the config's tokens take the ids that it gives them."""
    by_id = {token.id: token for token in spec.added}
    present = [token.content for token in spec.added]
    for token in _new_tokens(present, sidecars):
        if _PLACEHOLDER.fullmatch(token["content"]):
            continue
        id = _id_for(token, spec.model.entries, taken_ids=by_id)
        by_id[id] = added_token(id, token | {"normalized": False})
    return replace(spec, added=tuple(by_id.values()))


def _id_for(token: ListedToken, entries: Sequence[str], taken_ids: Iterable[int]) -> int:
    if "id" in token:
        return checked_id(token["id"])
    if token["content"] in entries:
        return entries.index(token["content"])
    last_id = max([len(entries) - 1, *taken_ids])
    return last_id + 1


def frame_by_flags(spec: Spec, sidecars: Sidecars, usual: Frame) -> Frame:
    """What add_bos_token and add_eos_token ask for, and the usual ids where the config does not say."""

    def side(flag: str, role: str, usual_ids: tuple[int, ...]) -> tuple[int, ...]:
        is_wanted = sidecars.config.get(flag)
        if is_wanted is None:
            return usual_ids
        if is_wanted:
            return spec.role_ids(role)
        return ()

    return Frame(
        side("add_bos_token", "bos_token", usual.prefix_ids),
        side("add_eos_token", "eos_token", usual.suffix_ids),
    )


def frame_with_bos(spec: Spec, sidecars: Sidecars) -> Frame:
    """As transformers 4 frames a text for Llama and Gemma: with BOS, unless the config says otherwise."""
    usual = Frame(prefix_ids=spec.role_ids("bos_token"))
    return frame_by_flags(spec, sidecars, usual)


def frame_of_class(spec: Spec, known: TokenizerClass, sidecars: Sidecars) -> Frame:
    if known.frame is None:
        return frame_by_flags(spec, sidecars, usual=Frame())
    for role in known.frame:
        if role and not spec.role_ids(role):
            raise TokviewError(f"its {role} is missing, and {known.title} puts that in every text")
    first_role, last_role = known.frame
    return Frame(spec.role_ids(first_role), spec.role_ids(last_role))
