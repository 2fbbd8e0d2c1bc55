"""The rows of a CSV file, with any usual separator."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from inspector.errors import TokviewError
from inspector.text.buffer import MAX_BYTES
from inspector.text.records.lines import lines_in
from inspector.text.records.record import Record, check_decoded

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
# Excel reads and writes this above the header.
_NAMED_SEPARATOR = re.compile(r"sep=(.)\s*")
_QUOTED = re.compile(r'"[^"]*"')


def table_rows(chunks: Iterable[str], default_separator: str, usual_names: Collection[str]) -> Iterator[Record]:
    """`default_separator` is for a header of one column, which does not show its own.

    A header may write one of the `usual_names` with capitals.
    """
    lines = lines_in(chunks)
    named = None
    for header_number, header in enumerate(lines, 1):
        if found := _NAMED_SEPARATOR.fullmatch(header):
            named = found[1]
        elif header.strip(_SEPARATORS + " \r\n"):
            separator = named or _separator_of(header, default_separator)
            # Where the header has a space after each separator, so have the rows.
            is_spaced = header.count(separator) == header.count(separator + " ") > 0
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced, strict=True)
            yield from _rows(reader, _names_in(header, separator, usual_names), header_number)
            return


def _separator_of(header: str, default: str) -> str:
    unquoted = _QUOTED.sub("", header)
    return max(default + _SEPARATORS, key=unquoted.count)


def _names_in(header: str, separator: str, usual_names: Collection[str]) -> list[str]:
    check_decoded(header)
    cells = next(csv.reader([header], delimiter=separator, skipinitialspace=True))
    names = [cell.strip() for cell in cells]
    for place, name in enumerate(names):
        if name.lower() in usual_names and name.lower() not in names:
            names[place] = name.lower()
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise TokviewError(f'{count} columns are called "{name}"')
    return names


def _rows(reader: "Reader", names: Sequence[str], header_number: int) -> Iterator[Record]:
    csv.field_size_limit(MAX_BYTES)
    while True:
        line = header_number + reader.line_num + 1
        try:
            cells = next(reader, None)
            if cells is None:
                return
            # With one column, an empty cell is written in quotes, and is no blank line.
            is_lone_cell = len(names) == len(cells) == 1
            if is_lone_cell or any(map(str.strip, cells)):
                yield Record(line, _fields(names, cells))
        except csv.Error as error:
            last_line = header_number + reader.line_num
            yield Record(line, TokviewError(f"its quotes are broken, and it runs to line {last_line:,}: {error}"))
        except TokviewError as error:
            yield Record(line, error)


def _fields(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    """Spreadsheets leave empty cells at the end of a row, and columns without a name."""
    if any(names[len(cells) :]) or any(cells[len(names) :]):
        raise TokviewError(f"it has {len(cells)} cells, where the header has {len(names)}")
    check_decoded("".join(cells))
    fields = {}
    for number, (name, cell) in enumerate(zip(names, cells), 1):
        if name or cell:
            fields[name or f"column {number}"] = cell
    return fields
