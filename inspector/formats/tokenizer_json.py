"""Hugging Face's `tokenizer.json`, versions 1.0 and 2.0."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from inspector.engine.patterns.known import literal
from inspector.engine.spec import (
    JOINT,
    AddedToken,
    Bpe,
    Decoding,
    Model,
    Replace,
    Rewrite,
    Source,
    Spec,
    Split,
    Step,
    Unigram,
    WordLevel,
    WordPiece,
)
from inspector.errors import TokviewError
from inspector.formats import hf_steps
from inspector.formats.checks import check_merges
from inspector.formats.common import Reading, checked_id, entries_by_id, joined_merges, unspell_entries, unspell_merges
from inspector.formats.hf_steps import Component, flattened, unimplemented
from inspector.formats.sentencepiece import UNKNOWN_PENALTY

_MERGED_FALLBACK = re.compile(f"<0x[0-9A-F]{{2}}>{JOINT}|{JOINT}<0x[0-9A-F]{{2}}>")


class Steps(NamedTuple):
    """All that comes before the model, and how the model must then spell a piece."""

    normalizers: tuple[Rewrite, ...]
    splits: tuple[Step, ...]
    byte_level: bool
    space: str


def read_tokenizer_json(document: dict[str, Any], format_name: str = "tokenizer.json") -> Reading:
    if (version := document.get("version", "1.0")) not in ("1.0", "2.0"):
        raise unimplemented("tokenizer.json version", version)
    steps = read_steps(document)
    model, ids = _model(document["model"], steps.byte_level, steps.space)
    prefix_ids, suffix_ids = _frame(document.get("post_processor"))
    spec = Spec(
        model=model,
        added=_added_tokens(document.get("added_tokens") or (), ids),
        normalizers=steps.normalizers,
        splits=steps.splits,
        prefix_ids=prefix_ids,
        suffix_ids=suffix_ids,
        decoding=_decoding(document.get("decoder"), model),
        roles=document.get("role_to_token") or {},
        source=Source(format_name),
    )
    return Reading(spec)


def read_steps(document: dict[str, Any]) -> Steps:
    normalizers = [
        s for c in flattened(document.get("normalizer"), "normalizers") for s in hf_steps.normalizer_steps(c)
    ]
    splits, byte_level = _splits(document)
    steps = [*normalizers, *splits]
    marks = [step.content for step in steps if isinstance(step, Replace) and step.pattern == literal(" ")]
    space = marks[-1] if marks and len(marks[-1]) == 1 and not marks[-1].isascii() and not byte_level else ""
    added = _added_tokens(document.get("added_tokens") or (), {})
    # Such a token takes the spaces beside it but not their marks, so the two are not the same thing to it.
    tells_marks_from_spaces = any(token.stage == "normalized" and (token.lstrip or token.rstrip) for token in added)
    if space and not (tells_marks_from_spaces and Replace(literal(" "), space) in normalizers):
        steps = hf_steps.keep_spaces(steps, space)
    rewrites = cast(tuple[Rewrite, ...], tuple(steps[: len(normalizers)]))
    return Steps(rewrites, tuple(steps[len(normalizers) :]), byte_level, space)


def _splits(document: dict[str, Any]) -> tuple[list[Step], bool]:
    """The steps before the model, and whether the model then sees bytes."""
    steps = hf_steps.piece_normalizer_steps(piece) if (piece := document.get("piece_normalizer")) else []
    components = list(flattened(document.get("pre_tokenizer"), "pretokenizers"))
    if usual := hf_steps.words_then_metaspace(components):
        steps, components = steps + usual, []
    spelled = False
    for component in components:
        more = hf_steps.pre_tokenizer_steps(component)
        if spelled and (component["type"] == "ByteLevel" or not all(isinstance(step, Split) for step in more)):
            raise unimplemented("pre-tokenizer", f"{component['type']} after ByteLevel")
        steps += [replace(step, on_spelling=True) for step in more] if spelled else more
        spelled |= component["type"] == "ByteLevel"
    return steps, spelled or bool(document["model"].get("byte_level"))


def _model_kind(model: Component) -> str:
    """Older files leave the type out."""
    if "type" in model:
        return str(model["type"])
    if "merges" in model:
        return "BPE"
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"


def _model(model: Component, byte_level: bool, space: str) -> tuple[Model, dict[str, int]]:
    """The model, and the id of each spelling."""
    kind = _model_kind(model)
    if kind not in ("BPE", "Unigram", "WordPiece", "WordLevel"):
        raise unimplemented("model", kind)
    spellings = [row[0] for row in model["vocab"]] if kind == "Unigram" else entries_by_id(dict(model["vocab"]))
    ids = dict(zip(spellings, range(len(spellings)))) if kind == "Unigram" else dict(model["vocab"])
    entries, reserved = unspell_entries(spellings) if byte_level else (spellings, frozenset[int]())
    unknown = model.get("unk_token")
    shared: dict[str, Any] = {
        "entries": entries,
        "reserved": reserved,
        "byte_level": byte_level,
        "space": space,
        "continuing": model.get("continuing_subword_prefix") or "",
        "word_end": model.get("end_of_word_suffix") or "",
        "byte_fallback": bool(model.get("byte_fallback")),
        "unknown_id": model.get("unk_id") if kind == "Unigram" else ids.get(unknown) if unknown else None,
    }
    if kind == "Unigram":
        scores = [float(row[1]) for row in model["vocab"]]
        return Unigram(scores=scores, unknown_score=min(scores) - UNKNOWN_PENALTY, fuse_unknown=True, **shared), ids
    if kind == "WordPiece":
        return WordPiece(max_length=model.get("max_input_chars_per_word", 100), **shared), ids
    return (WordLevel(**shared) if kind == "WordLevel" else _bpe(model, shared)), ids


def _bpe(model: Component, shared: dict[str, Any]) -> Bpe:
    if model.get("dropout"):
        raise TokviewError("tokview does not implement BPE dropout, which gives other ids on every run")
    lines = [merge for merge in model["merges"] if not (type(merge) is str and merge.startswith("#version"))]
    merges = joined_merges(lines)
    check_merges(merges, model["vocab"], shared["continuing"])
    if shared["byte_level"]:
        merges = unspell_merges(merges)
    if shared["byte_fallback"] and (shared["continuing"] or shared["word_end"]):
        raise unimplemented("model", "BPE with byte_fallback and a word prefix or suffix")
    if shared["byte_fallback"] and _MERGED_FALLBACK.search("\0".join(merges)):
        raise unimplemented("model", "BPE with merges of byte-fallback tokens")
    drops = shared["unknown_id"] is None and not shared["byte_fallback"]
    return Bpe(
        merges=merges,
        lookup="always" if model.get("ignore_merges") else "never",
        fuse_unknown=bool(model.get("fuse_unk")),
        drop_before_merging=drops,
        **shared,
    )


def _added_tokens(listed: Iterable[Component], ids: dict[str, int]) -> tuple[AddedToken, ...]:
    """`tokenizers` ignores the stored ids: a token has its id in the vocabulary, or else the next free one."""
    tokens: dict[str, AddedToken] = {}
    next_id = len(ids)
    for token in (token for token in listed if token["content"]):
        content = token["content"]
        checked_id(token.get("id", 0))
        id = tokens[content].id if content in tokens else ids.get(content, next_id)
        next_id += content not in tokens and content not in ids
        special = bool(token.get("special"))
        flags = (bool(token.get(flag)) for flag in ("lstrip", "rstrip", "single_word"))
        is_normalized = token.get("normalized", not special)
        tokens[content] = AddedToken(id, content, special, "normalized" if is_normalized else "raw", *flags)
    return tuple(tokens.values())


def _frame(post_processor: Component | None) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The ids that go before and after a single text."""
    before: list[int] = []
    after: list[int] = []
    for processor in flattened(post_processor, "processors"):
        match kind := processor.get("type"):
            case "BertProcessing" | "RobertaProcessing":
                before, after = [processor["cls"][1], *before], [*after, processor["sep"][1]]
            case "TemplateProcessing":
                parts = [_template_ids(part, processor) for part in processor["single"]]
                if parts.count(None) != 1:
                    raise unimplemented("post-processor", "a template that does not hold the text once")
                at = parts.index(None)
                before = [id for ids in parts[:at] for id in ids or ()] + before
                after += [id for ids in parts[at + 1 :] for id in ids or ()]
            case "ByteLevel":
                pass
            case _:
                raise unimplemented("post-processor", kind)
    return tuple(before), tuple(after)


