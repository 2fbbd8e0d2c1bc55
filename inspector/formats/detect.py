"""Tells formats apart by their content, since names mislead: three different formats are called `.model`."""

import mmap
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats import utok
from inspector.formats.checks import check_types
from inspector.formats.common import Reading, decode_text, noted, parse_json, read_limited, refuse_lfs_pointer
from inspector.formats.context_length import with_context_length
from inspector.formats.folder.conversion import read_sentencepiece_folder
from inspector.formats.folder.documents import read_with_config
from inspector.formats.folder.layout import merges_names
from inspector.formats.folder.sidecars import Sidecars, read_sidecar
from inspector.formats.folder.tokens import with_listed_tokens
from inspector.formats.folder.vocab_files import read_vocab_and_merges, read_vocab_txt
from inspector.formats.gguf import metadata as gguf_metadata
from inspector.formats.gguf.programs import Program
from inspector.formats.pack import read_pack
from inspector.formats.ranks import read_ranks
from inspector.formats.sentencepiece import read_sentencepiece
from inspector.formats.tekken import read_tekken
from inspector.formats.tokenizer_json import read_tokenizer_file

_HEAD_LENGTH = 4096
# A first piece, and in it the piece's text and then its score or its type.
_SENTENCEPIECE = re.compile(rb"\n[\x03-\x7f]\n[\x01-\x7f][^\n]{1,126}?[\x15\x18]", re.DOTALL)
_RANK_LINE = re.compile(r"[A-Za-z0-9+/]+={0,2}[ \t]+-?\d+[ \t]*([\r\n]|$)")
# The text comes first in the pattern, so that a big file is searched quickly.
_UNKNOWN_LINE = re.compile(r"\[UNK\](?<![^\r\n]\[UNK\])[ \t]*([\r\n]|$)")
_FORMATS = "tokenizer.json, Tekken, rank file, SentencePiece, GGUF, vocab.json, vocab.txt, UTOK1 or pack"


@contextmanager
def _malformed_as_error() -> Iterator[None]:
    """Readers take a file's structure on trust; a part that is missing or of the wrong type ends up here.

    So would a bug in a reader. With TOKVIEW_DEBUG set, the error is left as it is, and printed with its traceback.
    """
    if os.environ.get("TOKVIEW_DEBUG"):
        yield
        return
    try:
        yield
    except TokviewError:
        raise
    except KeyError as error:
        raise TokviewError(f"it is malformed: {str(error)[:60]} is missing or not understood") from None
    except (AttributeError, IndexError, TypeError, ValueError, OverflowError, struct.error) as error:
        raise TokviewError(f"it is malformed: {str(error)[:120]}") from None
    except RecursionError:
        raise TokviewError("it is nested too deeply") from None


def read_file(path: Path, *, whole_folder: bool = False, program: Program | None = None) -> Reading:
    """Read a tokenizer file. Only with `whole_folder` may the config beside a self-contained file change its ids."""
    with _malformed_as_error():
        if _starts_with(path, gguf_metadata.MAGIC):
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                return read_gguf_head(mapped, program)
        data = read_limited(path)
        if data.startswith(gguf_metadata.MAGIC):
            return read_gguf_head(data, program)
        if data.startswith(utok.ZSTD_MAGIC):
            return read_pack(data)
        return _read_with_sidecars(data, path, whole_folder=whole_folder)


def read_gguf_head(data: bytes | mmap.mmap, program: Program | None = None) -> Reading:
    """A GGUF file, or as much of its start as holds the metadata."""
    # Imported here, since every command loads this module and few open a GGUF.
    from inspector.formats.gguf.reader import read_gguf

    with _malformed_as_error():
        reading = read_gguf(gguf_metadata.read_metadata(data), program)
        check_types(reading.spec)
        return reading


