"""Adds, removes and reorders the open families."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList

from inspector.catalog.families import families
from inspector.catalog.local import local_models
from inspector.display.escape import one_line
from inspector.errors import TokviewError
from inspector.ui.dialogs.basic import PRINTABLE, Dialog
from inspector.ui.widgets.lines import fitted

if TYPE_CHECKING:
    from inspector.ui.app import Tokview


_NAME_CELLS = 16


class Picker(Dialog):
    HINT = "enter add or remove · shift+↑↓ reorder · esc done"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", priority=True),
        Binding("down", "step(1)", priority=True),
        Binding("shift+up,ctrl+up", "reorder(-1)", priority=True),
        Binding("shift+down,ctrl+down", "reorder(1)", priority=True),
    ]

    def __init__(self, app: Tokview) -> None:
        super().__init__("Families")
        self._tokview, self._session = app, app.session
        self._local = local_models()
        self._search = Input(
            placeholder="Search, or type a path or a Hugging Face repo id", compact=True, restrict=PRINTABLE
        )
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._names: list[str] = []

    def contents(self) -> ComposeResult:
        yield self._search
        yield self._list

    def on_mount(self) -> None:
        self.update()

    def _candidates(self) -> dict[str, tuple[str, str, str]]:
        """By what to load: a label, a description, and where it is. The open ones come first."""
        known = {f.name: (f.name, f.models, f.state.replace("not yet", "download")) for f in families().values()}
        known |= {model.name: (model.name, "", model.store) for model in self._local}
        opened = {(f.reference.name if f.reference else f.name): (f.name, "", "open") for f in self._session.families}
        rows = {name: known.get(name, row) for name, row in opened.items()} | known
        query = self._search.value.strip()

        def words(name: str) -> list[str]:
            return [
                word.lower() for word in (name, *rows[name], *(families()[name].aliases if name in families() else ()))
            ]

        fitting = [name for name in rows if any(query.lower() in word for word in words(name))]
        found = {
            name: rows[name]
            for name in sorted(fitting, key=lambda name: query.lower() not in words(name) and bool(query))
        }
        return found if not query or query in found else found | {query: (query, "open this path or repo", "")}

    def update(self, keep: str | None = None) -> None:
        session, palette, candidates = self._session, self._session.palette, self._candidates()
        keep = keep or self._highlighted
        self._names, options = list(candidates), []
        for name, (label, description, where) in candidates.items():
            family = session.find(name)
            mark = (f"✓ {session.families.index(family) + 1} ", palette.good) if family else ("    ", "")
            width = _NAME_CELLS if description and name in families() else 44 - len(description)
            text = fitted(one_line(label), width + 2), (fitted(description, 46 - width) + " ", palette.muted)
            options.append(Text.assemble(mark, *text, (session.loading.get(name, where), palette.muted)))
        self._list.set_options(options)
        self._list.highlighted = self._names.index(keep) if keep in self._names else 0

    @property
    def _highlighted(self) -> str | None:
        at = self._list.highlighted
        return self._names[at] if at is not None and at < len(self._names) else None

    def on_input_changed(self) -> None:
        self._names = []
        self.update()

    def action_step(self, direction: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + direction) % len(self._names)

    def action_reorder(self, direction: int) -> None:
        open_families = self._session.families
        if family := self._session.find(self._highlighted or ""):
            at = open_families.index(family)
            open_families.insert(max(at + direction, 0), open_families.pop(at))
            self._tokview.opener.families_changed()

    def _toggle(self) -> None:
        name = self._highlighted or ""
        try:
            if not (family := self._session.find(name)):
                self._session.check_room()
                self._tokview.opener.open(name)
            elif len(self._session.families) == 1:
                raise TokviewError("one family has to stay open; add another first")
            else:
                self._session.families.remove(family)
                self._tokview.opener.families_changed()
        except TokviewError as error:
            self._tokview.complain(error)
        with self._search.prevent(Input.Changed):
            self._search.value = ""
        self.update(keep=name)

    def on_input_submitted(self) -> None:
        self._toggle()

    def on_option_list_option_selected(self) -> None:
        self._toggle()
