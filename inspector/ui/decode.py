"""Pasted ids as text, an id at a time."""

import asyncio
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector import jobs
from inspector.analysis.decode.decoding import DecodedBatch, FirstIds, decode_batch, first_ids
from inspector.catalog.families import installed_families
from inspector.display.decode import guess_table, labelled_text, reencoding_note, stream_table
from inspector.display.text import heading, plural, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Change
from inspector.ui.choices import next_of
from inspector.ui.messages import TextSent
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import warn
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "tensor([[15496, 11, 616, 3797, 318, 13328, 234, 104, 0, -100, -100]])"
_IDS_DECODED = 5000
# A longer paste is read by a job, at a pause in the typing.
_READ_AT_ONCE_BYTES = 50_000
_TYPING_PAUSE_SECONDS = 0.2
_IDS_LISTED = 60
_GUESSES_SHOWN = 3


class DecodeScreen(ToolScreen):
    NAME = ScreenName.DECODE
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+tab", "next_family", "family", tooltip="Next family, or the most plausible one"),
        Binding("alt+c", "compare", "compare", tooltip="Send the text to Compare"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the text's first piece"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the ids and the result"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, self.own_buffer(_SAMPLE), "Ids")
        self.editor.is_placeholder = not session.texts.is_own(self.NAME)
        self.editor.note = "paste them in any form"
        self.report = Report()
        # None stands for the most plausible family.
        self._chosen: Tokenizer | None = None
        self._text = ""
        # Says how much of the ids that text stands for, if not all.
        self._shortfall = ""
        self._reading = self.new_background()
        # What the job made of a long paste. None after an edit.
        self._read: FirstIds | TokviewError | None = None
        self.editor.buffer.listeners.append(self._follow)

    def _follow(self, _change: Change) -> None:
        self._reading.cancel()
        self._read = None

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def _tokenizers(self) -> list[Tokenizer]:
        installed = map(self.session.tokenizer_of, installed_families())
        return list(dict.fromkeys([*self.session.tokenizers, *installed]))

    def _ids(self) -> FirstIds:
        if len(self.editor.buffer) <= _READ_AT_ONCE_BYTES:
            return first_ids(self.editor.buffer.utf8(), _IDS_DECODED)
        if isinstance(self._read, FirstIds):
            return self._read
        if self._read is None and not self._reading.is_running:
            self._reading.start(self._read_in_a_job)
        raise self._read or TokviewError("Reading the ids…")

    async def _read_in_a_job(self) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        try:
            self._read = await jobs.start(first_ids, self.editor.document.snapshot(), _IDS_DECODED)
        except TokviewError as error:
            self._read = error
        self.update()

    def redraw(self) -> None:
        rows, ids_given = self._ids()
        if not any(rows):
            raise TokviewError("Paste ids: 1, 2, 3 or [1, 2, 3], a tensor, or a whole log line.")
        tokenizers = [self._chosen] if self._chosen else self._tokenizers()
        batch = decode_batch(rows, tokenizers, guess_family=self._chosen is None, limit=_IDS_DECODED)
        batch = batch._replace(ids_given=ids_given)
        self._text = batch.rows[0].decoded.text
        self._shortfall = ""
        if batch.ids_decoded < batch.ids_given:
            share = f"the first {batch.ids_decoded:,} of {batch.ids_given:,} ids"
            self._shortfall = f"This text is from only {share}; `tokview decode` takes all."
        self.report.update(self._result(batch), self.palette)

    def _result(self, batch: DecodedBatch) -> RenderableType:
        palette = self.palette
        family, decoded = batch.rows[0]
        notes = [plural(batch.ids_given, "id")]
        if batch.guesses:
            notes.append("the most plausible family")
        if batch.ids_decoded < batch.ids_given:
            notes.append(f"the first {batch.ids_decoded:,} shown; `tokview decode` takes all")
        parts: list[RenderableType] = [
            heading(family, palette, " · ".join(notes)),
            labelled_text(decoded, palette),
            reencoding_note(decoded, palette),
            Text(),
        ]
        if batch.guesses:
            parts.append(guess_table(batch.guesses[:_GUESSES_SHOWN], palette))
            parts.append(Text())
        # The ids that are listed are those around the first that does not encode back to itself.
        middle = decoded.differs_at or 0
        first = max(middle - _IDS_LISTED // 2, 0)
        parts.append(stream_table(decoded.by_id[first : first + _IDS_LISTED], palette))
        return Group(*parts)

    def show_error(self, error: TokviewError) -> None:
        self._text = ""
        self.report.update(say(error, self.palette.warning), self.palette)

    def action_next_family(self) -> None:
        self._chosen = next_of([None, *self._tokenizers()], self._chosen)
        self.update()

    def action_compare(self) -> None:
        self._send_to(ScreenName.COMPARE)

    def action_explain(self) -> None:
        self._send_to(ScreenName.EXPLAIN)

    def _send_to(self, destination: ScreenName) -> None:
        if not self._text:
            return
        if self._shortfall:
            warn(self.app, self._shortfall)
        self.post_message(TextSent(destination, self._text))
