"""Tokens as a log writes them, against a tokenizer's own."""

import re
from collections.abc import Sequence
from functools import cache

from inspector.engine.alphabet import unspell
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.pasted_ids.found import LoggedPiece

_CHARACTERS_QUOTED = 40
_REPLACEMENT_CHARACTER = "\ufffd"
_NOT_PRINTABLE_ASCII = re.compile(r"[^!-~]")


def ids_of_pieces(tokenizer: Tokenizer, pieces: Sequence[LoggedPiece]) -> list[int]:
    """A list has the vocabulary's spellings, such as `Ġthere`, or plain text, such as ` there`."""
    if not pieces:
        return []
    lookup = _Lookup(tokenizer)
    spelled = [lookup.by_spelling(piece.written) for piece in pieces]
    as_text = [lookup.by_text(piece.written) for piece in pieces]
    # `é` is both: a letter, and the spelling of a byte. Spellings that make no text are the less likely.
    readings = [as_text, spelled]
    if None not in spelled and _REPLACEMENT_CHARACTER not in tokenizer.decode(id for id in spelled if id is not None):
        readings.reverse()
    ids = []
    for piece, first, second in zip(pieces, *readings):
        known = [id for id in (piece.id, first, second) if id is not None]
        if not known:
            raise TokviewError(f"{piece.written[:_CHARACTERS_QUOTED]!r} is not a token of {tokenizer.name}")
        ids.append(known[0])
    return ids


class _Lookup:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._model = tokenizer.spec.model
        self._vocabulary = tokenizer.vocabulary
        self._added = {token.content: token.id for token in tokenizer.spec.added}
        self._byte_ids = {bytes([byte]): id for id, byte in self._vocabulary.fallback_bytes.items()}
        self._byte_spellings = {self._vocabulary.spelling(id): id for id in self._byte_ids.values()}
        self.by_spelling = cache(self._by_spelling)
        self.by_text = cache(self._by_text)

    def _by_spelling(self, written: str | bytes) -> int | None:
        if isinstance(written, bytes):
            return None
        for named in (self._added, self._byte_spellings):
            if written in named:
                return named[written]
        if not self._model.byte_level:
            return self._vocabulary.entry_ids.get(written)
        data = unspell(written)
        if data is None:
            return None
        return self._vocabulary.entry_ids.get(data.decode("latin-1"))

    def _by_text(self, written: str | bytes) -> int | None:
        data = written if isinstance(written, bytes) else written.encode(errors="surrogatepass")
        text = data.decode(errors="surrogateescape")
        if text in self._added:
            return self._added[text]
        if self._model.byte_level:
            return self._vocabulary.entry_ids.get(data.decode("latin-1"))
        entry = text.replace(" ", self._model.space or " ")
        return self._vocabulary.entry_ids.get(entry, self._byte_ids.get(data))


def disagreements(tokenizer: Tokenizer, ids: Sequence[int], pieces: Sequence[LoggedPiece]) -> list[int]:
    """The indexes at which the log's piece is not what the id stands for."""

    @cache
    def agrees(id: int, written: str | bytes) -> bool:
        return _agrees(tokenizer, id, written)

    return [at for at, (id, piece) in enumerate(zip(ids, pieces)) if not agrees(id, piece.written)]


def _agrees(tokenizer: Tokenizer, id: int, written: str | bytes) -> bool:
    """Engines hide special tokens, drop spaces and mangle parts of characters, so none of that counts."""
    vocabulary = tokenizer.vocabulary
    if not written:
        return True
    if not 0 <= id < vocabulary.size:
        return False
    data = vocabulary.bytes_of(id)
    if isinstance(written, bytes):
        return written.strip() == data.strip()
    text = data.decode(errors="replace")
    if _REPLACEMENT_CHARACTER in text:
        return not written.strip().isalnum() or not written.isascii() or written.strip() in text
    escaped = text.encode("unicode_escape").decode()
    forms = (text, vocabulary.spelling(id), escaped, _NOT_PRINTABLE_ASCII.sub("", text))
    return written.strip() in [form.strip() for form in forms]
