"""Tells formats apart by their content, since names mislead: three different formats are called `.model`."""

import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from inspector.errors import TokviewError
from inspector.formats import gguf_metadata, utok
from inspector.formats.checks import check_types
from inspector.formats.common import Reading, decode_text, parse_json, read_limited
from inspector.formats.gguf import read_gguf
from inspector.formats.model_folder import Sidecars, read_sidecar
from inspector.formats.pack import read_pack
from inspector.formats.ranks import read_ranks
from inspector.formats.sentencepiece import read_sentencepiece
from inspector.formats.tekken import read_tekken
from inspector.formats.tokenizer_json import read_tokenizer_json
from inspector.formats.vocab_files import read_vocab_and_merges, read_vocab_txt

_HEAD = 4096
# A first piece, and in it the piece's text and then its score or its type.
_SENTENCEPIECE = re.compile(rb"\n[\x03-\x7f]\n[\x01-\x7f][^\n]{1,126}?[\x15\x18]", re.DOTALL)
_RANK_LINE = re.compile(r"[A-Za-z0-9+/]+={0,2}[ \t]+-?\d+[ \t]*([\r\n]|$)")
_NOT_TOKENIZERS = {
    "version https://git-lfs": "it is a Git LFS pointer, not the file itself; run `git lfs pull`",
    "<!doctype": "it is a web page, not a tokenizer; the download probably failed",
    "<html": "it is a web page, not a tokenizer; the download probably failed",
    "<?xml": "it is an XML page, not a tokenizer; the download probably failed",
    "#version:": "it is a merges.txt; open the vocab.json beside it, or their folder",
}
_FORMATS = "tokenizer.json, Tekken, rank file, SentencePiece, GGUF, vocab.json, vocab.txt, UTOK1 or pack"


@contextmanager
def _malformed_as_error() -> Iterator[None]:
    """Readers take a file's structure on trust; a part that is missing or of the wrong shape ends up here."""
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


def read_file(path: Path, *, whole_folder: bool = False) -> Reading:
    """Read a tokenizer file. Only with `whole_folder` may the config beside a self-contained file change its ids."""
    with _malformed_as_error():
        with path.open("rb") as file:
            magic = file.read(4)
            if magic == gguf_metadata.MAGIC:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                    reading = read_gguf(gguf_metadata.read_metadata(mapped))
        if magic == utok.ZSTD_MAGIC:
            return read_pack(read_limited(path))
        if magic != gguf_metadata.MAGIC:
            sidecars = Sidecars(path.parent)
            reading = _read_data(read_limited(path), path, sidecars)
            spec = reading.spec
            if whole_folder or spec.source.format in ("rank file", "vocab.json", "vocab.txt"):
                spec = sidecars.extend(spec)
            reading = reading._replace(spec=sidecars.describe(spec))
        check_types(reading.spec)
        return reading


def _read_data(data: bytes, path: Path, sidecars: Sidecars) -> Reading:
    if _SENTENCEPIECE.match(data):
        return read_sentencepiece(data)
    try:
        text = decode_text(data)
    except TokviewError as error:
        raise TokviewError(f"{error}: it is cut short, or none of {_FORMATS}") from None
    if not (head := text.lstrip()[:_HEAD]):
        raise TokviewError("the file is empty")
    for opening, problem in _NOT_TOKENIZERS.items():
        if head.lower().startswith(opening):
            raise TokviewError(problem)
    if _RANK_LINE.match(head):
        return read_ranks(text)
    if re.search(r"^\[UNK\]\r?$", text, re.MULTILINE):
        return read_vocab_txt(text, sidecars)
    if head[0] in "{[":
        return _read_json(parse_json(text), path, sidecars)
    raise TokviewError(f"it is none of the formats that tokview reads: {_FORMATS}")


def _read_json(document: Any, path: Path, sidecars: Sidecars) -> Reading:
    if isinstance(document, dict):
        if isinstance(document.get("model"), dict):
            return read_tokenizer_json(document)
        if isinstance(document.get("config"), dict) and "vocab" in document:
            return read_tekken(document)
        is_vocabulary = document and all(type(id) is int for id in document.values())
        if is_vocabulary and 0 in document.values():
            merges = next((p for name in ("merges.txt", "vocab.bpe") if (p := path.with_name(name)).is_file()), None)
            if merges is None:
                raise TokviewError("it is a vocab.json, and needs its merges.txt beside it")
            return read_vocab_and_merges(document, read_sidecar(merges), sidecars)
    raise TokviewError("this JSON file holds no vocabulary; open the model's tokenizer.json, or its folder")
