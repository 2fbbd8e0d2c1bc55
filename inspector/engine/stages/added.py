"""Added tokens, which are matched whole before the text is split."""

import re
import string
from collections.abc import Iterator, Mapping
from functools import cached_property

from inspector.engine.literals import Literals
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.records import record, width
from inspector.engine.spec import AddedToken, Pattern
from inspector.engine.stages.rewrite import WHITESPACE
from inspector.engine.stages.stage import Position, Rest

_WORD = Pattern(r"\w", "tiktoken")
_TAKEN = "\ud800"


class AddedTokens:
    def __init__(self, tokens: Mapping[str, AddedToken], *, parse_special: bool, longest_first: bool) -> None:
        # In `tokenizers` a special token that is read as text still hides the tokens inside it.
        self._tokens = {text: t for text, t in tokens.items() if parse_special or not (t.special and longest_first)}
        self._parse_special = parse_special
        self._longest_first = longest_first
        self._literals = Literals(self._tokens)

    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        records, done = list[bytes](), 0
        for start, end, token in self._matches(text):
            blanks = string.whitespace if token.ascii_spaces else WHITESPACE
            if token.lstrip:
                start = done + len(text[done:start].rstrip(blanks))
            if start > done:
                records.append(rest.run(text[done:start], Position.PIECE_START if records else position))
            while token.rstrip and end < len(text) and text[end] in blanks:
                end += 1
            records.append(record(token.id, width(text[max(start, done) : end])))
            done = max(done, end)
        if done < len(text):
            records.append(rest.run(text[done:], Position.PIECE_START if records else position))
        return b"".join(records)

    def _matches(self, text: str) -> Iterator[tuple[int, int, AddedToken]]:
        for start, content in self._by_length(text) if self._longest_first else self._literals.find(text):
            token, end = self._tokens[content], start + len(content)
            if token.special and not self._parse_special:
                continue
            if not (token.single_word and matcher_for(_WORD).matches(text[start - 1 : start] + text[end : end + 1])):
                yield start, end, token

    def _by_length(self, text: str) -> list[tuple[int, str]]:
        found: list[tuple[int, str]] = []
        while present := {content for _, content in self._literals.find(text, overlapping=True)}:
            longest = max(map(width, present))
            for content in sorted(content for content in present if width(content) == longest):
                found += [(at.start(), content) for at in re.finditer(re.escape(content), text)]
                text = text.replace(content, _TAKEN * len(content))
        return sorted(found)

    @cached_property
    def _inner_pairs(self) -> set[str]:
        return {content[at : at + 2] for content in self._tokens for at in range(len(content) - 1)}

    @cached_property
    def _outer_characters(self) -> tuple[set[str], set[str]]:
        """What the stretch of text that a token takes can start with, and end with."""
        firsts, lasts = {content[0] for content in self._tokens}, {content[-1] for content in self._tokens}
        if any(token.lstrip for token in self._tokens.values()):
            firsts.update(WHITESPACE)
        if any(token.rstrip for token in self._tokens.values()):
            lasts.update(WHITESPACE)
        return firsts, lasts

    def clear_context(self, left: str, right: str) -> tuple[str, str]:
        """As much of the text on each side of a cut as no token can touch. A side is empty if one can touch the cut."""
        if left[-1] + right[0] in self._inner_pairs:
            return "", ""
        firsts, lasts = self._outer_characters
        start = max((at + 1 for at, char in enumerate(left) if char in lasts), default=0)
        end = next((at for at, char in enumerate(right) if char in firsts), len(right))
        return left[start:], right[:end]
