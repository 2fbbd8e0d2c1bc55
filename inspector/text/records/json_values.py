"""The items of a JSON list of any size, or the objects that `jq` prints one after another."""

import json
import re
from collections.abc import Iterator

from inspector.errors import TokviewError
from inspector.text.records.record import BEYOND_PYTHON, Record, broken_json

_BETWEEN_ITEMS = re.compile(r"[\s,\ufeff]*")
_UP_TO_FIRST_KEY = re.compile(r'[\[{\s]*"[^"\n]*"\s*:')
# A value that fails this near to the end of what has been read may only be unfinished, as in `tru` or `"\u00`.
_LONGEST_UNFINISHED = 12
_LONGEST_INDENT = 100
_DECODER = json.JSONDecoder()


class JsonValues:
    """It holds a window of the text, which slides on as items are taken."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._text = ""
        self._at = 0
        self._line = 1
        self._commas_passed = 0

    def __iter__(self) -> Iterator[Record]:
        while first := self._next_character():
            if first == "[":
                self._move_to(self._at + 1)
                yield from self._items_of_list()
            else:
                yield self._take_item()

    def _items_of_list(self) -> Iterator[Record]:
        follows_an_item = False
        while (first := self._next_character()) not in ("]", ""):
            has_its_comma = self._commas_passed == 1 or not follows_an_item
            record = self._take_item()
            follows_an_item = not isinstance(record.content, TokviewError)
            if follows_an_item and not has_its_comma:
                # It could be read, but no JSON library would load the file.
                record = Record(record.line, TokviewError("there must be just one comma between it and the row before"))
            yield record
            if not follows_an_item and not self._next_character():
                return
        if first:
            self._move_to(self._at + 1)
        else:
            yield Record(self._line, TokviewError("the file ends before its list does, so rows may be missing"))

    def _read_more(self) -> bool:
        """The window doubles, so that a long item is not parsed once for each chunk."""
        kept_from = max(self._at - _LONGEST_INDENT, 0)
        parts = [self._text[kept_from:]]
        added = 0
        while added <= len(parts[0]) and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            added += len(chunk)
        if added:
            self._text = "".join(parts)
            self._at -= kept_from
        return added > 0

    def _move_to(self, place: int) -> None:
        self._line += self._text.count("\n", self._at, place)
        self._at = place

    def _next_character(self) -> str:
        """Empty at the end of the file."""
        self._commas_passed = 0
        while True:
            between = _BETWEEN_ITEMS.match(self._text, self._at)
            assert between
            self._commas_passed += between[0].count(",")
            self._move_to(between.end())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take_item(self) -> Record:
        line = self._line
        try:
            end = self._end_of_item()
        except TokviewError as error:
            if self._skip_to_next_item():
                return Record(line, error)
            return Record(line, TokviewError(f"{error}; no row was found after it"))
        content = self._text[self._at : end]
        self._move_to(end)
        return Record(line, content)

    def _end_of_item(self) -> int:
        while True:
            try:
                _, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_near_end = error.pos >= len(self._text) - _LONGEST_UNFINISHED
                may_go_on = is_near_end or error.msg.startswith("Unterminated")
                if not (may_go_on and self._read_more()):
                    line = self._line + self._text.count("\n", self._at, error.pos)
                    raise broken_json(error, f"line {line:,}") from None
            except (RecursionError, ValueError):
                raise TokviewError(BEYOND_PYTHON) from None
            else:
                return end

    def _skip_to_next_item(self) -> bool:
        """A broken item's end is not known, so the next is sought by how this one opens."""
        opening = self._opening()
        self._move_to(self._at + 1)
        while (found := self._text.find(opening, self._at)) < 0:
            self._move_to(max(len(self._text) - len(opening), self._at))
            if not self._read_more():
                self._move_to(len(self._text))
                return False
        self._move_to(found)
        return True

    def _opening(self) -> str:
        """A new line with the same indent and bracket or, in a file of one line, the same first key."""
        line_start = self._text.rfind("\n", max(self._at - _LONGEST_INDENT, 0), self._at)
        if line_start >= 0 and self._text[line_start : self._at].isspace():
            bracket = "[" if self._text[self._at] == "[" else "{"
            return self._text[line_start : self._at] + bracket
        first_key = _UP_TO_FIRST_KEY.match(self._text, self._at)
        return first_key[0] if first_key else "\n{"
