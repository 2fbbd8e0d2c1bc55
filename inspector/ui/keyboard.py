"""What the terminal sends, as keys and pastes. Textual's parser reads all but the two things that it gets wrong.

It takes an ESC inside a paste for the start of a key, and then runs the rest of the paste as keys. And it knows
Alt+S, which arrives as ESC s, only by the pause after it, so a key that is held down types "^s^s^s".
"""

import re
from collections.abc import Iterator

from textual import events
from textual._xterm_parser import XTermParser
from textual.message import Message

from inspector.text.buffer import MAX_BYTES

_ESC = "\x1b"
_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}

_READ_HERE = re.compile(
    r"""
      \x1b\[200~
    | \x1b\x1b[\[O](?P<arrow>[A-D])             # Option and an arrow, as rxvt and iTerm2 can send them.
    | \x1b(?P<character>[^\[O\x00-\x1f\x7f])    # Alt and a character. [ and O begin other keys.
    | \x1b(?=\x1b)                              # Esc, with another key right behind it.
    """,
    re.VERBOSE,
)
# The beginning of one of those, at the very end of what has arrived.
_UNFINISHED = re.compile(r"\x1b{1,2}(?:O|\[(?:20{0,2})?)?\Z")

# A lone Esc is told from the start of a sequence by the pause after it.
ESCAPE_SECONDS = 0.1
_UNFINISHED_SEQUENCE_SECONDS = 1
# Should the end of a paste get lost, the keys must come back to life.
_UNFINISHED_PASTE_SECONDS = 10


def _key_of(match: re.Match[str]) -> events.Key:
    """An Alt key carries no character, so that nothing types it."""
    if arrow := match["arrow"]:
        return events.Key(f"alt+{_ARROWS[arrow]}", None)
    character = match["character"]
    if not character:
        return events.Key("escape", _ESC)
    if character.isupper():
        return events.Key(f"alt+shift+{character.lower()}", None)
    return events.Key(f"alt+{character}", None)


class Keyboard:
    def __init__(self) -> None:
        self._parser = XTermParser()
        # What cannot be told until more arrives.
        self._held = ""
        self._is_in_paste = False
        self._pasted: list[str] = []
        self._pasted_length = 0

    def feed(self, text: str) -> Iterator[Message]:
        text = self._held + text
        self._held = ""
        while text:
            if self._is_in_paste:
                pasted, end, text = text.partition(_PASTE_END)
                yield from self._read_paste(pasted, is_whole=bool(end))
            else:
                keys, start, text = text.partition(_PASTE_START)
                yield from self._read_keys(keys + start)

    def pause(self, seconds: float) -> Iterator[Message]:
        """Nothing has arrived for this long."""
        yield from self._parser.tick()
        if self._is_in_paste:
            if seconds >= _UNFINISHED_PASTE_SECONDS:
                yield from self._read_paste(self._take_held(), is_whole=True)
        elif not self._held.strip(_ESC):
            for _ in self._take_held():
                yield events.Key("escape", _ESC)
        elif seconds >= _UNFINISHED_SEQUENCE_SECONDS:
            self._held = ""

    def _take_held(self) -> str:
        held = self._held
        self._held = ""
        return held

    def _read_keys(self, text: str) -> Iterator[Message]:
        if unfinished := _UNFINISHED.search(text):
            self._held = unfinished[0]
            text = text[: unfinished.start()]
        done = 0
        for match in _READ_HERE.finditer(text):
            yield from self._parse(text[done : match.start()])
            done = match.end()
            if match[0] == _PASTE_START:
                self._is_in_paste = True
            else:
                yield _key_of(match)
        yield from self._parse(text[done:])

    def _parse(self, text: str) -> Iterator[Message]:
        # To the parser, an empty text is the end of all input.
        if text:
            yield from self._parser.feed(text)

    def _read_paste(self, text: str, *, is_whole: bool) -> Iterator[Message]:
        if not is_whole:
            # The mark that ends the paste may be split between two reads.
            self._held = text[-len(_PASTE_END) :]
            text = text[: -len(_PASTE_END)]
        # A paste that is already too large will be refused, so the rest of it need not fill the memory.
        if self._pasted_length <= MAX_BYTES:
            self._pasted.append(text)
            self._pasted_length += len(text)
        if is_whole:
            yield events.Paste("".join(self._pasted))
            self._is_in_paste = False
            self._pasted = []
            self._pasted_length = 0
