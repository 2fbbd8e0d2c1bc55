"""What is drawn for a token, wherever it stands: its text and any caption, its ink, and a mark if it is unusual."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from rich.cells import cell_len

from inspector.display.escape import Part, label_parts
from inspector.display.palette import TOKEN_COLOURS, Ink
from inspector.engine.records import DROPPED
from inspector.engine.tokenizer import Tokenizer

_BYTES_IN_A_TABLE_ROW = 40


class Mark(StrEnum):
    """Signs that say without colour what the colours say."""

    SPECIAL = "◆"
    NORMALISED = "≈"
    UNKNOWN = "?"
    DROPPED = "∅"
    FLAG = "⚑"
    LIMIT = "✂"
    BAR = "│"


class Face(NamedTuple):
    """What is drawn for a token, or for one line of a token that has line ends in it."""

    parts: tuple[Part, ...]
    # In columns, with the gap.
    width: int
    ink: int
    rewritten: bool = False
    ends_row: bool = False
    # Drawn after the parts, outside the token's colour.
    gap: str = ""
    # Drawn on the line below. It is never wider than the face.
    caption: str = ""


def face_of(parts: Iterable[Part], ink: int, *, rewritten: bool = False, ends_row: bool = False, gap: str = "") -> Face:
    parts = tuple(parts)
    width = sum(cell_len(part.text) for part in parts) + len(gap)
    return Face(parts, width, ink, rewritten, ends_row, gap)


def plain_face(text: str, ink: int, *, faint: bool = False, ends_row: bool = False) -> Face:
    return face_of([Part(text, faint)], ink, ends_row=ends_row)


_LINE_BREAK = plain_face("↵", Ink.DROPPED, faint=True, ends_row=True)


class PlacedFace(NamedTuple):
    # The offset at which the face begins, within the text that the token covers.
    at: int
    face: Face


class MarkedToken(NamedTuple):
    """A token, or a stretch of dropped text, that is ready to be drawn in any view."""

    # What the token stands for, and the text that it covers. They differ where a normaliser changed the text.
    data: bytes
    source: bytes
    ink: int
    mark: Mark | None = None

    def as_text(self, gap: str, *, escaped: bool) -> Iterator[PlacedFace]:
        """Rows follow the lines of the text, even where a normaliser has taken the line ends away."""
        if self.data == self.source:
            return self._line_by_line(gap, escaped=escaped)
        return self._after_its_line_breaks(gap, escaped=escaped)

    def over_caption(self, caption: str, bar: str, *, escaped: bool) -> Face:
        """In one piece, whatever line ends it has, and with room after it for the caption and a space."""
        is_dropped_blank = self.ink == Ink.DROPPED and not self.mark
        face = self._whole(label_parts(self.data, escaped), ends_row=b"\n" in self.source, gap="")
        if is_dropped_blank:
            return face
        width = max(face.width, len(caption)) + 1
        return face._replace(width=width, gap=bar.ljust(width - face.width), caption=caption)

    def as_table_row(self, *, escaped: bool) -> Face:
        in_hex = self.data[:_BYTES_IN_A_TABLE_ROW].hex(" ")
        return self._whole(label_parts(self.data, escaped), ends_row=True, gap=f"  {in_hex}")

    def _with_mark(self, parts: Iterable[Part]) -> Iterable[Part]:
        if self.mark is None:
            return parts
        return [Part(self.mark.value, faint=True), *parts]

    def _whole(self, parts: Iterable[Part], *, ends_row: bool, gap: str) -> Face:
        rewritten = self.mark is Mark.NORMALISED
        return face_of(self._with_mark(parts), self.ink, rewritten=rewritten, ends_row=ends_row, gap=gap)

    def _line_by_line(self, gap: str, *, escaped: bool) -> Iterator[PlacedFace]:
        """The mark goes before the first line, and the gap after the last."""
        for at, line in _lines(self.data):
            parts: Iterable[Part] = label_parts(line, escaped)
            if at == 0:
                parts = self._with_mark(parts)
            is_last = at + len(line) == len(self.data)
            own_gap = gap if is_last else ""
            face = face_of(parts, self.ink, ends_row=line.endswith(b"\n"), gap=own_gap)
            yield PlacedFace(at, face)

    def _after_its_line_breaks(self, gap: str, *, escaped: bool) -> Iterator[PlacedFace]:
        r"""A token `·cat` that covers "\n\ncat" is drawn as two line breaks, and then itself."""
        start = 0
        for at, line in _lines(_blanks_before_text(self.source)):
            if line.endswith(b"\n"):
                yield PlacedFace(at, _LINE_BREAK)
                start = at + len(line)
        parts = label_parts(self.data, escaped)
        yield PlacedFace(start, self._whole(parts, ends_row=self.source.endswith(b"\n"), gap=gap))


def marked_token(tokenizer: Tokenizer, id: int, source: bytes) -> MarkedToken:
    if id == DROPPED:
        # Many tokenizers drop blanks by design, which is not worth a mark.
        mark = Mark.DROPPED if source.strip() else None
        return MarkedToken(source, source, Ink.DROPPED, mark)
    data = tokenizer.vocabulary.bytes_of(id)
    if id == tokenizer.spec.model.unknown_id and data != source:
        return MarkedToken(data, source, Ink.UNKNOWN, Mark.UNKNOWN)
    # Gemma's line ends and runs of spaces are added tokens, which is not worth a mark either.
    if id in tokenizer.vocabulary.added and data.strip():
        return MarkedToken(data, source, Ink.SPECIAL, Mark.SPECIAL)
    # The colour comes from the id, so that it stays put while the text around it is edited.
    ink = id % TOKEN_COLOURS
    if data != source:
        return MarkedToken(data, source, ink, Mark.NORMALISED)
    return MarkedToken(data, source, ink)


def _lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each line with its offset and its LF. `splitlines` would also break at a CR."""
    start = 0
    while start < len(data):
        line_feed = data.find(b"\n", start)
        end = len(data) if line_feed < 0 else line_feed + 1
        yield start, data[start:end]
        start = end


def _blanks_before_text(source: bytes) -> bytes:
    text = source.lstrip()
    if not text:
        return b""
    return source[: -len(text)]
