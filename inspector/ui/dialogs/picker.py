"""Adds, removes and reorders the open families."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from inspector.catalog.families import families
from inspector.catalog.local import local_models
from inspector.display.escape import one_line
from inspector.errors import TokviewError
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.messages import FamiliesChanged, FamilyPicked
from inspector.ui.notices import complain
from inspector.ui.session import Session
from inspector.ui.widgets.field import Field
from inspector.ui.widgets.lines import fitted

# The label and the description share a row's first cells.
_ROW_CELLS = 48
_FAMILY_LABEL_CELLS = 18
_TYPED_DESCRIPTION = "open this path or repo"
_GAP_CELLS = 2


class _Candidate(NamedTuple):
    # What to load it by.
    name: str
    label: str
    description: str
    whereabouts: str
    aliases: Sequence[str] = ()
    label_cells: int = _ROW_CELLS - _GAP_CELLS

    @property
    def search_words(self) -> list[str]:
        words = [self.name, self.label, self.description, self.whereabouts, *self.aliases]
        return [word.lower() for word in words]


def _catalog_candidates() -> dict[str, _Candidate]:
    candidates = {}
    for name, family in families().items():
        whereabouts = family.state if family.is_here else "download"
        candidates[name] = _Candidate(name, name, family.models, whereabouts, family.aliases, _FAMILY_LABEL_CELLS)
    return candidates


def _matching(candidates: list[_Candidate], query: str) -> list[_Candidate]:
    """Exact matches come first. What was typed comes last, in case it is a path or a repo."""
    exact = []
    partial = []
    for candidate in candidates:
        words = candidate.search_words
        if query.lower() in words:
            exact.append(candidate)
        elif any(query.lower() in word for word in words):
            partial.append(candidate)
    found = exact + partial
    if all(candidate.name != query for candidate in found):
        label_cells = _ROW_CELLS - _GAP_CELLS - len(_TYPED_DESCRIPTION)
        found.append(_Candidate(query, query, _TYPED_DESCRIPTION, "", label_cells=label_cells))
    return found


class Picker(Dialog[None]):
    HINT = "enter add or remove · shift+↑↓ reorder · esc done"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "highlight(-1)", priority=True),
        Binding("down", "highlight(1)", priority=True),
        Binding("shift+up,ctrl+up", "reorder(-1)", priority=True),
        Binding("shift+down,ctrl+down", "reorder(1)", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__("Families")
        self._session = session
        self._local = {model.name: _Candidate(model.name, model.name, "", model.store) for model in local_models()}
        self._search = Field(placeholder="Search, or type a path or a Hugging Face repo id")
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._names: list[str] = []

    def contents(self) -> ComposeResult:
        yield self._search
        yield self._list

    def on_mount(self) -> None:
        self._show(highlighted=None)

    def on_session_changed(self) -> None:
        self._show(self._highlighted)

    def on_input_changed(self) -> None:
        self._show(highlighted=None)

    def on_input_submitted(self) -> None:
        self._add_or_remove()

    def on_option_list_option_selected(self) -> None:
        self._add_or_remove()

    def action_highlight(self, direction: int) -> None:
        row = self._list.highlighted or 0
        self._list.highlighted = (row + direction) % len(self._names)

    def action_reorder(self, direction: int) -> None:
        family = self._session.find(self._highlighted or "")
        if not family:
            return
        open_families = self._session.families
        new_place = max(open_families.index(family) + direction, 0)
        open_families.remove(family)
        open_families.insert(new_place, family)
        self.post_message(FamiliesChanged(is_picked=True))

    @property
    def _highlighted(self) -> str | None:
        row = self._list.highlighted
        if row is None or row >= len(self._names):
            return None
        return self._names[row]

    def _candidates(self) -> list[_Candidate]:
        """The open ones come first."""
        by_name = {}
        for family in self._session.families:
            by_name[family.key] = _Candidate(family.key, family.name, "", "open")
        by_name.update(_catalog_candidates())
        by_name.update(self._local)
        candidates = list(by_name.values())
        if query := self._search.value.strip():
            return _matching(candidates, query)
        return candidates

    def _show(self, highlighted: str | None) -> None:
        candidates = self._candidates()
        self._names = [candidate.name for candidate in candidates]
        self._list.set_options(map(self._row, candidates))
        self._list.highlighted = 0
        if highlighted in self._names:
            self._list.highlighted = self._names.index(highlighted)

    def _row(self, candidate: _Candidate) -> Text:
        palette = self._session.palette
        row = Text()
        if family := self._session.find(candidate.name):
            place = self._session.families.index(family) + 1
            row.append(f"✓ {place} ", palette.good)
        else:
            row.append("    ")
        row.append(fitted(one_line(candidate.label), candidate.label_cells))
        row.append(fitted(candidate.description, _ROW_CELLS - candidate.label_cells) + " ", palette.muted)
        row.append(self._session.loading.get(candidate.name, candidate.whereabouts), palette.muted)
        return row

    def _add_or_remove(self) -> None:
        name = self._highlighted or ""
        family = self._session.find(name)
        try:
            if not family:
                self._session.check_room()
                self.post_message(FamilyPicked(name))
            elif len(self._session.families) == 1:
                raise TokviewError("one family has to stay open; add another first")
            else:
                self._session.families.remove(family)
                self.post_message(FamiliesChanged(is_picked=True))
        except TokviewError as error:
            complain(self.app, error)
        with self._search.prevent(Input.Changed):
            self._search.value = ""
        self._show(highlighted=name)
