"""The two tab-separated files of a parity check: a corpus of texts, and the reference ids for each."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.formats.common import lines_of

_CORPUS_COLUMNS = ("name", "hex of UTF-8")
_REFERENCE_COLUMNS = ("name", "ids with specials", "ids without")
_HEX_OF_BLANK_TEXT = re.compile("(20|09|0a|0d)*", re.IGNORECASE)
_OTHER_SEPARATOR = re.compile(r"[\s,;]")
_ID_LIST = re.compile(r"\d{1,12}(?: *, *\d{1,12})*+", re.ASCII)


class Case(NamedTuple):
    name: str
    text: str
    with_specials: list[int]
    without_specials: list[int]


class _TsvRow(NamedTuple):
    # The file and the line, for messages.
    where: str
    name: str
    values: list[str]


class _Expected(NamedTuple):
    where: str
    with_specials: list[int]
    without_specials: list[int]


def read_cases(corpus: str, reference: str, corpus_name: str, reference_name: str) -> list[Case]:
    """From the content of the two files. Their names are for messages."""
    text_rows = list(_rows(corpus, corpus_name, _CORPUS_COLUMNS))
    blank_cases = {row.name for row in text_rows if _HEX_OF_BLANK_TEXT.fullmatch(row.values[0])}
    unmatched = _expected_ids(reference, reference_name, blank_cases)
    cases = []
    for row in text_rows:
        text = _text_of(row)
        expected = unmatched.pop(row.name, None)
        if expected is None:
            raise _missing(row.where, row.name, reference_name)
        cases.append(Case(row.name, text, expected.with_specials, expected.without_specials))
    for name, expected in unmatched.items():
        raise _missing(expected.where, name, corpus_name)
    if not cases:
        raise TokviewError(f"{corpus_name} holds no cases")
    return cases


def _missing(where: str, case_name: str, other_file: str) -> TokviewError:
    return TokviewError(f"{where}: the case {case_name[:40]!r} is missing from {other_file}")


def _text_of(row: _TsvRow) -> str:
    [hex_text] = row.values
    try:
        return bytes.fromhex(hex_text).decode()
    except UnicodeDecodeError:
        raise TokviewError(f"{row.where}: the text of {row.name[:40]!r} is not valid UTF-8") from None
    except ValueError:
        raise TokviewError(f"{row.where}: the text of {row.name[:40]!r} is not hex") from None


def _expected_ids(reference: str, file_name: str, blank_cases: Container[str]) -> dict[str, _Expected]:
    expected = {}
    for row in _rows(reference, file_name, _REFERENCE_COLUMNS, blank_cases):
        with_specials, without_specials = row.values
        expected[row.name] = _Expected(row.where, _ids(with_specials, row.where), _ids(without_specials, row.where))
    return expected


def _ids(field: str, where: str) -> list[int]:
    if not field:
        return []
    if not _ID_LIST.fullmatch(field):
        raise TokviewError(f"{where}: {field[:40]!r} is not a comma-separated list of ids")
    return list(map(int, field.split(",")))


def _rows(
    content: str, file_name: str, columns: tuple[str, ...], blank_cases: Container[str] = ()
) -> Iterator[_TsvRow]:
    value_count = len(columns) - 1
    line_of_case: dict[str, int] = {}
    for number, line in enumerate(lines_of(content), 1):
        if not line.strip():
            continue
        where = f"{file_name}, line {number}"
        name, *values = _fields(line)
        if not _is_well_formed(name, values, value_count, blank_cases):
            raise TokviewError(f"{where}: expected {'<TAB>'.join(columns)}")
        if name in line_of_case:
            raise TokviewError(f"{where}: the case {name[:40]!r} is on line {line_of_case[name]} too")
        line_of_case[name] = number
        padded = values + [""] * value_count
        yield _TsvRow(where, name, padded[:value_count])


def _fields(line: str) -> list[str]:
    """Spreadsheets put quotes around a list."""
    return [field.strip().strip('"') for field in line.split("\t")]


def _is_well_formed(name: str, values: list[str], value_count: int, blank_cases: Container[str]) -> bool:
    """Editors strip tabs from the ends of lines, so a line whose last fields are empty can come short."""
    if not name or any(values[value_count:]):
        return False
    if len(values) >= value_count:
        return True
    if not values:
        # The name of an empty text, unless it is a whole row with something else for its tabs.
        return not _OTHER_SEPARATOR.search(name)
    # Only a blank text can have ids with specials and none without.
    return name in blank_cases


def corpus_file(cases: Iterable[Case]) -> bytes:
    lines = []
    for case in cases:
        hex_text = case.text.encode().hex()
        lines.append(f"{case.name}\t{hex_text}\n")
    return "".join(lines).encode()


def reference_file(cases: Iterable[Case]) -> bytes:
    lines = []
    for case in cases:
        with_specials = ",".join(map(str, case.with_specials))
        without_specials = ",".join(map(str, case.without_specials))
        lines.append(f"{case.name}\t{with_specials}\t{without_specials}\n")
    return "".join(lines).encode()
