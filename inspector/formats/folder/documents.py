"""Reads a folder by way of a tokenizer.json: its own, or the one that its class would make."""

from inspector.engine.spec import Rival, Spec
from inspector.formats.common import framed
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.rivals import as_rival, rival_of, with_rivals
from inspector.formats.folder.sidecars import ListedToken, Sidecars
from inspector.formats.folder.tokens import all_added_tokens, class_tokens, frame_of_class, frame_with_bos
from inspector.formats.hf_steps import Component, flattened
from inspector.formats.tokenizer_json import read_tokenizer_file

# The settings of a config that both versions of transformers put in the place of the file's own.
_BERT_SETTINGS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
_BYTE_LEVEL_SETTINGS = {"add_prefix_space": "add_prefix_space"}


def with_config_tokens(document: Component, known: TokenizerClass | None, sidecars: Sidecars) -> Component:
    """Add the config's tokens, and those of the class's own that the vocabulary has."""
    usual = _usual_tokens(document, known, sidecars)
    own_tokens = document.get("added_tokens") or []
    own_roles = document.get("role_to_token") or {}
    usual_roles = {role: token["content"] for role, token in usual.items()}
    return document | {
        "added_tokens": all_added_tokens(own_tokens, sidecars, list(usual.values())),
        "role_to_token": usual_roles | own_roles | sidecars.roles,
    }


def _usual_tokens(document: Component, known: TokenizerClass | None, sidecars: Sidecars) -> dict[str, ListedToken]:
    if known is None:
        return {}
    vocabulary = dict(document["model"]["vocab"])
    by_role = class_tokens(known, sidecars)
    return {role: token for role, token in by_role.items() if token["content"] in vocabulary}


def read_with_config(document: Component, sidecars: Sidecars) -> Spec:
    """A folder's own tokenizer.json. The file is followed wherever the two versions of transformers part."""
    known = classes.class_called(classes.class_name(sidecars))
    document = with_config_tokens(document, known, sidecars)
    if known and known.files is Files.VOCAB_TXT:
        document = _overridden(document, "normalizer", "BertNormalizer", _BERT_SETTINGS, sidecars)
    if known and known.files is Files.VOCAB_AND_MERGES:
        document = _overridden(document, "pre_tokenizer", "ByteLevel", _BYTE_LEVEL_SETTINGS, sidecars)
    spec = read_tokenizer_file(document).spec
    rivals = [_rival_in_5(spec, document, sidecars), _rival_in_4(spec, known, sidecars)]
    return with_rivals(spec, rivals, "its tokenizer.json")


def _rival_in_5(spec: Spec, document: Component, sidecars: Sidecars) -> Rival | None:
    """transformers 5 keeps the file's vocabulary, and takes all the steps from the class."""
    known = classes.class_in_5(sidecars)
    if known is None:
        return None
    normalizers = flattened(document.get("normalizer"), "normalizers")
    compiled = [each for each in normalizers if each.get("type") == "Precompiled"]
    return rival_of(spec, "transformers 5", document | known.steps(sidecars.config, compiled))


def _rival_in_4(spec: Spec, known: TokenizerClass | None, sidecars: Sidecars) -> Rival | None:
    """For these classes transformers 4 goes by add_bos_token and add_eos_token, and not by the file."""
    if known in (classes.LLAMA, classes.GEMMA):
        frame = frame_with_bos(spec, sidecars)
    elif known is classes.GPT_NEOX:
        frame = frame_of_class(spec, known, sidecars)
    else:
        return None
    return as_rival(framed(spec, frame), "transformers 4")


def _overridden(document: Component, part: str, kind: str, settings: dict[str, str], sidecars: Sidecars) -> Component:
    component = document.get(part) or {}
    if component.get("type") != kind:
        return document
    changes = {}
    for key, field in settings.items():
        value = sidecars.config.get(key)
        if value is not None:
            changes[field] = value
    return document | {part: component | changes}
