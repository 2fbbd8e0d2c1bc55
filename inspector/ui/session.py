"""What all screens share: the texts, the open families and the toggles. It outlives the app, should that fail."""

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.catalog.families import DEFAULT_FAMILIES, Family
from inspector.catalog.loader import load_tokenizer, needs_download
from inspector.catalog.rules import NO_RULES, UserRules
from inspector.catalog.splits import split_called, with_split
from inspector.catalog.targets import family_or_path
from inspector.display.cells import Look, View
from inspector.display.depths import app_palette
from inspector.display.palette import LIGHT, Palette
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.families import OpenFamily
from inspector.ui.navigation import ScreenName
from inspector.ui.settings import RememberedFamily, read_settings
from inspector.ui.texts import Texts

if TYPE_CHECKING:
    from inspector.analysis.learn.lessons import Lesson

MAX_FAMILIES = 8
SAMPLE = "47 + 38 = 85, said the strawberry: 猫"


def _lasting_name(name: str) -> str:
    """The one name of a family or a path that holds in any folder."""
    resolved = family_or_path(name)
    if resolved and isinstance(resolved.target, Family):
        return resolved.target.name
    if resolved and isinstance(resolved.target, Path):
        return str(resolved.target.absolute())
    return name


class Session:
    def __init__(self, text: str | None = None, rules: UserRules = NO_RULES, split: str | None = None) -> None:
        self.texts = Texts()
        if text is not None:
            self.texts.give(ScreenName.COMPARE, text)
        # The text on Compare.
        self.buffer = self.texts.buffer_for(ScreenName.COMPARE, SAMPLE)
        self.document = self.texts.document_of(self.buffer)
        # That text as it was given or opened, from which the titles measure changes. None if it was typed here.
        self.opened_data = None if text is None else self.document.saved_data

        self.families: list[OpenFamily] = []
        self._active: OpenFamily | None = None
        self._unopened: dict[str, Tokenizer] = {}
        self.rules = rules
        # What --split names, which every open family takes in the place of its own.
        self.split = split
        self._split_steps = None if split is None else split_called(split)
        # Names to download once the app is up, and how far each download is.
        self.wanted: list[str] = []
        self.loading: dict[str, str] = {}
        # To be shown once the app is up.
        self.notices: list[str] = []
        # As notices, but nothing is amiss.
        self.tips: list[str] = []

        # A folder or a data set for the Data screen to open when it is next shown.
        self.data_path: Path | None = None

        self.lessons: list[Lesson] | None = None
        self.lesson_number = 0

        self.settings = read_settings()
        self.is_dark = self.settings.theme != LIGHT.name
        self.specials: Specials = "parse"
        self.add_special = False
        self.escaped = False
        self.bars = False
        # A budget in tokens.
        self.limit: int | None = None

    @property
    def shows_sample(self) -> bool:
        return not self.texts.is_own(ScreenName.COMPARE)

    @property
    def text_name(self) -> str:
        """The title of the text on Compare."""
        return self.document.title("Sample" if self.shows_sample else "Text")

    @property
    def palette(self) -> Palette:
        return app_palette(is_dark=self.is_dark)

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
        if self._active and self._active in self.families:
            return self._active
        return self.families[0]

    @active.setter
    def active(self, family: OpenFamily) -> None:
        self._active = family

    def find(self, name: str) -> OpenFamily | None:
        key = _lasting_name(name)
        for family in self.families:
            if family.key == key:
                return family
        return None

    def check_room(self) -> None:
        if len(self.families) >= MAX_FAMILIES:
            raise TokviewError(f"up to {MAX_FAMILIES} families can be open; remove one first")

    def add(self, name: str | None, tokenizer: Tokenizer) -> None:
        """A family that was trained here has no name to be loaded by, and keeps its own split."""
        self.check_room()
        reference = None
        if name:
            source = tokenizer.spec.source
            reference = RememberedFamily(_lasting_name(name), source.like, source.pattern)
            if self._split_steps is not None:
                tokenizer = with_split(tokenizer, self._split_steps)
        self.families.append(OpenFamily(reference, tokenizer))
        self.notices += [f"{tokenizer.name}: {note}" for note in tokenizer.notes]

    def tokenizer_of(self, name: str) -> Tokenizer:
        """A family that is on this computer, whether or not it is open, with its own split."""
        family = self.find(name)
        if family and self._split_steps is None:
            return family.tokenizer
        if name not in self._unopened:
            self._unopened[name] = load_tokenizer(name)
        return self._unopened[name]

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
        if not self.families:
            for name in DEFAULT_FAMILIES:
                self.add(name, load_tokenizer(name))
