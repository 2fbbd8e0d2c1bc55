"""The model of a `tokenizer.json`."""

import re
from typing import Any

from inspector.engine.spec import JOINT, Bpe, Model, Unigram, WordLevel, WordPiece
from inspector.errors import TokviewError
from inspector.formats.checks import check_merges
from inspector.formats.common import UNKNOWN_PENALTY
from inspector.formats.entries import entries_by_id, joined_merges, unspell_entries, unspell_merges
from inspector.formats.hf_steps import Component, unimplemented

# The fields that every model of a Spec has, by name.
SharedFields = dict[str, Any]

_BYTE_TOKEN = "<0x[0-9A-F]{2}>"
_MERGE_OF_BYTE_TOKEN = re.compile(f"{_BYTE_TOKEN}{JOINT}|{JOINT}{_BYTE_TOKEN}")
_USUAL_MAX_WORD_LENGTH = 100


def read_model(component: Component, *, byte_level: bool, space: str) -> tuple[Model, dict[str, int]]:
    """The model, and the id of each entry as the file spells it."""
    kind = _kind_of(component)
    if kind not in ("BPE", "Unigram", "WordPiece", "WordLevel"):
        raise unimplemented("model", kind)
    if kind == "Unigram":
        spellings = [row[0] for row in component["vocab"]]
        ids = {spelling: id for id, spelling in enumerate(spellings)}
        unknown_id = component.get("unk_id")
    else:
        ids = dict(component["vocab"])
        spellings = entries_by_id(ids)
        unknown = component.get("unk_token")
        unknown_id = ids.get(unknown) if unknown else None
    shared: SharedFields = {
        "entries": spellings,
        "byte_level": byte_level,
        "space": space,
        "continuing": component.get("continuing_subword_prefix") or "",
        "word_end": component.get("end_of_word_suffix") or "",
        "byte_fallback": bool(component.get("byte_fallback")),
        "unknown_id": unknown_id,
    }
    if byte_level:
        shared["entries"], shared["reserved"] = unspell_entries(spellings)
    return _model_of_kind(kind, component, shared), ids


def _kind_of(component: Component) -> str:
    """Older files leave the type out."""
    if "type" in component:
        return str(component["type"])
    if "merges" in component:
        return "BPE"
    if isinstance(component["vocab"], list):
        return "Unigram"
    if "max_input_chars_per_word" in component:
        return "WordPiece"
    return "WordLevel"


def _model_of_kind(kind: str, component: Component, shared: SharedFields) -> Model:
    match kind:
        case "BPE":
            return _bpe(component, shared)
        case "Unigram":
            return _unigram(component, shared)
        case "WordPiece":
            max_length = component.get("max_input_chars_per_word", _USUAL_MAX_WORD_LENGTH)
            return WordPiece(max_length=max_length, **shared)
    return WordLevel(**shared)


def _unigram(component: Component, shared: SharedFields) -> Unigram:
    scores = [float(row[1]) for row in component["vocab"]]
    unknown_score = min(scores) - UNKNOWN_PENALTY
    return Unigram(scores=scores, unknown_score=unknown_score, fuse_unknown=True, **shared)


def _bpe(component: Component, shared: SharedFields) -> Bpe:
    if component.get("dropout"):
        raise TokviewError("tokview does not implement BPE dropout, which gives other ids on every run")
    merges = joined_merges(_without_version_lines(component["merges"]))
    check_merges(merges, component["vocab"], shared["continuing"])
    if shared["byte_level"]:
        merges = unspell_merges(merges)
    has_stand_in = shared["unknown_id"] is not None or shared["byte_fallback"]
    model = Bpe(
        merges=merges,
        lookup="always" if component.get("ignore_merges") else "never",
        fuse_unknown=bool(component.get("fuse_unk")),
        # With nothing to stand in for a character that has no entry, its neighbours meet and may merge.
        drop_before_merging=not has_stand_in,
        **shared,
    )
    if model.byte_fallback:
        _check_fallback(model, merges)
    return model


def _without_version_lines(merges: list[Any]) -> list[Any]:
    """The first line of a merges.txt can come along with the rest."""
    kept = []
    for merge in merges:
        is_version_line = type(merge) is str and merge.startswith("#version")
        if not is_version_line:
            kept.append(merge)
    return kept


def _check_fallback(model: Bpe, merges: list[str]) -> None:
    """`tokenizers` falls back to bytes before it merges, and the engine after. These are where that would show."""
    if model.continuing or model.word_end:
        raise unimplemented("model", "BPE with byte_fallback and a word prefix or suffix")
    if _MERGE_OF_BYTE_TOKEN.search("\0".join(merges)):
        raise unimplemented("model", "BPE with merges of byte-fallback tokens")
