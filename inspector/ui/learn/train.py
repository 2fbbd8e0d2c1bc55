"""Learns a BPE from a text, a merge at a time."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.learn.train import SPLITS, Learned, Trainer, trainer_on
from inspector.display.learn.training import TrainingFigure
from inspector.display.text import say
from inspector.engine.spec import TRAINED
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.write_tokenizer_json import write_tokenizer_json
from inspector.jobs import Headway, Worker, report
from inspector.text.buffer import Change
from inspector.ui.background import watched
from inspector.ui.choices import next_of
from inspector.ui.dialogs.prompts import ask_to_export, ask_to_save
from inspector.ui.learn.opening import opening_of
from inspector.ui.messages import FamiliesChanged, ScreenChosen
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "the lowest tower is lower\nthan the newest tower;\nthe wider the widest river,\nthe slower the water."
_CHARACTERS_SHOWN = 3000
_SECONDS_BETWEEN_PICTURES = 0.1
_TYPING_PAUSE_SECONDS = 0.25
_BYTES_COUNTED_AT_ONCE = 100_000
_EXPORTED_ROWS = 36
# One step finds the pair, and the next makes the token.
_STEPS_IN_A_MERGE = 2


class TrainScreen(ToolScreen):
    NAME = ScreenName.TRAIN
    WAY_BACK_FROM_EDITOR = "back to the steps"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "move(1)", "step", key_display="←→", tooltip="Find a pair, then merge it; ← steps back"),
        Binding("left", "move(-1)", show=False, tooltip="Step back"),
        Binding("m", "merge(10)", "×10", tooltip="Learn ten merges"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the steps"),
        Binding("s", "next_split", "split", tooltip="Next split pattern, or none"),
        Binding("c,alt+c", "compare", "compare", tooltip="Add the result to Compare as a family"),
        Binding("ctrl+d", "export", "export", priority=True, tooltip="Export the figure as SVG or HTML"),
        Binding("w", "write_tokenizer", "tokenizer.json", tooltip="Write the result as a tokenizer.json"),
        Binding("h", "merge(100)", "×100", tooltip="Learn a hundred merges"),
        Binding("home", f"move({-FAR})", "reset", tooltip="Start again"),
        Binding("ctrl+l,o", "open_file", "open", tooltip="Train on a file"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, self.own_buffer(_SAMPLE), "Text")
        self.editor.note = "Tab edits it, and training starts again"
        self.report = Report()
        self._split = "gpt2"
        self._from_compare: bytes | None = None
        self._training = self.new_background()
        # None until the text has rested, after a change.
        self._trainer: Worker[Trainer] | None = None
        # The keys move this, and the trainer follows as fast as it can.
        self._step = 0
        self.learned: Learned | None = None
        # The start of the text that `learned` is of.
        self._opening = ""
        self._share_split: float | None = None
        self._drawn: tuple[object, ...] = ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_family"

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def on_mount(self) -> None:
        self.editor.buffer.listeners.append(self._follow_edit)
        self._start_again()

    def on_screen_resume(self) -> None:
        session = self.session
        if session.shows_sample or len(session.buffer) <= 1 or session.texts.has_users_work(self.NAME):
            return
        if self._from_compare is not None and session.buffer.holds(self._from_compare):
            return
        self._from_compare = session.document.snapshot()
        # `set_text` would decode megabytes, and keep the old text to undo to.
        self.editor.buffer.load(self._from_compare, removed=self.editor.document.snapshot())
        self.editor.document.note_replacement()
        self.editor.place_cursor(0)

    def on_unmount(self) -> None:
        self._stop_trainer()

    # Training

    @property
    def _merges_wanted(self) -> int:
        return (self._step + 1) // _STEPS_IN_A_MERGE

    def _stop_trainer(self) -> None:
        if self._trainer:
            self._trainer.stop()
        self._trainer = None

    def _follow_edit(self, _change: Change) -> None:
        self._start_again(pause=_TYPING_PAUSE_SECONDS)

    def _start_again(self, pause: float = 0) -> None:
        self._step = 0
        self.learned = None
        self._share_split = None
        self._stop_trainer()
        self._training.start(partial(self._catch_up, pause))

    async def _catch_up(self, pause: float = 0) -> None:
        await asyncio.sleep(pause)
        if not self._trainer:
            self._opening = opening_of(self.editor.buffer, _CHARACTERS_SHOWN)
            self._trainer = Worker(partial(trainer_on, self.editor.document.snapshot(), SPLITS[self._split], report))
        while True:
            job = self._trainer.start(Trainer.go_towards, self._merges_wanted, _SECONDS_BETWEEN_PICTURES)
            learned = await watched(job, self._show_headway)
            self.learned = learned
            if not learned.candidates:
                self._step = min(self._step, len(learned.merges) * _STEPS_IN_A_MERGE)
            self.update()
            if len(learned.merges) == self._merges_wanted:
                return

    def _show_headway(self, headway: Headway) -> None:
        self._share_split = headway.share
        self.update()

    # Drawing

    def _waiting_note(self) -> str:
        if not self._training.is_running:
            return "Training has stopped; → starts it again."
        if self._share_split is None:
            return "Counting pairs…"
        return f"Counting pairs… {self._share_split:.0%}"

    def _figure(self, learned: Learned, height: int) -> TrainingFigure:
        """While the trainer is behind the keys, this is the newest token that it has made."""
        shows_new_token = len(learned.merges) > 0 and self._step != len(learned.merges) * _STEPS_IN_A_MERGE
        return TrainingFigure(learned, self._opening, self._split, shows_new_token, self.session.look(), height)

    def redraw(self) -> None:
        if not self.learned:
            is_brief_wait = self._training.is_running and len(self.editor.buffer) <= _BYTES_COUNTED_AT_ONCE
            if self._drawn and is_brief_wait:
                # The last picture stays, or typing would make the screen blink.
                return
            self._drawn = ()
            self.report.update(say(self._waiting_note(), self.palette.muted), self.palette)
            return
        figure = self._figure(self.learned, self.report.size.height)
        # Moving the editor's cursor changes nothing here.
        if self._drawn != (figure, self.report.text_width):
            self._drawn = (figure, self.report.text_width)
            self.report.update(figure, self.palette)

    def show_error(self, error: TokviewError) -> None:
        super().show_error(error)
        if not self.learned:
            self.update_soon()

    # Actions

    def _result(self) -> Learned:
        if not self.learned or len(self.learned.merges) != self._merges_wanted:
            raise TokviewError("training is not finished yet")
        return self.learned

    def action_move(self, steps: int) -> None:
        self._step = max(self._step + steps, 0)
        if self.learned and len(self.learned.merges) == self._merges_wanted:
            self.update()
        elif not self._training.is_running:
            self._training.start(self._catch_up)

    def action_merge(self, count: int) -> None:
        """It ends on the last of the new tokens."""
        last_step = (self._merges_wanted + count) * _STEPS_IN_A_MERGE - 1
        self.action_move(last_step - self._step)

    def action_next_split(self) -> None:
        self._split = next_of(list(SPLITS), self._split)
        self._start_again()
        self.update()

    def action_compare(self) -> None:
        tokenizer = Tokenizer(self._result().spec(), TRAINED)
        if earlier := self.session.find(TRAINED):
            self.session.families.remove(earlier)
        self.session.add(None, tokenizer)
        self.post_message(FamiliesChanged(is_picked=False))
        self.post_message(ScreenChosen(ScreenName.COMPARE))

    def action_write_tokenizer(self) -> None:
        spec = self._result().spec()
        ask_to_save(self.app, "Save as a tokenizer.json", "tokenizer.json", lambda _path: write_tokenizer_json(spec))

    def action_export(self) -> None:
        figure = replace(self._figure(self._result(), _EXPORTED_ROWS), names_keys=False)
        ask_to_export(self.app, "training.svg", figure, self.palette)
