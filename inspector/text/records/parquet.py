"""The rows of a Parquet file, through the optional `pyarrow`."""

from collections.abc import Iterator
from typing import BinaryIO

from inspector.errors import TokviewError
from inspector.text.records.record import Record

SIGNATURE = b"PAR1"
_ROWS_IN_A_READ = 256
_BUFFER_BYTES = 1 << 20


class ParquetRows:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        # From 0 to 1. The file is not read in order, so its position does not tell.
        self.share_read = 0.0

    def __iter__(self) -> Iterator[Record]:
        try:
            import pyarrow
            from pyarrow.parquet import ParquetFile
        except ImportError:
            raise TokviewError("Parquet needs pyarrow: install tokview with `--with pyarrow`, or its extra") from None
        if not self._file.seekable():
            raise TokviewError("Parquet cannot be read through a pipe; name the file")
        try:
            # With a buffer, a column is read a page at a time and not a whole group of rows.
            table = ParquetFile(self._file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            for batch in table.iter_batches(_ROWS_IN_A_READ, use_threads=False):
                self.share_read += batch.num_rows / table.metadata.num_rows
                for fields in batch.to_pylist():
                    yield Record(None, fields)
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise TokviewError(f"its Parquet is broken or cut short ({error})") from None
