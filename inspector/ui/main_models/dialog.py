"""Shows the main models arriving from their makers, and why any did not."""

from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from inspector.display.text import say
from inspector.ui.background import Background
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.main_models.arrivals import Arrival, MainModel, MainModels
from inspector.ui.messages import FamiliesChanged
from inspector.ui.notices import complain, tell, warn
from inspector.ui.opener import download_note
from inspector.ui.session import Session
from inspector.ui.widgets.report import Report

_TITLE_CELLS = 10
_NAME_CELLS = 13
_BORDER_LINES = 2


class MainModelsDialog(Dialog[None]):
    """It starts the downloads as it opens. However it closes, the models that have arrived are opened."""

    HINT = "esc cancel"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "get")]

    def __init__(self, session: Session) -> None:
        super().__init__("Today's main models, from their makers")
        self._session = session
        self._models = MainModels(session)
        self._report = Report()

    def contents(self) -> ComposeResult:
        yield self._report

    def on_mount(self) -> None:
        self._getting = Background(self, partial(complain, self.app))
        self._report.styles.height = "1fr"
        self.action_get()

    def on_lines_resized(self) -> None:
        self._draw()

    def action_get(self) -> None:
        if not self._getting.is_running:
            self._getting.start(self._get)

    async def _get(self) -> None:
        await self._models.get(self._draw)
        if not self._models.that_are(Arrival.FAILED):
            self.call_later(self.action_close)

    def action_close(self, answer: None = None) -> None:
        if not self.is_active:
            return
        self._getting.cancel()
        before = self._session.families.copy()
        account = " ".join(self._models.open())
        if self._session.families != before:
            self.app.post_message(FamiliesChanged(is_picked=True))
        notify = warn if self._models.that_are(Arrival.FAILED) else tell
        notify(self.app, account)
        self.dismiss()

    def on_screen_resume(self) -> None:
        """The last may have arrived while the palette was open over this."""
        if len(self._models.that_are(Arrival.DONE)) == len(self._models.models):
            self.call_later(self.action_close)

    def _draw(self) -> None:
        palette = self._session.palette
        parts: list[RenderableType] = [say("Only tokenizer files are fetched. Your text is not sent.", palette.muted)]
        for model in self._models.models:
            parts.append(self._row(model))
            if model.failure:
                parts.append(Padding.indent(say(model.failure), 2))
            else:
                parts.append(Padding.indent(say(model.family.origin, palette.muted), 2))
        self._report.update(Group(*parts), palette)
        frame = self.query_one(Vertical)
        frame.styles.height = self._report.virtual_size.height + _BORDER_LINES
        is_under_way = self._models.that_are(Arrival.UNDER_WAY)
        frame.border_subtitle = say(self.HINT if is_under_way else "enter try again · esc close")

    def _row(self, model: MainModel) -> Text:
        palette = self._session.palette
        row = Text()
        row.append(model.title.ljust(_TITLE_CELLS), "bold")
        row.append(model.family.name.ljust(_NAME_CELLS))
        match model.arrival:
            case Arrival.DONE:
                row.append("✓ was here already" if model.was_here else "✓ ready", palette.good)
            case Arrival.FAILED:
                row.append("✗ failed", palette.bad)
            case Arrival.UNDER_WAY:
                row.append(_progress_note(model), palette.warning)
        return row


def _progress_note(model: MainModel) -> str:
    if model.headway is None:
        return "starting…"
    if model.headway.done == model.headway.total:
        return "checking…"
    return download_note(model.headway)