def _starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def _read_with_sidecars(data: bytes, path: Path, *, whole_folder: bool) -> Reading:
    """GGUF files and packs hold all that they need. For the other formats, the files beside them say more."""
    sidecars = Sidecars(path.parent)
    reading = _read_data(data, path, sidecars, whole_folder=whole_folder)
    # The chat templates, and the names that they use, change no id.
    roles = reading.spec.roles | sidecars.roles
    spec = replace(reading.spec, roles=roles, chat_templates=sidecars.chat_templates())
    spec = with_context_length(spec, sidecars.context_lengths())
    if whole_folder and sidecars.config.get("split_special_tokens"):
        spec = noted(spec, "its config has transformers read special tokens as text; --specials text does the same")
    if embedding_rows := sidecars.embedding_rows():
        spec = replace(spec, embedding_rows=embedding_rows)
    check_types(spec)
    return reading._replace(spec=spec)


def _read_data(data: bytes, path: Path, sidecars: Sidecars, *, whole_folder: bool) -> Reading:
    if _SENTENCEPIECE.match(data):
        if whole_folder:
            return Reading(read_sentencepiece_folder(data, sidecars))
        return read_sentencepiece(data)
    try:
        text = decode_text(data)
    except TokviewError as error:
        raise TokviewError(f"{error}: it is cut short, or none of {_FORMATS}") from None
    head = text.lstrip()[:_HEAD_LENGTH]
    _refuse_usual_wrong_files(head)
    if _RANK_LINE.match(head):
        return _read_ranks(text, sidecars, whole_folder=whole_folder)
    if _UNKNOWN_LINE.search(text):
        return read_vocab_txt(text, sidecars)
    if head.startswith(("{", "[")):
        return _read_json(parse_json(text), path, sidecars, whole_folder=whole_folder)
    raise TokviewError(f"it is none of the formats that tokview reads: {_FORMATS}")


def _refuse_usual_wrong_files(head: str) -> None:
    if not head:
        raise TokviewError("the file is empty")
    refuse_lfs_pointer(head)
    if head.lower().startswith(("<!doctype", "<html", "<?xml")):
        raise TokviewError("it is a web page, not a tokenizer; the download probably failed")
    if head.startswith("#version:"):
        raise TokviewError("it is a merges.txt; open the vocab.json beside it, or their folder")


def _read_ranks(text: str, sidecars: Sidecars, *, whole_folder: bool) -> Reading:
    reading = read_ranks(text)
    if whole_folder:
        reading = reading._replace(tokenizer_class=sidecars.stated_class)
    elif not _lists_tokens_for(reading.spec, sidecars):
        return reading
    spec = with_listed_tokens(reading.spec, sidecars)
    return reading._replace(spec=spec, lists_added_tokens=bool(sidecars.listed_tokens))


def _lists_tokens_for(spec: Spec, sidecars: Sidecars) -> bool:
    """A config that gives its tokens the ids of this file's own entries is another tokenizer's."""
    entries = spec.model.entries
    for token in sidecars.listed_tokens:
        id = token["id"]
        if id < len(entries) and entries[id]:
            return False
    return bool(sidecars.listed_tokens)


def _read_json(document: Any, path: Path, sidecars: Sidecars, *, whole_folder: bool) -> Reading:
    match document:
        case {"model": dict()} if whole_folder:
            return Reading(read_with_config(document, sidecars))
        case {"model": dict()}:
            return read_tokenizer_file(document)
        case {"config": dict(), "vocab": _}:
            spec = read_tekken(document).spec
            if whole_folder:
                spec = with_listed_tokens(spec, sidecars)
            return Reading(spec)
        case dict() if _is_vocab_json(document):
            return read_vocab_and_merges(document, _merges_beside(path), sidecars)
    raise TokviewError("this JSON file holds no vocabulary; open the model's tokenizer.json, or its folder")


def _is_vocab_json(document: dict[str, Any]) -> bool:
    ids = document.values()
    return all(type(id) is int for id in ids) and 0 in ids


def _merges_beside(path: Path) -> str:
    for name in merges_names(path.name):
        text = read_sidecar(path.with_name(name))
        if text is not None:
            return text
    raise TokviewError("it is a vocab.json, and needs its merges.txt beside it")
