r"""Reads a pattern in its own dialect. The same text means different things in each:

`\p{N}{1,3}+` is possessive for tiktoken and a repeat of a repeat for Oniguruma, and `$` ends the text for one and a
line for the other. A construct that is not known here is refused, never passed on to mean something else.
"""

import re
from itertools import pairwise

from inspector.engine.patterns.tree import Anchor, Atom, Group, Node, Repeat, unrolled_size
from inspector.engine.spec import Pattern
from inspector.errors import TokviewError

_MAX_DEPTH = 40
_MAX_COUNT = 10_000
_MAX_UNROLLED = 50_000
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v", "a": "\a", "e": "\x1b", "0": "\0"}
_COUNTS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_TEXT_ANCHORS = {"^": r"\A", "$": r"\Z", r"\A": r"\A", r"\z": r"\Z", r"\b": r"\b", r"\B": r"\B", r"\Z": r"(?=\n?\Z)"}
# Oniguruma's word characters leave out the two joiners and, outside brackets, take in ² and ½ and their like.
_WORD_IN_BRACKETS = r"[\w--[\u200c\u200d]]"
_WORD = rf"[{_WORD_IN_BRACKETS}\xb2\xb3\xb9\xbc-\xbe]"
_BOUNDARY = f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_ONIGURUMA_ANCHORS = {r"\b": _BOUNDARY, r"\B": f"(?!{_BOUNDARY})"}
_LINE_ANCHORS = {"^": r"(?:\A|(?<=\n)(?!\Z))", "$": r"(?m:$)"}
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
_HEX_ESCAPE = r"\\(?:[xu]\{([0-9a-fA-F]{1,6})\}|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8}))"
_ONIGURUMA_CLASSES = {
    r"\h": "[0-9a-fA-F]",
    r"\H": "[^0-9a-fA-F]",
    r"\w": _WORD_IN_BRACKETS,
    r"\W": f"[^{_WORD_IN_BRACKETS}]",
}
# llama.cpp matches with the C++ library, whose own classes are ASCII.
_LLAMA_CPP_CLASSES = {r"\d": "[0-9]"}


def parse(pattern: Pattern) -> Group:
    return _Parser(pattern).whole()


def _escaped(char: str) -> str:
    return char if char.isascii() and char.isalnum() else f"\\U{ord(char):08x}"


