"""What a list of ids says in one family, an id at a time."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids.found import IGNORE_INDEX


class IdKind(Enum):
    """Each value is the label that people see."""

    TEXT = ""
    SPECIAL = "special"
    PADDING = "padding"
    IGNORED = "ignored label"
    NEGATIVE = "negative id"
    PAST_THE_END = "past the vocabulary of {size:,}"
    EMBEDDING_PADDING = "embedding padding"
    EMPTY_SLOT = "empty slot"

    def label(self, vocabulary_size: int) -> str:
        return self.value.format(size=vocabulary_size)


class DecodedId(NamedTuple):
    id: int
    # The start of a character that a later id has to finish.
    held: bytes
    # Empty if the vocabulary has nothing for this id.
    bytes: bytes
    emitted: str
    kind: IdKind
    label: str


class Decoded(NamedTuple):
    by_id: list[DecodedId]
    text: str
    # What the text encodes to, and the first place where that is not the ids that were given.
    reencoded: list[int]
    differs_at: int | None

    @property
    def known_ids(self) -> list[int]:
        return [entry.id for entry in self.by_id if entry.bytes]


def decode_ids(tokenizer: Tokenizer, ids: Sequence[int], content: range | None = None) -> Decoded:
    """Any id is welcome: one that is not text is labelled, never dropped. Those outside `content` are padding."""
    vocabulary = tokenizer.vocabulary
    stream = tokenizer.stream()
    entries = []
    for at, id in enumerate(ids):
        data = b""
        emitted = ""
        if 0 <= id < vocabulary.size:
            data = vocabulary.bytes_of(id)
        if data:
            emitted = stream.add_token(id)
        kind = _kind_of(tokenizer, id, pads=content is not None and at not in content)
        entries.append(DecodedId(id, stream.held, data, emitted, kind, kind.label(vocabulary.size)))

    text = "".join(entry.emitted for entry in entries) + stream.flush()
    known = [entry for entry in entries if entry.bytes]
    has_dummy_prefix = tokenizer.spec.decoding.strip != "none"
    if has_dummy_prefix:
        reencoded = tokenizer.encode(_without_dummy_prefixes(tokenizer, known))
    else:
        reencoded = tokenizer.encode(text)
    known_ids = [entry.id for entry in known]
    return Decoded(entries, text, reencoded, first_difference(known_ids, reencoded))


def _kind_of(tokenizer: Tokenizer, id: int, *, pads: bool) -> IdKind:
    vocabulary = tokenizer.vocabulary
    if id == IGNORE_INDEX:
        return IdKind.IGNORED
    if id < 0:
        return IdKind.NEGATIVE
    if vocabulary.size <= id < (tokenizer.spec.embedding_rows or 0):
        return IdKind.EMBEDDING_PADDING
    if id >= vocabulary.size:
        return IdKind.PAST_THE_END
    if not vocabulary.bytes_of(id):
        return IdKind.EMPTY_SLOT
    if pads:
        return IdKind.PADDING
    if vocabulary.is_special(id):
        return IdKind.SPECIAL
    return IdKind.TEXT


def _without_dummy_prefixes(tokenizer: Tokenizer, entries: Sequence[DecodedId]) -> str:
    """The text without the space after each special token, which the tokenizer puts back by itself."""
    parts = []
    follows_special = False
    for entry in entries:
        if follows_special:
            parts.append(entry.emitted.removeprefix(" "))
        else:
            parts.append(entry.emitted)
        follows_special = tokenizer.vocabulary.is_special(entry.id)
    return "".join(parts)
