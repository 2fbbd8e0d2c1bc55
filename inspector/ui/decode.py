"""Pasted ids as text, an id at a time."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.decode.decoding import decode_ids, rank_families
from inspector.catalog.families import installed_families
from inspector.display.decode import guess_table, labelled_text, reencoding_note, stream_table
from inspector.display.text import heading, plural, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.text.pasted_ids import parse_ids
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "tensor([[15496, 11, 616, 3797, 318, 13328, 234, 104, 0, -100, -100]])"
_IDS_DECODED, _STEPS_SHOWN, _GUESSES_SHOWN = 5000, 60, 3


class DecodeScreen(ToolScreen):
    NAME = "decode"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+f", "next_family", "family", tooltip="Next family, or the most plausible one"),
        Binding("ctrl+g", "compare", "compare", tooltip="Send the text to Compare"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the ids and the result"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, Buffer(_SAMPLE), "Ids")
        self.editor.is_placeholder, self.editor.note = True, "paste them in any form"
        self.report = Report()
        self._chosen: Tokenizer | None = None
        self._text = ""

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def _tokenizers(self) -> list[Tokenizer]:
        return list(dict.fromkeys([*self.session.tokenizers, *map(self.session.tokenizer_of, installed_families())]))

    def redraw(self) -> None:
        palette, rows = self.palette, parse_ids(self.editor.buffer.text())
        if not (ids := [id for row in rows for id in row]):
            raise TokviewError("Paste ids: 1, 2, 3 or [1, 2, 3], a tensor, or a whole log line.")
        guesses = [] if self._chosen else rank_families(self._tokenizers(), ids)
        tokenizer = self._chosen or guesses[0].tokenizer
        decoded = decode_ids(tokenizer, rows[0][:_IDS_DECODED])
        self._text = decoded.text
        notes = [plural(len(ids), "id"), *["the most plausible family"] * bool(guesses)]
        notes += [f"the first {len(decoded.steps):,} shown; `tokview decode` takes all"] * (
            len(decoded.steps) < len(ids)
        )
        parts: list[RenderableType] = [
            heading(tokenizer.name, palette, " · ".join(notes)),
            labelled_text(decoded, palette),
        ]
        parts += [reencoding_note(decoded, palette), Text()]
        parts += [guess_table(guesses[:_GUESSES_SHOWN], palette), Text()] if guesses else []
        first = max((decoded.differs_at or 0) - _STEPS_SHOWN // 2, 0)
        self.report.update(Group(*parts, stream_table(decoded.steps[first : first + _STEPS_SHOWN], palette)), palette)

    def show_error(self, error: TokviewError) -> None:
        self._text = ""
        self.report.update(say(error, self.palette.warning), self.palette)

    def action_next_family(self) -> None:
        choices = [None, *self._tokenizers()]
        self._chosen = choices[(choices.index(self._chosen) + 1) % len(choices) if self._chosen in choices else 0]
        self.update()

    async def action_compare(self) -> None:
        if self._text:
            await self.tokview.compare(self._text)
