"""A file that is edited: it is written back in the form in which it was read."""

import codecs
import errno
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.text.buffer import MAX_BYTES, MAX_CHARACTER_BYTES, check_size, is_inside_character
from inspector.text.reading import as_utf8, byte_chunks, decoded, utf8_chunks

_OWNER_ALONE = 0o600
_ANYONE = 0o666


class NotEncodable(TokviewError):
    """A text has a character that a file's encoding lacks."""


class Encoding(NamedTuple):
    codec: str = "utf-8"
    byte_order_mark: bytes = b""

    def content_of(self, data: bytes) -> bytes:
        """Of a file, for a text in UTF-8."""
        if self.codec == "utf-8":
            return b"".join([self.byte_order_mark, data]) if self.byte_order_mark else data
        chunks = list(self._converted(data))
        # Reading back also finds the look-alikes that a codec puts in silence: Shift JIS writes ¥ as a backslash.
        read_back = as_utf8(codecs.iterdecode(chunks, self.codec, "replace"))
        if read_back != data:
            raise self._lacks(data, _first_difference(data, read_back))
        return b"".join([self.byte_order_mark, *chunks])

    def gives(self, content: bytes, data: bytes) -> bool:
        """Whether a text in UTF-8 would be written as exactly this content."""
        return b"".join([self.byte_order_mark, *self._converted(data)]) == content

    def _converted(self, data: bytes) -> Iterator[bytes]:
        """In chunks, since the app does this in a thread, which gives way to the keys only between two calls."""
        return codecs.iterencode(utf8_chunks(data), self.codec, "replace")

    def _lacks(self, data: bytes, offset: int) -> NotEncodable:
        offset = min(offset, len(data) - 1)
        while is_inside_character(data, offset):
            offset -= 1
        character = data[offset : offset + MAX_CHARACTER_BYTES].decode(errors="ignore")[0]
        line = data.count(b"\n", 0, offset) + 1
        return NotEncodable(f"{self.codec} cannot hold {character} (U+{ord(character):04X}), on line {line:,}")


def _first_difference(first: bytes, second: bytes) -> int:
    """
    >>> _first_difference(b"table", b"tame"), _first_difference(b"table", b"tab")
    (2, 3)
    """
    offset = 0
    for ours, theirs in zip(byte_chunks(first), byte_chunks(second)):
        if ours != theirs:
            return offset + len(os.path.commonprefix([ours, theirs]))  # noqa: RUF071 - these are texts, not paths
        offset += len(ours)
    return offset


_UTF_8 = [Encoding("utf-8", codecs.BOM_UTF8)]
_UTF_16 = [Encoding("utf-16-le", codecs.BOM_UTF16_LE), Encoding("utf-16-be", codecs.BOM_UTF16_BE)]
_UTF_32 = [Encoding("utf-32-le", codecs.BOM_UTF32_LE), Encoding("utf-32-be", codecs.BOM_UTF32_BE)]
# The marks that each way of reading takes off the text. Any other leaves a mark in it, as U+FEFF.
_MARKS_TAKEN_OFF = {None: _UTF_8 + _UTF_16, "utf-8-sig": _UTF_8, "utf-16": _UTF_16, "utf-32": _UTF_32}


def _encoding_of(content: bytes, name: str | None) -> Encoding:
    codec = codecs.lookup(name).name if name else None
    for encoding in _MARKS_TAKEN_OFF.get(codec, []):
        if content.startswith(encoding.byte_order_mark):
            return encoding
    if codec is None or codec == "utf-8-sig":
        return Encoding()
    return Encoding(codec)


class TextFile(NamedTuple):
    path: Path
    encoding: Encoding
    # Of what was last read or written, to tell whether another program has changed the file since.
    size: int
    checksum: int
    # Not if the encoding has two spellings of a character, and the file uses the one that Python does not write.
    is_written_back_exactly: bool = True

    def has_changed_on_disk(self) -> bool:
        try:
            return self.path.stat().st_size != self.size or zlib.crc32(self.path.read_bytes()) != self.checksum
        except OSError:
            return True


class OpenedFile(NamedTuple):
    # The text, in UTF-8.
    data: bytes
    file: TextFile


def open_text_file(path: Path, encoding_name: str | None = None) -> OpenedFile:
    # No encoding takes more room than this for a text that would fit.
    if path.stat().st_size > MAX_BYTES * MAX_CHARACTER_BYTES:
        check_size(path.stat().st_size)
    content = path.read_bytes()
    # In chunks, since the app reads a long file in a thread, which gives way to the keys only between two calls.
    data = as_utf8(decoded(byte_chunks(content), path, encoding_name))
    check_size(len(data))
    encoding = _encoding_of(content, encoding_name)
    is_exact = not encoding_name or encoding.gives(content, data)
    return OpenedFile(data, TextFile(path.absolute(), encoding, len(content), zlib.crc32(content), is_exact))


def save_text_file(path: Path, data: bytes, encoding: Encoding) -> TextFile:
    content = encoding.content_of(data)
    # A link stays a link: it is the file at its end that is replaced.
    _replace(Path(os.path.realpath(path)), content)
    return TextFile(path.absolute(), encoding, len(content), zlib.crc32(content))


def _replace(path: Path, content: bytes) -> None:
    """Whatever interrupts this, the file is whole: the old one, or the new one."""
    exists = os.path.lexists(path)
    if exists:
        _check_writable(path)
    # Nobody else may read the draft until it has the old file's permissions.
    mode = _OWNER_ALONE if exists else _ANYONE
    draft = path.with_name(f".tokview-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _copy_permissions(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _check_writable(path: Path) -> None:
    """Renaming a draft over it would succeed on a read-only file too, and on a device."""
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    if not mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")


def _copy_permissions(source: Path, target: Path) -> None:
    import shutil

    if hasattr(os, "chown"):
        status = source.stat()
        # Anyone may hand a file to a group of their own, but only root to another user.
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    shutil.copystat(source, target)
    # That copied the old file's times too.
    target.touch()
