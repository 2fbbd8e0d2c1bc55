"""Finds out that the other side drops some bytes, as an engine does when its vocabulary has lost their slots."""

from msgspec.structs import replace

from inspector.analysis.parity.reasons import Cause, Reason
from inspector.engine.spec import Model, Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.vocabulary import Vocabulary

_BYTES_LISTED = 12


def dropped_bytes(tokenizer: Tokenizer, text: str, theirs: list[int], specials: Specials) -> Reason | None:
    ours = tokenizer.encode(text, specials=specials)
    lost = _lost_bytes(tokenizer.vocabulary, ours, theirs)
    if not lost:
        return None
    reason = Reason(Cause.DROPPED_BYTES, f"the other side drops the bytes {lost[:_BYTES_LISTED].hex(' ')}")

    # That their ids spell the shorter text is only a hint. Dropping those bytes must also give the very same ids.
    filtered_text = _without(lost, text.encode()).decode(errors="ignore")
    if tokenizer.encode(filtered_text, specials=specials) == theirs:
        return reason
    for model in _models_that_drop(lost, tokenizer):
        if tokenizer.variant(model=model).encode(text, specials=specials) == theirs:
            return reason
    return None


def dropped_outside_ascii(tokenizer: Tokenizer, text: str, theirs: list[int], specials: Specials) -> Reason | None:
    """These go before the normaliser, which could have made ASCII of them, so the ids need not show a lost byte."""
    in_ascii = text.encode("ascii", errors="ignore").decode()
    if in_ascii != text and tokenizer.encode(in_ascii, specials=specials) == theirs:
        return Reason(Cause.DROPPED_BYTES, "the other side drops the characters outside ASCII")
    return None


def _lost_bytes(vocabulary: Vocabulary, ours: list[int], theirs: list[int]) -> bytes:
    """The bytes that their ids never spell, if these are all that sets their text apart from ours."""
    if not all(0 <= id < vocabulary.size for id in theirs):
        return b""
    our_text = b"".join(map(vocabulary.bytes_of, ours))
    their_text = b"".join(map(vocabulary.bytes_of, theirs))
    lost = bytes(sorted(set(our_text) - set(their_text)))
    if _without(lost, our_text) != their_text:
        return b""
    return lost


def _without(lost: bytes, data: bytes) -> bytes:
    return data.translate(None, delete=lost)


def _models_that_drop(lost: bytes, tokenizer: Tokenizer) -> list[Model]:
    model = tokenizer.spec.model
    if not (model.byte_level and tokenizer.vocabulary.has_merges):
        # With nothing to stand in for it, text that has no entry is dropped.
        return [replace(model, byte_fallback=False, unknown_id=None)]
    # A byte-level entry has a character for each byte.
    lost_characters = set(lost.decode("latin-1"))
    out_of_reach = set(model.reserved)
    for entry, id in tokenizer.vocabulary.entry_ids.items():
        if not lost_characters.isdisjoint(entry):
            out_of_reach.add(id)
    model = replace(model, reserved=frozenset(out_of_reach))
    return [replace(model, drop_before_merging=True), replace(model, drop_before_merging=False)]
