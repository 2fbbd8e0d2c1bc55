"""The decoder of a `tokenizer.json`. The entries' own marks say most of what it would do, and this keeps the rest."""

from msgspec.structs import replace

from inspector.engine.spec import Decoding, Model
from inspector.formats.hf_steps import Component, flattened, unimplemented


def read_decoding(decoder: Component | None, model: Model) -> Decoding:
    if not decoder:
        entries_hold_spaces = model.byte_level or model.space or model.word_end
        return Decoding(spaces_between=not entries_hold_spaces)
    decoding = Decoding()
    for component in flattened(decoder, "decoders"):
        decoding = _with_component(decoding, component, model)
    return decoding


def _with_component(decoding: Decoding, component: Component, model: Model) -> Decoding:
    kind = component.get("type")
    match kind:
        case "WordPiece":
            return replace(decoding, spaces_between=True, tidy_punctuation=component.get("cleanup", True))
        case "Metaspace":
            return replace(decoding, strip="all" if _undoes_a_prefix(component) else "none")
        case "Strip" if _strips_at_most_the_first_space(component):
            return replace(decoding, strip="one" if component["start"] else "none")
        case "Replace" if _turns_a_mark_into_a_space(component, model):
            return decoding
        case "ByteLevel" | "ByteFallback" | "Fuse" | "BPEDecoder":
            return decoding
    raise unimplemented("decoder", kind)


def _undoes_a_prefix(metaspace: Component) -> bool:
    if metaspace.get("add_prefix_space") is False:
        return False
    # Version 2.0 calls it "prepend".
    scheme = metaspace.get("prepend_scheme", metaspace.get("prepend", "always"))
    return bool(scheme != "never")


def _strips_at_most_the_first_space(strip: Component) -> bool:
    return strip["content"] == " " and strip["start"] <= 1 and not strip["stop"]


def _turns_a_mark_into_a_space(replacement: Component, model: Model) -> bool:
    if replacement["content"] != " ":
        return False
    return replacement["pattern"].get("String") in (model.space, model.word_end)
