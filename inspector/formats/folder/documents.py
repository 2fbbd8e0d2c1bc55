"""Reads a folder by way of a tokenizer.json: its own, or the one that its class would make."""

from msgspec.structs import replace

from inspector.engine.spec import Spec
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.rivals import as_rival, rival_of, with_rivals
from inspector.formats.folder.sidecars import Sidecars
from inspector.formats.folder.tokens import Frame, all_added_tokens, class_tokens, frame_of_class, frame_with_bos
from inspector.formats.hf_steps import Component, flattened
from inspector.formats.tokenizer_json import read_tokenizer_json

# The settings of a config that both versions of transformers put in the place of the file's own.
_BERT_SETTINGS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
_BYTE_LEVEL_SETTINGS = {"add_prefix_space": "add_prefix_space"}


def with_config_tokens(document: Component, known: TokenizerClass | None, sidecars: Sidecars) -> Component:
    """Add the config's tokens, and those of the class's own that the vocabulary has."""
    by_role = class_tokens(known, sidecars) if known else {}
    vocabulary = dict(document["model"]["vocab"]) if by_role else {}
    usual = {role: token for role, token in by_role.items() if token["content"] in vocabulary}
    roles = {role: token["content"] for role, token in usual.items()}
    return document | {
        "added_tokens": all_added_tokens(document.get("added_tokens") or [], sidecars, list(usual.values())),
        "role_to_token": roles | (document.get("role_to_token") or {}) | sidecars.roles,
    }


def read_with_config(document: Component, sidecars: Sidecars) -> Spec:
    """A folder's own tokenizer.json. The file is followed wherever the two versions of transformers part."""
    known = classes.class_called(classes.class_name(sidecars))
    document = with_config_tokens(document, known, sidecars)
    if known and known.files is Files.VOCAB_TXT:
        document = _overridden(document, "normalizer", "BertNormalizer", _BERT_SETTINGS, sidecars)
    if known and known.files is Files.VOCAB_AND_MERGES:
        document = _overridden(document, "pre_tokenizer", "ByteLevel", _BYTE_LEVEL_SETTINGS, sidecars)
    spec = read_tokenizer_json(document).spec

    rivals = []
    if rebuilding := classes.class_in_5(sidecars):
        # transformers 5 keeps the file's vocabulary, and takes all the steps from the class.
        compiled = [step for step in flattened(document.get("normalizer"), "normalizers") if _is_compiled(step)]
        rivals.append(rival_of(spec, "transformers 5", document | rebuilding.steps(sidecars.config, compiled)))
    if frame := _frame_in_4(spec, known, sidecars):
        rivals.append(replace(as_rival(spec, "transformers 4"), prefix_ids=frame[0], suffix_ids=frame[1]))
    return with_rivals(spec, rivals, "its tokenizer.json")


def _frame_in_4(spec: Spec, known: TokenizerClass | None, sidecars: Sidecars) -> Frame | None:
    """For these classes transformers 4 goes by add_bos_token and add_eos_token, and not by the file."""
    if known in (classes.LLAMA, classes.GEMMA):
        return frame_with_bos(spec, sidecars)
    if known is classes.GPT_NEOX:
        return frame_of_class(spec, known, sidecars)
    return None


def _is_compiled(normalizer: Component) -> bool:
    return normalizer.get("type") == "Precompiled"


def _overridden(document: Component, part: str, kind: str, settings: dict[str, str], sidecars: Sidecars) -> Component:
    component = document.get(part) or {}
    if component.get("type") != kind:
        return document
    changes = {field: sidecars.config[key] for key, field in settings.items() if sidecars.config.get(key) is not None}
    return document | {part: component | changes}
