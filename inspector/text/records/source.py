"""Opens a data set's file, and tells its format."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import zstandard

from inspector.errors import TokviewError
from inspector.text.files import STDIN, name_of
from inspector.text.reading import text_chunks
from inspector.text.records import parquet
from inspector.text.records.json_values import JsonValues
from inspector.text.records.lines import json_lines
from inspector.text.records.record import Record
from inspector.text.records.tables import table_rows

_GZIP_SIGNATURE = b"\x1f\x8b"
_ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"
_TABLE_SUFFIXES = {".csv", ".tsv"}
_JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}
_LIST = re.compile(r"\s*\[")
_LIST_ON_EACH_LINE = re.compile(r"\s*\[[^\r\n]*\][ \t]*[\r\n]\s*\[")
_OBJECT_OVER_MANY_LINES = re.compile(r'\s*\{[ \t]*[\r\n]\s*"')
_JSON_OPENING = re.compile(r"\s*[\[{]")


class FileFormat(StrEnum):
    JSON_LINES = "JSONL"
    JSON = "JSON"
    CSV = "CSV"
    PARQUET = "Parquet"


class RecordSource:
    """Iterate over it once. Its format is known from the first record on."""

    def __init__(self, path: Path, encoding: str | None = None, usual_names: Collection[str] = ()) -> None:
        self.name = name_of(path)
        self.format = FileFormat.JSON_LINES
        # Zero for a pipe.
        self.size = 0 if path == STDIN else path.stat().st_size
        self.bytes_read = 0
        self._path = path
        self._encoding = encoding
        self._usual_names = usual_names

    def __iter__(self) -> Iterator[Record]:
        try:
            with self._opened() as file:
                yield from self._records(file)
        except (EOFError, zlib.error, gzip.BadGzipFile, zstandard.ZstdError) as error:
            raise TokviewError(f"it is damaged or cut short ({error})") from None

    def _opened(self) -> AbstractContextManager[io.BufferedReader]:
        if self._path != STDIN:
            return self._path.open("rb")
        if sys.stdin is None:
            raise TokviewError("stdin is closed")
        return nullcontext(cast(io.BufferedReader, sys.stdin.buffer))

    def _records(self, file: io.BufferedReader) -> Iterator[Record]:
        signature = file.peek(len(parquet.SIGNATURE))
        if signature.startswith(parquet.SIGNATURE):
            self.format = FileFormat.PARQUET
            rows = parquet.ParquetRows(file)
            for record in rows:
                self.bytes_read = round(rows.share_read * self.size)
                yield record
            return
        chunks = self._chunks(file, _unpacked(file, signature))
        head = next(chunks, "").removeprefix("\ufeff")
        suffixes = {suffix.lower() for suffix in self._path.suffixes[-2:]}
        if "\0" in head and not _JSON_OPENING.match(head) and not suffixes & _TABLE_SUFFIXES:
            raise TokviewError("it is binary, and not JSONL, JSON, CSV or Parquet")
        self.format = _format_of(head, suffixes)
        chunks = chain([head], chunks)
        match self.format:
            case FileFormat.CSV:
                yield from table_rows(chunks, "\t" if ".tsv" in suffixes else ",", self._usual_names)
            case FileFormat.JSON:
                yield from JsonValues(chunks)
            case _:
                yield from json_lines(chunks)

    def _chunks(self, file: BinaryIO, content: BinaryIO) -> Iterator[str]:
        # A byte that is not text breaks its own row and no other.
        for chunk in text_chunks(content, "it", self._encoding, errors="surrogateescape"):
            self.bytes_read = file.tell() if self.size else self.bytes_read + len(chunk)
            yield chunk


def _unpacked(file: BinaryIO, signature: bytes) -> BinaryIO:
    if signature.startswith(_GZIP_SIGNATURE):
        return cast(BinaryIO, gzip.open(file))
    if signature.startswith(_ZSTD_SIGNATURE):
        return cast(BinaryIO, zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
    return file


def _format_of(head: str, suffixes: set[str]) -> FileFormat:
    if suffixes & _TABLE_SUFFIXES:
        return FileFormat.CSV
    is_one_list = _LIST.match(head) and not _LIST_ON_EACH_LINE.match(head)
    if is_one_list or _OBJECT_OVER_MANY_LINES.match(head):
        return FileFormat.JSON
    if _JSON_OPENING.match(head) or suffixes & {".json", *_JSON_LINES_SUFFIXES}:
        return FileFormat.JSON_LINES
    return FileFormat.CSV
