"""The two tab-separated files of a parity check."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.formats.common import lines_of


class Case(NamedTuple):
    name: str
    text: str
    with_specials: list[int]
    without_specials: list[int]


def _rows(
    content: str, file: object, columns: int, layout: str, empty_cases: Container[str] = ()
) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, and its fields. Editors strip tabs from the ends of lines, and spreadsheets quote lists."""
    seen: dict[str, int] = {}
    for number, line in enumerate(lines_of(content), 1):
        if not line.strip():
            continue
        where, fields = f"{file}, line {number}", [field.strip().strip('"') for field in line.split("\t")]
        # Only a blank text has empty fields, and so tabs to lose. Any other short line is a mistake.
        is_short = len(fields) < columns and (len(fields) > 1 or re.search(r"[\s,;]", fields[0]))
        is_frame_only = len(fields) == 2 and fields[0] in empty_cases
        if not fields[0] or any(fields[columns:]) or (is_short and not is_frame_only):
            raise TokviewError(f"{where}: expected {layout}")
        if seen.setdefault(fields[0], number) != number:
            raise TokviewError(f"{where}: the case {fields[0][:40]!r} is on line {seen[fields[0]]} too")
        yield where, [*fields, *[""] * columns][:columns]


def _ids(field: str, where: str) -> list[int]:
    if field and not re.fullmatch(r"\d{1,12}(?: *, *\d{1,12})*", field, re.ASCII):
        raise TokviewError(f"{where}: {field[:40]!r} is not a comma-separated list of ids")
    return list(map(int, field.split(","))) if field else []


def read_cases(corpus: str, reference: str, corpus_file: object, reference_file: object) -> list[Case]:
    texts = list(_rows(corpus, corpus_file, 2, "name<TAB>hex of UTF-8"))
    blank = {name for _, (name, hex_text) in texts if re.fullmatch("(20|09|0a|0d)*", hex_text.lower())}
    rows = _rows(reference, reference_file, 3, "name<TAB>ids with specials<TAB>ids without", blank)
    expected = {name: (where, _ids(added, where), _ids(plain, where)) for where, (name, added, plain) in rows}
    cases = []
    for where, (name, hex_text) in texts:
        try:
            text = bytes.fromhex(hex_text).decode()
        except ValueError as error:
            problem = "valid UTF-8" if isinstance(error, UnicodeDecodeError) else "hex"
            raise TokviewError(f"{where}: the text of {name[:40]!r} is not {problem}") from None
        if name not in expected:
            raise TokviewError(f"{where}: the case {name[:40]!r} is missing from {reference_file}")
        cases.append(Case(name, text, *expected.pop(name)[1:]))
    for name, (where, *_) in expected.items():
        raise TokviewError(f"{where}: the case {name[:40]!r} is missing from {corpus_file}")
    if not cases:
        raise TokviewError(f"{corpus_file} holds no cases")
    return cases


def corpus_file(cases: Iterable[Case]) -> bytes:
    return "".join(f"{case.name}\t{case.text.encode().hex()}\n" for case in cases).encode()


def reference_file(cases: Iterable[Case]) -> bytes:
    rows = ((case.name, *(",".join(map(str, ids)) for ids in case[2:])) for case in cases)
    return "".join("\t".join(row) + "\n" for row in rows).encode()
