"""The added tokens of a `tokenizer.json`, and the ones that its post-processor puts around a text."""

from collections.abc import Iterable

from inspector.engine.spec import AddedToken
from inspector.formats.common import Frame
from inspector.formats.entries import checked_id
from inspector.formats.hf_steps import Component, flattened, unimplemented


def read_added_tokens(listed: Iterable[Component], entry_ids: dict[str, int]) -> tuple[AddedToken, ...]:
    """`tokenizers` ignores the stored ids: a token has its id in the vocabulary, or else the next free one.

    A token that is listed twice keeps its first id, and takes its last flags.
    """
    tokens: dict[str, AddedToken] = {}
    next_free_id = len(entry_ids)
    for described in listed:
        content = described["content"]
        if not content:
            continue
        checked_id(described.get("id", 0))
        if content in tokens:
            id = tokens[content].id
        elif content in entry_ids:
            id = entry_ids[content]
        else:
            id = next_free_id
            next_free_id += 1
        tokens[content] = added_token(id, described)
    return tuple(tokens.values())


def added_token(id: int, described: Component) -> AddedToken:
    special = bool(described.get("special"))
    is_normalized = described.get("normalized", not special)
    return AddedToken(
        id,
        described["content"],
        special=special,
        stage="normalized" if is_normalized else "raw",
        lstrip=bool(described.get("lstrip")),
        rstrip=bool(described.get("rstrip")),
        single_word=bool(described.get("single_word")),
    )


def read_frame(post_processor: Component | None) -> Frame:
    """Each processor of a sequence wraps what the ones before it made."""
    prefix_ids: tuple[int, ...] = ()
    suffix_ids: tuple[int, ...] = ()
    for processor in flattened(post_processor, "processors"):
        outer = _frame_of(processor)
        prefix_ids = outer.prefix_ids + prefix_ids
        suffix_ids = suffix_ids + outer.suffix_ids
    return Frame(prefix_ids, suffix_ids)


def _frame_of(processor: Component) -> Frame:
    kind = processor.get("type")
    match kind:
        case "BertProcessing" | "RobertaProcessing":
            # Each is a token's text and then its id.
            cls_id = processor["cls"][1]
            sep_id = processor["sep"][1]
            return Frame((cls_id,), (sep_id,))
        case "TemplateProcessing":
            return _frame_of_template(processor)
        case "ByteLevel":
            return Frame()
    raise unimplemented("post-processor", kind)


def _frame_of_template(processor: Component) -> Frame:
    """A template, such as `<s> $A </s>`, has special tokens around the place of the text."""
    prefix_ids: list[int] = []
    suffix_ids: list[int] = []
    side = prefix_ids
    places_of_text = 0
    for part in processor["single"]:
        if "SpecialToken" in part:
            name = part["SpecialToken"]["id"]
            side.extend(processor["special_tokens"][name]["ids"])
        # "seq" and "ids" are how version 2.0 writes the two kinds of part.
        elif "Sequence" in part or "seq" in part:
            places_of_text += 1
            side = suffix_ids
        else:
            side.extend(part["ids"])
    if places_of_text != 1:
        raise unimplemented("post-processor", "a template that does not hold the text once")
    return Frame(tuple(prefix_ids), tuple(suffix_ids))
