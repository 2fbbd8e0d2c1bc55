"""Hugging Face's `tokenizer.json`, versions 1.0 and 2.0. The `hf_` modules read its components, one by one."""

from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from inspector.engine.patterns.known import literal
from inspector.engine.spec import Prepend, Replace, Rewrite, Source, Spec, Split, Step
from inspector.formats import hf_steps
from inspector.formats.common import Reading
from inspector.formats.hf_decoders import read_decoding
from inspector.formats.hf_models import read_model
from inspector.formats.hf_scores import with_scores_as_parsed
from inspector.formats.hf_steps import Component, flattened, unimplemented
from inspector.formats.hf_tokens import read_added_tokens, read_frame

Document = dict[str, Any]

_VERSIONS = ("1.0", "2.0")


class Steps(NamedTuple):
    """All that comes before the model, and how the model must then spell a piece."""

    normalizers: tuple[Rewrite, ...]
    splits: tuple[Step, ...]
    byte_level: bool
    space: str


def read_tokenizer_file(document: Document) -> Reading:
    return Reading(with_scores_as_parsed(read_tokenizer_json(document).spec))


def read_tokenizer_json(document: Document, format_name: str = "tokenizer.json") -> Reading:
    """Of a file, or of a document that stands for what transformers builds in memory."""
    version = document.get("version", "1.0")
    if version not in _VERSIONS:
        raise unimplemented("tokenizer.json version", version)
    steps = read_steps(document)
    model, entry_ids = read_model(document["model"], byte_level=steps.byte_level, space=steps.space)
    frame = read_frame(document.get("post_processor"))
    spec = Spec(
        model=model,
        added=read_added_tokens(document.get("added_tokens") or (), entry_ids),
        normalizers=steps.normalizers,
        splits=steps.splits,
        prefix_ids=frame.prefix_ids,
        suffix_ids=frame.suffix_ids,
        decoding=read_decoding(document.get("decoder"), model),
        roles=document.get("role_to_token") or {},
        source=Source(format_name),
    )
    return Reading(spec)


def read_steps(document: Document) -> Steps:
    normalizers = _normalizers(document)
    pre_tokenizers = list(flattened(document.get("pre_tokenizer"), "pretokenizers"))
    splits = [*_piece_normalizers(document), *_splits(pre_tokenizers)]
    if document["model"].get("byte_level") or any(map(_is_byte_level, pre_tokenizers)):
        return Steps(tuple(normalizers), tuple(splits), byte_level=True, space="")

    # Many files write a mark such as ▁ for each space. The engine would rather keep the spaces, and spell them last.
    mark = _space_mark([*normalizers, *splits])
    if mark and not _tells_marks_from_spaces(document, normalizers, mark):
        normalizers, splits = _both_keeping_spaces(normalizers, splits, mark)
    return Steps(tuple(normalizers), tuple(splits), byte_level=False, space=mark)


def _both_keeping_spaces(normalizers: list[Rewrite], splits: list[Step], mark: str) -> tuple[list[Rewrite], list[Step]]:
    """The mark may be written in either list. Each step keeps its place and its kind, so they can be parted again."""
    steps = _keeping_spaces([*normalizers, *splits], mark)
    count = len(normalizers)
    return cast(list[Rewrite], steps[:count]), steps[count:]


def _normalizers(document: Document) -> list[Rewrite]:
    steps = []
    for component in flattened(document.get("normalizer"), "normalizers"):
        steps += hf_steps.normalizer_steps(component)
    return steps


def _piece_normalizers(document: Document) -> list[Step]:
    if component := document.get("piece_normalizer"):
        return hf_steps.piece_normalizer_steps(component)
    return []


def _splits(pre_tokenizers: list[Component]) -> list[Step]:
    if usual_pair := hf_steps.words_then_metaspace(pre_tokenizers):
        return usual_pair
    steps = []
    is_after_byte_level = False
    for component in pre_tokenizers:
        if is_after_byte_level:
            steps += _splits_on_spelling(component)
        else:
            steps += hf_steps.pre_tokenizer_steps(component)
            is_after_byte_level = _is_byte_level(component)
    return steps


def _is_byte_level(pre_tokenizer: Component) -> bool:
    return bool(pre_tokenizer["type"] == "ByteLevel")


def _splits_on_spelling(component: Component) -> list[Step]:
    """After ByteLevel, a pre-tokenizer sees `Ġworld`. The engine can split that, but not rewrite it."""
    steps = hf_steps.pre_tokenizer_steps(component)
    only_splits = all(isinstance(step, Split) for step in steps)
    if _is_byte_level(component) or not only_splits:
        raise unimplemented("pre-tokenizer", f"{component['type']} after ByteLevel")
    return [replace(step, on_spelling=True) for step in steps]


def _space_mark(steps: list[Step]) -> str:
    """The character that the steps turn spaces into, such as ▁, if there is one."""
    mark = ""
    for step in steps:
        if isinstance(step, Replace) and step.pattern == literal(" "):
            mark = step.content
    if len(mark) == 1 and not mark.isascii():
        return mark
    return ""


def _tells_marks_from_spaces(document: Document, normalizers: list[Rewrite], mark: str) -> bool:
    """An added token that is sought in normalised text can take the spaces beside it, but not their marks."""
    if Replace(literal(" "), mark) not in normalizers:
        return False
    for token in read_added_tokens(document.get("added_tokens") or (), entry_ids={}):
        if token.stage == "normalized" and (token.lstrip or token.rstrip):
            return True
    return False


def _keeping_spaces(steps: list[Step], mark: str) -> list[Step]:
    """The same steps with spaces and their mark swapped, where that is plainly the same thing; see UNMARK_SPACES.

    The file makes "a b▁c" into "a▁b▁c", and splits it before each ▁. The swapped steps make it "a b c", and split it
    before each space. The pieces are the same once the model has spelled their spaces as ▁.
    """
    at = steps.index(Replace(literal(" "), mark))
    swapped: list[Step] = [Replace(literal(mark), " ")]
    for step in steps[at + 1 :]:
        counterpart = _swapped(step, mark)
        if counterpart is None:
            return steps
        swapped.append(counterpart)
    return steps[:at] + swapped


def _swapped(step: Step, mark: str) -> Step | None:
    """None for a step that might treat the two in some other way."""
    if isinstance(step, Prepend) and step.text == mark:
        return replace(step, text=" ")
    if isinstance(step, Split) and step.pattern == literal(mark):
        return replace(step, pattern=literal(" "))
    if isinstance(step, Split) and step.pattern == literal(" "):
        return replace(step, pattern=literal(mark))
    return None
