"""Pasted ids as text, an id at a time."""

import asyncio
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector import jobs
from inspector.analysis.decode.decoding import DecodedBatch, DecodedRow, FirstIds, decode_batch, first_ids
from inspector.catalog.families import installed_families
from inspector.display.decode.report import findings, guess_table, labelled_text, reencoding_note, row_heading
from inspector.display.decode.strip import TokenStrip
from inspector.display.id_table import TALL, id_table
from inspector.display.text import heading, plural, ruled_title, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Change
from inspector.ui.choices import next_of
from inspector.ui.list_choice import NEXT_LIST, ListChoice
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
_ROWS_SHOWN = 100
_GUESSES_SHOWN = 3
_GUESSES_SHOWN_WHEN_TALL = 7


class DecodeScreen(ToolScreen):
    NAME = ScreenName.DECODE
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+tab", "next_family", "family", tooltip="Next family, or the most plausible one"),
        NEXT_LIST,
        Binding("alt+c", "compare", "compare", tooltip="Send the text to Compare"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the text's first piece"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the ids and the result"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, self.own_buffer(_SAMPLE), "Ids")
        self.editor.is_placeholder = not session.texts.is_own(self.NAME)
        self.editor.note = "paste ids, tokens, a batch or a log"
        self.report = Report()
        # None stands for the most plausible family.
        self._chosen: Tokenizer | None = None
        self._lists = ListChoice()
        self._text = ""
        # Says how much of the ids that text stands for, if not all.
        self._shortfall = ""
        self._reading = self.new_background()
        # What the job made of a long paste. None after an edit.
        self._read: FirstIds | TokviewError | None = None
        self.editor.buffer.listeners.append(self._follow)

    def _follow(self, _change: Change) -> None:
        self._lists.forget()
        self._discard_reading()

    def _discard_reading(self) -> None:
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
            return first_ids(self.editor.buffer.utf8(), self._lists.wanted, _IDS_DECODED)
        if isinstance(self._read, FirstIds):
            return self._read
        if self._read is None and not self._reading.is_running:
            self._reading.start(self._read_in_a_job)
        raise self._read or TokviewError("Reading the ids…")

    async def _read_in_a_job(self) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        pasted = self.editor.document.snapshot()
        try:
            self._read = await jobs.start(first_ids, pasted, self._lists.wanted, _IDS_DECODED)
        except TokviewError as error:
            self._read = error
        self.update()

    def redraw(self) -> None:
        read = self._ids()
        self._lists.names = read.pasted.names
        if not read.ids_given:
            raise TokviewError("Paste ids: 1, 2, 3 or [1, 2, 3], a tensor, a list of tokens, or a whole log.")
        tokenizers = [self._chosen] if self._chosen else self._tokenizers()
        batch = decode_batch(
            read.pasted.rows, tokenizers, guess_family=self._chosen is None, is_last_row_cut=read.is_last_row_cut
        )
        self._text = "\n".join(row.decoded.text for row in batch.rows)
        self._shortfall = ""
        if read.ids_kept < read.ids_given:
            share = f"the first {read.ids_kept:,} of {read.ids_given:,} ids"
            self._shortfall = f"This text is from only {share}; `tokview decode` takes all."
        self.report.update(self._result(read, batch), self.palette)

    def _result(self, read: FirstIds, batch: DecodedBatch) -> RenderableType:
        palette = self.palette
        title = heading(batch.rows[0].family, palette, _summary(read, batch))
        parts: list[RenderableType] = [ruled_title(title, palette)]
        if read.pasted.note:
            parts.append(say(read.pasted.note, palette.muted))
        if read.ids_kept < read.ids_given or len(batch.rows) > _ROWS_SHOWN:
            parts.append(say("`tokview decode` shows and checks the rest.", palette.warning))
        for row in batch.rows[:_ROWS_SHOWN]:
            parts.append(Text())
            if len(batch.rows) > 1:
                parts.append(ruled_title(row_heading(row, palette), palette))
            parts += self._row_parts(row)
        is_tall = self.size.height >= TALL
        if batch.guesses:
            shown = _GUESSES_SHOWN_WHEN_TALL if is_tall else _GUESSES_SHOWN
            parts += [Text(), guess_table(batch.guesses[:shown], palette)]
        if is_tall and len(batch.rows) == 1:
            parts.append(self._id_by_id(batch))
        return Group(*parts)

    def _id_by_id(self, batch: DecodedBatch) -> RenderableType:
        (row,) = batch.rows
        entries = row.decoded.by_id
        return id_table("Id by id", row.tokenizer, row.given.ids, lambda index: entries[index].label, self.palette)

    def _row_parts(self, row: DecodedRow) -> list[RenderableType]:
        palette = self.palette
        parts: list[RenderableType] = [*findings(row, palette), labelled_text(row.decoded, palette)]
        # A tick under a problem would read as "all is well".
        if row.decoded.differs_at is not None or not row.problems:
            parts.append(reencoding_note(row.decoded, palette))
        return [*parts, Text(), TokenStrip(row, palette)]

    def show_error(self, error: TokviewError) -> None:
        self._text = ""
        message = self._lists.offer_after(error)
        self.report.update(say(message, self.palette.warning), self.palette)

    def action_next_list(self) -> None:
        if not self._lists.names:
            return
        self._lists.take_next()
        self._discard_reading()
        self.update()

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


def _summary(read: FirstIds, batch: DecodedBatch) -> str:
    notes = [plural(read.ids_given, "id")]
    if batch.guesses:
        notes.append("the most plausible family")
    if problems := sum(len(row.problems) for row in batch.rows):
        notes.append(plural(problems, "problem"))
    if len(batch.rows) > _ROWS_SHOWN:
        notes.append(f"the first {_ROWS_SHOWN} rows shown")
    elif read.ids_kept < read.ids_given:
        notes.append(f"the first {read.ids_kept:,} shown")
    return " · ".join(notes)