class _Parser:
    def __init__(self, pattern: Pattern) -> None:
        self.text, self.dialect = pattern.source, pattern.dialect
        self.at = 0
        self.flags: frozenset[str] = frozenset()

    def whole(self) -> Group:
        tree = self.group(":", 0)
        if self.at < len(self.text):
            raise self.refusal("an unmatched )")
        if unrolled_size(tree) > _MAX_UNROLLED:
            raise self.refusal("counts that multiply to too many")
        return tree

    def refusal(self, what: str) -> TokviewError:
        return TokviewError(f"the pattern {self.text[:80]!r} has {what} at position {self.at}")

    def take(self, expected: str) -> re.Match[str] | None:
        if found := re.compile(expected, re.DOTALL).match(self.text, self.at):
            self.at = found.end()
        return found

    def group(self, kind: str, depth: int) -> Group:
        if depth > _MAX_DEPTH:
            raise self.refusal("groups nested too deeply")
        branches: list[list[Node]] = [[]]
        bars = [self.at - 1]
        while self.at < len(self.text) and self.text[self.at] != ")":
            if self.take(r"\|"):
                branches.append([])
                bars.append(self.at - 1)
            elif switch := self.take(r"\(\?([ims]*)-?([ims]*)\)"):
                self.switch_flags(switch)
            else:
                branches[-1].append(self.repeated(self.element(depth)))
        written = tuple(self.text[bar + 1 : end] for bar, end in pairwise([*bars, self.at]))
        return Group(kind, tuple(map(tuple, branches)), written)

    def switch_flags(self, switch: re.Match[str]) -> None:
        meanings = str.maketrans("m", "s" if self.dialect == "oniguruma" else "m")
        self.flags = self.flags.union(switch[1].translate(meanings)).difference(switch[2].translate(meanings))

    def element(self, depth: int) -> Node:
        if self.take(r"\("):
            return self.parenthesis(depth + 1)
        if anchor := self.take(r"[$^]|\\[AzZbB]"):
            anchors = _TEXT_ANCHORS | (_LINE_ANCHORS if self.dialect == "oniguruma" or "m" in self.flags else {})
            return Anchor((anchors | (_ONIGURUMA_ANCHORS if self.dialect == "oniguruma" else {}))[anchor[0]])
        if self.dialect == "oniguruma" and (word := self.take(r"\\[wW]")):
            return Atom(_WORD if word[0] == r"\w" else f"[^{_WORD}]")
        if self.take(r"\."):
            return Atom("(?s:.)" if "s" in self.flags else r"[^\n]")
        if self.text[self.at] in _COUNTS:
            raise self.refusal("nothing to repeat")
        source = self.character_class(depth) if self.take(r"\[") else self.character()
        if "i" not in self.flags:
            return Atom(source)
        # To `regex` alone, Turkish İ and ı are cases of i.
        may_hold_i = re.search("[iI-]", source)
        return Atom(rf"(?:(?![\u0130\u0131])(?i:{source})|{source})" if may_hold_i else f"(?i:{source})")

    def parenthesis(self, depth: int) -> Group:
        outer_flags, kind = self.flags, ":"
        if switch := self.take(r"\?([ims]*)-?([ims]*):"):
            self.switch_flags(switch)
        elif sign := self.take(r"\?(<?[=!]|>)"):
            kind = sign[1]
        elif not self.take(r"\?P?<\w+>") and self.take(r"\?"):
            raise self.refusal("a kind of group that tokview does not implement")
        group = self.group(kind, depth)
        if not self.take(r"\)"):
            raise self.refusal("an unclosed (")
        self.flags = outer_flags
        return group

    def repeated(self, node: Node) -> Node:
        for _ in range(_MAX_DEPTH):
            if sign := self.take(r"([?*+])([?+]?)"):
                node = Repeat(node, *_COUNTS[sign[1]], sign[2])
            elif counts := self.take(r"\{(?=,?\d)(\d{0,9})(,?)(\d{0,9})\}"):
                least = int(counts[1] or 0)
                most = (int(counts[3]) if counts[3] else None) if counts[2] else least
                if max(least, most or 0) > _MAX_COUNT:
                    raise self.refusal(f"a count over {_MAX_COUNT}")
                modes = "[?+]" if self.dialect != "oniguruma" else r"\?" if counts[2] else ""
                mode = self.take(modes)
                node = Repeat(node, least, most, mode[0] if mode else "")
            else:
                return node
        raise self.refusal("repeats nested too deeply")

    def character(self) -> str:
        """One character, or one class such as `\\p{L}`."""
        if code := self.take(_HEX_ESCAPE):
            value = int(next(filter(None, code.groups())), 16)
            if value > 0x10FFFF:
                raise self.refusal("a code point out of range")
            return _escaped(chr(value))
        if named := self.take(
            r"\\(?:[pP](?:\{[\w ^=-]+\}|[A-Z])|[sSdDwW])" + r"|\\[hH]" * (self.dialect == "oniguruma")
        ):
            differences = {"oniguruma": _ONIGURUMA_CLASSES, "llama.cpp": _LLAMA_CPP_CLASSES}.get(self.dialect, {})
            return differences.get(named[0], named[0])
        if control := self.take(r"\\([nrtfvae]|0(?!\d))"):
            return _escaped(_CONTROLS[control[1]])
        if plain := self.take(r"\\([^0-9A-Za-z])|([^\\])"):
            return _escaped(plain[1] or plain[2])
        raise self.refusal(f"{self.text[self.at : self.at + 2] or 'no end'}, which tokview does not implement,")

    def character_class(self, depth: int) -> str:
        if depth > _MAX_DEPTH:
            raise self.refusal("classes nested too deeply")
        negation = "^" if self.take(r"\^") else ""
        operators = {"oniguruma": "&&", "tiktoken": "&&|--|~~"}.get(self.dialect)
        parts: list[str] = []
        while not (parts and self.take(r"\]")):
            if self.at == len(self.text):
                raise self.refusal("an unclosed [")
            if posix := self.take(r"\[:(\^?)([a-z]+):\]"):
                if posix[2] not in _POSIX_CLASSES:
                    raise self.refusal(f"{posix[0]}, which tokview does not implement,")
                only_ascii = r"&&[\0-\x7f]" * (self.dialect != "oniguruma")
                parts.append(f"[{posix[1]}[{_POSIX_CLASSES[posix[2]]}]{only_ascii}]")
            elif operators and (operator := self.take(operators)):
                parts.append(operator[0])
            elif operators and self.take(r"\["):
                parts.append(self.character_class(depth + 1))
            else:
                first = self.character()
                is_single = len(first) == 1 or first.startswith(r"\U")
                is_range = is_single and self.take(r"-(?![\]\[])" + "(?!-)" * (self.dialect == "tiktoken"))
                parts.append(f"{first}-{self.character()}" if is_range else first)
        return f"[{negation}{''.join(parts)}]"
