"""SentencePiece's normaliser, whose rules `tokenizers` applies by grapheme and everyone else by longest match."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import regex

from inspector.engine.memo import Memo
from inspector.engine.records import utf8
from inspector.engine.spec import Charsmap
from inspector.engine.stages.replacements import Replacement, Rewritten, apply_replacements
from inspector.engine.stages.rewrite import Rewriter
from inspector.engine.stages.stage import Position
from inspector.engine.stages.trie import RuleTrie
from inspector.engine.tables import class_body

# `tokenizers` looks a grapheme up whole only if it has fewer bytes than this.
_SHORT_GRAPHEME = 6
_LONGEST_RULE = 64
_PRINTABLE_ASCII = range(ord(" "), ord("~") + 1)
_NEVER_MATCHES = "(?!)"
# Flags come first because `\X` counts back through every flag before them.
_GRAPHEME = regex.compile(r"\p{GCB=RI}{2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*|\X")
# A grapheme always ends between two characters if neither is one of these.
STICKY = regex.compile(
    r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=L}\p{GCB=V}\p{GCB=T}\p{GCB=RI}\r]"
)


class CharsmapNormalizer(Rewriter):
    def __init__(self, step: Charsmap) -> None:
        self.step = step
        self.trie = RuleTrie(step.blob)
        self._keep = _any_of(step.keep)
        self._keep_together = _any_of([text for text in step.keep if len(text) > 1])
        self._replacements_in = Memo(self._by_grapheme if step.by_grapheme else self._by_longest_match)
        self._normalized = Memo(self._normalize_grapheme)

    def rewrite(self, text: str, position: Position) -> Rewritten:
        replacements = []
        replacements_in = self._replacements_in
        for stretch in self._suspects.finditer(text, concurrent=False):
            for start, end, new in replacements_in[stretch[0]]:
                offset = stretch.start()
                replacements.append((offset + start, offset + end, new))
        return apply_replacements(text, replacements)

    def kept_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The longest text that no rule may change, from each place at which there is one of several characters."""
        at = 0
        while kept := self._keep_together.search(text, at):
            yield kept.span()
            at = kept.start() + 1

    def keeps_apart(self, left: str, right: str) -> bool:
        if self.step.by_grapheme:
            return not STICKY.search(left + right)
        return utf8(right)[0] not in self._reached

    @cached_property
    def _reached(self) -> set[int]:
        """The bytes that a rule, or a text that is kept from the rules, may reach from the left."""
        if self.step.by_grapheme:
            return set()
        return {*self.trie.later_bytes(), *"".join(self.step.keep).encode()}

    @cached_property
    def _plain(self) -> str:
        """The ASCII characters that no rule changes alone, or reaches from the left."""
        plain = []
        for byte in _PRINTABLE_ASCII:
            has_own_rule = any(self.trie.prefixes(bytes([byte])))
            if byte not in self._reached and not has_own_rule:
                plain.append(chr(byte))
        return "".join(plain)

    @cached_property
    def _suspects(self) -> "regex.Pattern[str]":
        """The stretches in which a rule could apply, so that plain ASCII is skipped at the speed of a search.

        Each is a run of characters that are not plain, with the plain one before it: "e" and an accent may join.
        """
        plain = _NEVER_MATCHES
        other = "."
        if self._plain:
            # `regex` tries a class's members one by one, so they go in as ranges.
            members = class_body(_as_ranges(self._plain))
            plain = f"[{members}]"
            other = f"[^{members}]"
        # A few characters draw the next one into their grapheme, even if it is plain.
        drawn_in = rf"(?<=\p{{GCB=Prepend}}).{other}*+"
        return regex.compile(rf"(?s){plain}?{other}++(?:{drawn_in})*+")

    def _by_longest_match(self, text: str) -> list[Replacement]:
        replacements = []
        at = 0
        while at < len(text):
            ahead = utf8(text[at : at + _LONGEST_RULE])
            if kept := self._keep.match(text, at):
                at = kept.end()
            elif rules := list(self.trie.prefixes(ahead)):
                length, new = rules[-1]
                old = ahead[:length].decode(errors="replace")
                replacements.append((at, at + len(old), new))
                at += len(old)
            else:
                at += 1
        return replacements

    def _by_grapheme(self, text: str) -> list[Replacement]:
        graphemes = _GRAPHEME.findall(text, concurrent=False)
        # Most stretches have no change, and this finds that out without a loop in Python.
        normalized = list(map(self._normalized.__getitem__, graphemes))
        if normalized == graphemes:
            return []
        replacements = []
        start = 0
        for old, new in zip(graphemes, normalized):
            end = start + len(old)
            if new != old:
                replacements.append((start, end, new))
            start = end
        return replacements

    def _normalize_grapheme(self, grapheme: str) -> str:
        """The shortest rule replaces the whole of a short grapheme; a long one goes a character at a time."""
        data = utf8(grapheme)
        if len(data) < _SHORT_GRAPHEME:
            for _, replacement in self.trie.prefixes(data):
                return replacement
        if len(grapheme) == 1:
            return grapheme
        return "".join(map(self._normalized.__getitem__, grapheme))


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(texts, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or _NEVER_MATCHES)


def _as_ranges(characters: str) -> list[tuple[int, int]]:
    """The first and last code of each run, in characters that are in order.

    >>> _as_ranges("abcx")
    [(97, 99), (120, 120)]
    """
    codes = list(map(ord, characters))
    firsts = [code for code in codes if code - 1 not in codes]
    lasts = [code for code in codes if code + 1 not in codes]
    return list(zip(firsts, lasts))
