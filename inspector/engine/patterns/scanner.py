"""Walks through the text of a pattern, and reads what stands for one character: a letter, an escape or a class."""

import re
import sys
from collections.abc import Mapping

from inspector.engine.patterns.dialects import SYNTAX_OF
from inspector.engine.spec import Pattern
from inspector.errors import TokviewError

MAX_DEPTH = 40
_CHARACTERS_QUOTED = 80

_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v", "a": "\a", "e": "\x1b", "0": "\0"}
# \x{1F600} or \u{1F600}, \x20, \u00E9 and \U0001F600.
_HEX_ESCAPE = r"\\(?:[xu]\{([0-9a-fA-F]{1,6})\}|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8}))"
# \p{Han}, \pL, \s and their like.
_NAMED_CLASS = r"\\(?:[pP](?:\{[\w ^=-]+\}|[A-Z])|[sSdDwW])"
_POSIX_CLASSES = {
    "alpha": r"\p{Alphabetic}",
    "alnum": r"\p{Alphabetic}\d",
    "digit": r"\d",
    "lower": r"\p{Lowercase}",
    "upper": r"\p{Uppercase}",
    "punct": r"\p{P}\p{S}",
    "space": r"\s",
    "cntrl": r"\p{Cc}",
    "xdigit": "0-9a-fA-F",
}


def pattern_error(pattern: Pattern, problem: str) -> TokviewError:
    return TokviewError(f"the pattern {pattern.source[:_CHARACTERS_QUOTED]!r} {problem}")


class Scanner:
    """What it reads comes back in the syntax of the `regex` module."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self.syntax = SYNTAX_OF[pattern.dialect]
        self.text = pattern.source
        self.at = 0

    @property
    def next_character(self) -> str:
        """Empty at the end."""
        return self.text[self.at : self.at + 1]

    def take(self, expected: str | None) -> re.Match[str] | None:
        """Step over what comes next, if it matches `expected`. None is for what the dialect does not have."""
        if expected is None:
            return None
        found = re.compile(expected, re.DOTALL).match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def take_one_of(self, meanings: Mapping[str, str]) -> str | None:
        """Step over a key that comes next, and give its meaning."""
        for written, meaning in meanings.items():
            if self.text.startswith(written, self.at):
                self.at += len(written)
                return meaning
        return None

    def refusal(self, what: str) -> TokviewError:
        return pattern_error(self._pattern, f"has {what} at position {self.at}")

    def character(self) -> str:
        r"""One character, or one class such as `\p{L}`."""
        if escape := self.take(_HEX_ESCAPE):
            digits = "".join(escape.groups(default=""))
            code = int(digits, 16)
            if code > sys.maxunicode:
                raise self.refusal("a code point out of range")
            return _escaped(chr(code))
        if own_class := self.take_one_of(self.syntax.classes):
            return own_class
        if named := self.take(_NAMED_CLASS):
            return named[0]
        if control := self.take(r"\\([nrtfvae]|0(?!\d))"):
            return _escaped(_CONTROLS[control[1]])
        if plain := self.take(r"\\([^0-9A-Za-z])|([^\\])"):
            return _escaped(plain[1] or plain[2])
        unknown = self.text[self.at : self.at + 2] or "no end"
        raise self.refusal(f"{unknown}, which tokview does not implement,")

    def bracketed_class(self, depth: int) -> str:
        """The class whose `[` has just been taken."""
        if depth > MAX_DEPTH:
            raise self.refusal("classes nested too deeply")
        opening = "[^" if self.take(r"\^") else "["
        # A `]` that comes first is a member, and does not close the class.
        members = [self._member(depth)]
        while not self.take(r"\]"):
            members.append(self._member(depth))
        return opening + "".join(members) + "]"

    def _member(self, depth: int) -> str:
        if not self.next_character:
            raise self.refusal("an unclosed [")
        if posix := self.take(r"\[:(\^?)([a-z]+):\]"):
            return self._posix_class(posix)
        if operator := self.take(self.syntax.set_operators):
            return operator[0]
        if self.syntax.set_operators and self.take(r"\["):
            return self.bracketed_class(depth + 1)
        first = self.character()
        if _is_one_character(first) and self.take(self.syntax.range_dash):
            return f"{first}-{self.character()}"
        return first

    def _posix_class(self, found: re.Match[str]) -> str:
        negation, name = found.groups()
        if name not in _POSIX_CLASSES:
            raise self.refusal(f"{found[0]}, which tokview does not implement,")
        members = f"[{_POSIX_CLASSES[name]}]"
        if self.syntax.posix_classes_are_ascii:
            members += r"&&[\0-\x7f]"
        return f"[{negation}{members}]"


def _escaped(char: str) -> str:
    if char.isascii() and char.isalnum():
        return char
    return f"\\U{ord(char):08x}"


def _is_one_character(source: str) -> bool:
    """Whether it came from `_escaped`, and is not a class."""
    return len(source) == 1 or source.startswith(r"\U")
