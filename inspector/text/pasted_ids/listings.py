"""Logs that print each token beside its id. They escape nothing, so patterns read them, and not a parser."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from inspector.text.pasted_ids.found import FoundList, LoggedPiece

LISTING = "listing"

_ID = r"(?P<id>[0-9]{1,18})"
# The bound keeps the search linear.
_PIECE = r"(?P<piece>.{0,256}?)"
_LLAMA_CPP = (
    # llama-tokenize and --verbose-prompt:  17250 -> 'Hi'
    re.compile(rf"(?<![\w.]){_ID} -> '(?:{_PIECE}'(?=,? *$|,? +[0-9]+ -> '| \(utf-8))?", re.DOTALL | re.MULTILINE),
    # The server:  prompt token   0:  17250 'Hi'
    re.compile(rf"token +[0-9]+: +{_ID} '{_PIECE}' *$", re.DOTALL | re.MULTILINE),
    # A line a token, with no arrow:  17250 'Hi'
    re.compile(rf"^ *+{_ID}[ \t]++'{_PIECE}' *$", re.DOTALL | re.MULTILINE),
    # The debug log:  [ 'Hi':17250, ' there':612 ]
    re.compile(rf"(?:\[|(?<=[0-9]),) '{_PIECE}':{_ID}(?=, '| \])"),
)
_BETWEEN_PROMPTS = re.compile(r"number of tokens|\]\s*\n|\n\s*\n")

# axolotl:  Hi(-100, 17250). Older versions put the attention mask between the label and the id.
_AXOLOTL_TOKEN = re.compile(rf"\((?P<label>-?[0-9]{{1,18}}), (?:(?P<mask>[01]), )?{_ID}\)(?!\S)")
# A label is -100 or the id itself, which tells this from a tuple.
_SIGN_OF_AXOLOTL = re.compile(r"[^\s=:(\[,]\((?:-100, (?:[01], )?[0-9]+|([0-9]+), (?:[01], )?\1)\)(?!\S)")
_LOG_LINE = re.compile(r"\n(?:\[[0-9]{4}-|INFO)")


class Listed(NamedTuple):
    found: list[FoundList]
    # The paste without them.
    rest: str


def listings_in(text: str) -> Listed:
    for pattern in _LLAMA_CPP:
        if rows := _rows_of(pattern, text):
            return Listed([_llama_cpp_row(row) for row in rows], _outside(rows, text))
    if _SIGN_OF_AXOLOTL.search(text):
        rows = _rows_of(_AXOLOTL_TOKEN, text)
        found: list[FoundList] = []
        for row in rows:
            found += _axolotl_lists(row)
        return Listed(found, _outside(rows, text))
    return Listed([], text)


def _rows_of(pattern: re.Pattern[str], text: str) -> list[list[re.Match[str]]]:
    starts_a_row = _starts_an_example if pattern is _AXOLOTL_TOKEN else _BETWEEN_PROMPTS.search
    rows: list[list[re.Match[str]]] = []
    end = 0
    for token in pattern.finditer(text):
        if not rows or starts_a_row(text[end : token.start()]) or token[0].startswith("["):
            rows.append([])
        rows[-1].append(token)
        end = token.end()
    return rows


def _starts_an_example(between: str) -> bool:
    """Within an example a space follows each token, though a paste may lose one at the end of a line."""
    if _LOG_LINE.search(between):
        return True
    return between.startswith("\n") and not between.isspace()


def _outside(rows: list[list[re.Match[str]]], text: str) -> str:
    parts = []
    end = 0
    for row in rows:
        parts.append(text[end : row[0].start()])
        end = row[-1].end()
    return "\n".join([*parts, text[end:]])


def _llama_cpp_row(tokens: list[re.Match[str]]) -> FoundList:
    ids = [int(token["id"]) for token in tokens]
    return FoundList(LISTING, ids, [LoggedPiece(token["piece"] or "", id) for token, id in zip(tokens, ids)])


def _axolotl_lists(tokens: list[re.Match[str]]) -> Iterator[FoundList]:
    ids = [int(token["id"]) for token in tokens]
    text = tokens[0].string
    # Nothing marks where the log's prefix ends and the first piece starts.
    written = [""]
    for before, token in pairwise(tokens):
        written.append(text[before.end() + 1 : token.start()])
    yield FoundList(LISTING, ids, list(map(LoggedPiece, written, ids)))
    yield FoundList("labels", [int(token["label"]) for token in tokens], [])
    if all(token["mask"] for token in tokens):
        yield FoundList("attention_mask", [int(token["mask"]) for token in tokens], [])
