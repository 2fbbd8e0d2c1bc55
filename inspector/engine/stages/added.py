"""Added tokens, which are matched whole before the text is split."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from inspector.engine.literals import Literals
from inspector.engine.memo import Memo
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.records import record, width
from inspector.engine.spec import AddedToken, Pattern
from inspector.engine.stages.rewrite import WHITESPACE
from inspector.engine.stages.stage import Position, Rest

_WORD_CHARACTER = Pattern(r"\w", "tiktoken")
# Blots out text that a token has taken. It is a lone surrogate, which no token holds.
_TAKEN = "\ud800"


class AddedTokens:
    def __init__(self, tokens: Mapping[str, AddedToken], *, parse_special: bool, longest_first: bool) -> None:
        # In `tokenizers` a special token that is read as text still hides the tokens inside it. llama.cpp, which takes
        # the longest first, does not look for it at all.
        if longest_first and not parse_special:
            tokens = {content: token for content, token in tokens.items() if not token.special}
        self.tokens = tokens
        self._parse_special = parse_special
        self._longest_first = longest_first
        self._literals = Literals(tokens)
        self._in_some_token = Memo(lambda pair: pair in self._all_texts)

    def run(self, text: str, position: Position, rest: Rest) -> bytes:
        records = []
        for id, start, end in self.parts(text):
            if id is None:
                records.append(rest.run(text[start:end], position))
            else:
                records.append(record(id, width(text[start:end])))
            position = Position.PIECE_START
        return b"".join(records)

    def parts(self, text: str) -> Iterator[tuple[int | None, int, int]]:
        """The id, start and end of each token, and of the text between them, whose id is None."""
        done = 0
        for found_at, content in self._matches(text):
            token = self.tokens[content]
            start = found_at
            end = found_at + len(content)
            # A token that strips takes in the blanks beside it.
            blanks = string.whitespace if token.ascii_spaces else WHITESPACE
            if token.lstrip:
                start = done + len(text[done:start].rstrip(blanks))
            while token.rstrip and end < len(text) and text[end] in blanks:
                end += 1
            if token.lstrip and end <= done and not self._longest_first:
                # The token before took all of this one as blanks, and `tokenizers` leaves out what is empty.
                continue

            if start > done:
                yield None, done, start
            # The token before may have taken blanks that this one starts with.
            yield token.id, max(start, done), max(end, done)
            done = max(end, done)
        if done < len(text):
            yield None, done, len(text)

    def _matches(self, text: str) -> Iterator[tuple[int, str]]:
        """Where each token starts, and its text."""
        candidates: Iterable[tuple[int, str]]
        if self._longest_first:
            candidates = self._by_length(text)
        else:
            candidates = self._literals.find(text)
        for start, content in candidates:
            token = self.tokens[content]
            if token.special and not self._parse_special:
                continue
            if token.single_word and _touches_a_word(text, start, start + len(content)):
                continue
            yield start, content

    def _by_length(self, text: str) -> list[tuple[int, str]]:
        """The longest token takes its places first: in "abcd", a token "bcd" wins over a token "ab"."""
        found: list[tuple[int, str]] = []
        while present := {content for _, content in self._literals.find(text, overlapping=True)}:
            longest = max(map(width, present))
            for content in sorted(present):
                if width(content) == longest:
                    places = re.finditer(re.escape(content), text)
                    found += [(place.start(), content) for place in places]
                    text = text.replace(content, _TAKEN * len(content))
        return sorted(found)

    def clear_context(self, left: str, right: str) -> tuple[str, str]:
        """As much of the text on each side of a cut as no token can touch. A side is empty if one can touch the cut.

        If no token lies across the cut, one on the left has ended by the last character there that can end one, and
        one on the right starts no sooner than the first that can start one.
        With only the token <s>, the sides "a>bc" and "de<f" are clear for "bc" and "de".
        """
        if self._may_lie_across(left, right[0]):
            return "", ""
        start = len(left)
        while start > 0 and left[start - 1] not in self._last_characters:
            start -= 1
        end = 0
        while end < len(right) and right[end] not in self._first_characters:
            end += 1
        return left[start:], right[:end]

    def _may_lie_across(self, left: str, next_character: str) -> bool:
        """Such a token takes the next character, and either starts within the left side or holds all of it."""
        # The first test keeps out of the memo the countless pairs of a text such as random emoji.
        if next_character not in self._all_characters or not self._in_some_token[left[-1] + next_character]:
            return False
        stretch = left + next_character
        starts_within = any("\0" + stretch[at:] in self._all_texts for at in range(len(left)))
        return starts_within or stretch in self._all_texts

    @cached_property
    def _all_texts(self) -> str:
        return "\0" + "\0".join(self.tokens)

    @cached_property
    def _all_characters(self) -> set[str]:
        return set(self._all_texts)

    @cached_property
    def _first_characters(self) -> set[str]:
        """What the stretch of text that a token takes can start with."""
        characters = {content[0] for content in self.tokens}
        if any(token.lstrip for token in self.tokens.values()):
            characters.update(WHITESPACE)
        return characters

    @cached_property
    def _last_characters(self) -> set[str]:
        characters = {content[-1] for content in self.tokens}
        if any(token.rstrip for token in self.tokens.values()):
            characters.update(WHITESPACE)
        return characters


def _touches_a_word(text: str, start: int, end: int) -> bool:
    neighbours = text[start - 1 : start] + text[end : end + 1]
    return bool(matcher_for(_WORD_CHARACTER).matches(neighbours))