def _template_ids(part: Component, processor: Component) -> list[int] | None:
    if "SpecialToken" in part:
        return list(processor["special_tokens"][part["SpecialToken"]["id"]]["ids"])
    return None if "Sequence" in part or "seq" in part else list(part["ids"])


def _decoding(decoder: Component | None, model: Model) -> Decoding:
    """The entries' own marks say most of what the decoders would do; this keeps the rest."""
    if not decoder:
        return Decoding(spaces_between=not (model.byte_level or model.space or model.word_end))
    decoding = Decoding()
    for step in flattened(decoder, "decoders"):
        match kind := step.get("type"):
            case "WordPiece":
                decoding = replace(decoding, spaces_between=True, tidy_punctuation=step.get("cleanup", True))
            case "Metaspace":
                scheme = step.get("prepend_scheme", step.get("prepend", "always"))
                has_prefix = scheme != "never" and step.get("add_prefix_space") is not False
                decoding = replace(decoding, strip="all" if has_prefix else "none")
            case "Strip" if step["content"] == " " and step["start"] <= 1 and not step["stop"]:
                decoding = replace(decoding, strip="one" if step["start"] else "none")
            case "Replace" if step["content"] == " " and step["pattern"].get("String") in (model.space, model.word_end):
                pass
            case "ByteLevel" | "ByteFallback" | "Fuse" | "BPEDecoder":
                pass
            case _:
                raise unimplemented("decoder", kind)
    return decoding
