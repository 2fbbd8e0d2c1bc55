"""What all screens share: the text, the open families and the toggles."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.catalog.families import DEFAULT_FAMILIES, Family
from inspector.catalog.loader import load_tokenizer, needs_download
from inspector.catalog.rules import NO_RULES, UserRules
from inspector.catalog.splits import split_called, with_split
from inspector.catalog.targets import family_or_path
from inspector.display.cells import Look, View
from inspector.display.palette import DARK, LIGHT, Palette, without_colour
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.ui.settings import RememberedFamily, read_settings

if TYPE_CHECKING:
    from inspector.analysis.compare.flags import Flagger
    from inspector.analysis.learn.lessons import Lesson

MAX_FAMILIES = 8
SAMPLE = "47 + 38 = 85, said NaOH's strawberry.\n    猫 🍓 ที่ <|im_end|>"


@dataclass(eq=False)
class OpenFamily:
    # What to load it by next time; nothing for one that was trained here.
    reference: RememberedFamily | None
    tokenizer: Tokenizer
    flagger: Flagger | None = None
    is_being_audited: bool = False

    @property
    def name(self) -> str:
        return self.tokenizer.name


def _lasting_name(name: str) -> str:
    """The one name of a family or a path that holds in any folder."""
    target = resolved.target if (resolved := family_or_path(name)) else None
    if isinstance(target, Family):
        return target.name
    return str(target.absolute()) if isinstance(target, Path) else name


class Session:
    def __init__(self, text: str | None = None, rules: UserRules = NO_RULES, split: str | None = None) -> None:
        self.buffer = Buffer(SAMPLE if text is None else text)
        self.shows_sample = text is None
        self.rules = rules
        # What --split names, which every open family takes in the place of its own.
        self.split = split
        self._chain = None if split is None else split_called(split)
        self.families: list[OpenFamily] = []
        # Names to download once the app is up, and how far each download is.
        self.wanted: list[str] = []
        self.loading: dict[str, str] = {}
        self.notices: list[str] = []
        self.lessons: list[Lesson] | None = None
        self.specials: Specials = "parse"
        self.add_special = self.escaped = self.bars = False
        self.settings = read_settings()
        self.is_dark = self.settings.theme != "light"
        self._active: OpenFamily | None = None
        self._others: dict[str, Tokenizer] = {}

    @property
    def palette(self) -> Palette:
        palette = DARK if self.is_dark else LIGHT
        return without_colour(palette) if os.environ.get("NO_COLOR") else palette

    def look(self, view: View = View.TEXT) -> Look:
        return Look(self.palette, view, self.escaped, self.bars)

    @property
    def tokenizers(self) -> list[Tokenizer]:
        return [family.tokenizer for family in self.families]

    @property
    def active(self) -> OpenFamily:
        """The family that a screen about one family is about."""
        if not self.families:
            raise TokviewError("no family is open yet; Ctrl+O chooses one")
        return self._active if self._active and self._active in self.families else self.families[0]

    @active.setter
    def active(self, family: OpenFamily) -> None:
        self._active = family

    def find(self, name: str) -> OpenFamily | None:
        wanted = _lasting_name(name)
        return next((f for f in self.families if (f.reference.name if f.reference else f.name) == wanted), None)

    def check_room(self) -> None:
        if len(self.families) >= MAX_FAMILIES:
            raise TokviewError(f"up to {MAX_FAMILIES} families can be open; remove one first")

    def add(self, name: str | None, tokenizer: Tokenizer) -> None:
        self.check_room()
        source = tokenizer.spec.source
        reference = RememberedFamily(_lasting_name(name), source.like, source.pattern) if name else None
        if name and self._chain is not None:
            tokenizer = with_split(tokenizer, self._chain)
        self.families.append(OpenFamily(reference, tokenizer))
        self.notices += [f"{tokenizer.name}: {note}" for note in tokenizer.notes]

    def tokenizer_of(self, name: str) -> Tokenizer:
        """A family that is on this computer, whether or not it is open, with its own split."""
        if self._chain is None and (family := self.find(name)):
            return family.tokenizer
        if name not in self._others:
            self._others[name] = load_tokenizer(name)
        return self._others[name]

    def open_remembered(self) -> None:
        """Starting the app never downloads anything by itself."""
        for reference in self.settings.families[:MAX_FAMILIES]:
            try:
                if needs_download(reference.name):
                    raise TokviewError(f"{reference.name} is no longer on this computer")
                rules = UserRules(reference.like, reference.pattern)
                self.add(reference.name, load_tokenizer(reference.name, rules, may_download=False))
            except TokviewError as error:
                self.notices.append(str(error))
        for name in () if self.families else DEFAULT_FAMILIES:
            self.add(name, load_tokenizer(name))
