"""A file is written back in the form in which it was read, whole or not at all."""

import codecs
import os

import pytest

from inspector.text.text_file import Encoding, NotEncodable, open_text_file, save_text_file

TEXT = "café\r\nmixed\n\rends\x0c\x00 "


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("mark", "codec", "named"),
    [
        (b"", "utf-8", None),
        (codecs.BOM_UTF8, "utf-8", None),
        (codecs.BOM_UTF8, "utf-8", "utf-8-sig"),
        (b"", "utf-8", "utf-8-sig"),
        (codecs.BOM_UTF16_LE, "utf-16-le", None),
        (codecs.BOM_UTF16_BE, "utf-16-be", None),
        (codecs.BOM_UTF16_BE, "utf-16-be", "UTF16"),
        (b"", "utf-16-le", "utf-16-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be", "utf-32"),
        (b"", "cp1252", "cp1252"),
    ],
)
def test_the_encoding_the_mark_and_the_line_ends_are_kept(path, mark, codec, named):
    path.write_bytes(mark + TEXT.encode(codec))
    data, file = open_text_file(path, named)
    assert data == TEXT.encode() and file.is_written_back_exactly
    save_text_file(path, data + b"!", file.encoding)
    assert path.read_bytes() == mark + (TEXT + "!").encode(codec)


@pytest.mark.parametrize(("codec", "character"), [("cp1252", "猫"), ("shift_jis", "¥")])
def test_a_character_that_the_encoding_lacks_is_refused(path, codec, character):
    with pytest.raises(NotEncodable, match=f"{character}.*line 2"):
        save_text_file(path, f"a\n{character}".encode(), Encoding(codec))
    assert path.read_bytes() == b"old"


def test_a_change_on_disk_is_seen_even_with_the_same_size_and_time(path):
    _, file = open_text_file(path)
    before = path.stat()
    assert not file.has_changed_on_disk()
    path.write_bytes(b"new")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.has_changed_on_disk()


def test_a_failed_write_leaves_the_old_file_and_no_draft(path, monkeypatch):
    def disk_is_full(_descriptor):
        raise OSError("full")

    monkeypatch.setattr(os, "fsync", disk_is_full)
    with pytest.raises(OSError, match="full"):
        save_text_file(path, b"new", Encoding())
    assert path.read_bytes() == b"old" and not list(path.parent.glob(".tokview*"))


@pytest.mark.posix
def test_a_link_and_the_permissions_are_kept(path):
    path.chmod(0o751)
    link = path.with_name("link")
    link.symlink_to(path.name)
    save_text_file(link, b"new", Encoding())
    assert link.is_symlink() and path.read_bytes() == b"new" and path.stat().st_mode & 0o777 == 0o751


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        save_text_file(path, b"new", Encoding())
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("codec", ["utf-16-le", "shift_jis", "iso2022_jp"])
def test_a_text_of_several_chunks_is_written_as_if_in_one(path, codec):
    text = "猫が寝る cat\n" * 150_000
    save_text_file(path, text.encode(), Encoding(codec))
    assert path.read_bytes() == text.encode(codec)
    assert open_text_file(path, codec).file.is_written_back_exactly


def test_a_character_that_the_encoding_lacks_is_found_in_a_later_chunk(path):
    text = "é\n" * 500_000 + "猫"
    with pytest.raises(NotEncodable, match=r"猫 \(U\+732B\), on line 500,001"):
        save_text_file(path, text.encode(), Encoding("cp1252"))
