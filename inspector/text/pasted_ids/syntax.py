"""JSON, Python's reprs and the prose of a log around them, as one tree.

Neither `json` nor `ast` takes a whole paste: NumPy prints no commas, a repr holds `<objects>`, and a log is cut
anywhere. So the brackets are matched here, in one pass, and the strings are left to those two. Nothing is evaluated.
"""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.text.pasted_ids.found import Role, role_of
from inspector.text.pasted_ids.tags import is_log_tag

_NUMBER = r"-?[0-9]{1,18}(?![\w:]|[./-][0-9])"
STRING = r"""(?<![\w\\])b?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
# With its subscripts, as in batch["labels"][0].
_WORD = r"""-?\w(?:[\w./-]|:(?=[0-9][0-9]:)|(?<=[0-9]):(?=[0-9]))*+(?:\[(?:'\w+'|"\w+"|[0-9]{1,2})\])*+"""
_OTHER_LEXEMES = (
    rf"(?P<numbers>{_NUMBER}(?:[\s,;]++{_NUMBER})*+)",
    r"(?P<opening>(?:[A-Za-z_][\w.]*+)?\(|[\[{])",
    r"(?P<closing>[\])}])",
    rf"(?P<word>{_WORD}|\.\.\.|…)",
    r"(?P<colon>[:=])",
    r"(?P<pause>[,\n])",
)
_LEXEME = re.compile("|".join([f"(?P<string>{STRING})", *_OTHER_LEXEMES]))
_LEXEME_BUT_STRINGS = re.compile("|".join(_OTHER_LEXEMES))
_DIGITS = re.compile(r"-?[0-9]{1,18}")
_IDENTIFIER = re.compile(r"[^\W\d][\w.]*")
_END_OF_LINE = re.compile(r"[ ,.]*+(?:\n|\Z)")
_OPENING_OF = {"]": "[", ")": "(", "}": "{"}
_LOG_LEVELS = ("INFO", "DEBUG", "WARNING", "ERROR")
_WORDS_IN_A_NAME = 5
# Only brackets that prose leaves open go deeper.
_DEEPEST = 60


class Numbers(NamedTuple):
    """Whole numbers with nothing but separators between them."""

    values: list[int]
    ends_line: bool


class Quoted(NamedTuple):
    source: str

    def value(self) -> str | bytes:
        if "\\" not in self.source and not self.source.startswith("b"):
            return self.source[1:-1]
        # JSON first, since only it joins the halves of a surrogate pair.
        with suppress(ValueError):
            return str(json.loads(self.source))
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            literal: str | bytes = ast.literal_eval(self.source)
            return literal
        return self.source[1:-1]


class Item(NamedTuple):
    # What stands before its `:` or `=`, if anything does.
    key: str
    value: "Value"


@dataclass(slots=True)
class Brackets:
    """What a pair of brackets holds. The whole paste is a group with no bracket."""

    bracket: str = ""
    # The `tensor` of `tensor(…)`.
    callee: str = ""
    items: list[Item] = field(default_factory=list)
    # Other than within a run of numbers.
    has_comma: bool = False
    is_closed: bool = False
    # Such as the process id in `python[4242]:`.
    is_log_tag: bool = False


# A str is a bare word.
Value = Brackets | Numbers | Quoted | str


def parse(text: str, *, with_strings: bool = True) -> Brackets:
    """Without strings, quotes are passed over, and what they hold is parsed too."""
    lexemes = _LEXEME if with_strings else _LEXEME_BUT_STRINGS
    parser = _PasteParser()
    for lexeme in lexemes.finditer(text):
        parser.take(lexeme)
    return parser.whole


class _PasteParser:
    def __init__(self) -> None:
        self.whole = Brackets(is_closed=True)
        self._open = [self.whole]
        # For the next value.
        self._key = ""
        # The latest words, which turn out to be a key if a colon follows.
        self._words: list[str] = []

    def take(self, lexeme: re.Match[str]) -> None:
        source = lexeme[0]
        match lexeme.lastgroup:
            case "string":
                self._add(Quoted(source))
                self._words = [source[1:-1]]
            case "numbers":
                values = list(map(int, _DIGITS.findall(source)))
                self._add(Numbers(values, _ends_line(lexeme)))
            case "word":
                self._add(source)
                self._words.append(source)
            case "opening":
                is_tag = len(self._open) == 1 and is_log_tag(lexeme.string, lexeme.start())
                self._begin(Brackets(bracket=source[-1], callee=source[:-1], is_log_tag=is_tag))
            case "closing":
                self._end(lexeme)
            case "colon":
                self._turn_words_into_key()
            case "pause":
                self._open[-1].has_comma |= source == ","
                self._words = []

    def _add(self, value: Value) -> None:
        self._open[-1].items.append(Item(self._key, value))
        self._key = ""

    def _begin(self, group: Brackets) -> None:
        if len(self._open) > _DEEPEST:
            del self._open[1:]
        if not self._key and self._words:
            # As print("labels", labels) writes it.
            name = _name_of(self._words)
            if role_of(name) is not Role.UNKNOWN:
                self._key = name
        self._add(group)
        self._open.append(group)
        self._words = []

    def _end(self, lexeme: re.Match[str]) -> None:
        self._key = ""
        self._words = []
        for depth in reversed(range(len(self._open))):
            group = self._open[depth]
            if group.bracket == _OPENING_OF[lexeme[0]]:
                group.is_closed = True
                del self._open[depth:]
                return
        if lexeme[0] == "]":
            self._keep_end_of_list()

    def _keep_end_of_list(self) -> None:
        """A paste may start in the middle of a list. One number before a stray bracket is just a log's prefix."""
        items = self._open[-1].items
        if items and isinstance(items[-1].value, Numbers) and len(items[-1].value.values) > 1:
            key, numbers = items.pop()
            items.append(Item(key, Brackets(bracket="[", items=[Item("", numbers)])))

    def _turn_words_into_key(self) -> None:
        if not self._words:
            return
        self._open[-1].items.pop()
        self._key = _name_of(self._words)
        if self._open[-1].bracket == "{" and _DIGITS.fullmatch(self._words[-1]):
            self._key = self._words[-1]
        self._words = []


def _ends_line(lexeme: re.Match[str]) -> bool:
    return bool(_END_OF_LINE.match(lexeme.string, lexeme.end()))


def _name_of(words: list[str]) -> str:
    """Numbers are left out, so that `row 1` and `row 2` are rows of one list.

    >>> _name_of(["10:15:00", "INFO", "prompt", "token", "ids"]), _name_of(["got", "batch['input_ids'][0]"])
    ('prompt token ids', 'input_ids')
    """
    names: list[str] = []
    for word in words[-_WORDS_IN_A_NAME:]:
        if word not in _LOG_LEVELS and not word[:1].isdigit():
            names += _IDENTIFIER.findall(word)[-1:]
    if names and "_" in names[-1]:
        return names[-1]
    return " ".join(names)
