"""The folder or data set that is open, which is counted again whenever it or the families change."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inspector import jobs
from inspector.analysis.chat.review import ChatOptions, Entrant
from inspector.analysis.chat.templates import CHATML
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.ledger import Order
from inspector.analysis.data.sets.layouts import Shape
from inspector.analysis.data.sets.summary import DataSummary
from inspector.analysis.data.steps import FirstLook, data_set_steps, first_look_at, folder_steps
from inspector.catalog.files import naming
from inspector.display.chat import Unreviewed
from inspector.engine.tokenizer import Tokenizer
from inspector.storage import DATA
from inspector.ui.data.filling import Filling
from inspector.ui.data.selection import RowSelection
from inspector.ui.dialogs.prompts import ask_for_path, choose
from inspector.ui.files import check_is_file
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.templates import TemplateSupply

SAMPLE_ROWS = DATA / "sample.jsonl"


class _Assignment(NamedTuple):
    """All that the counts depend on."""

    path: Path
    # None for a folder.
    shape: Shape | None
    entrants: list[Entrant]


class DataSubject(ToolScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.path: Path | None = None
        # Both are None for a folder. The shape is also None while the user has still to choose it.
        self.first_look: FirstLook | None = None
        self.shape: Shape | None = None
        self.filling: Filling | None = None
        self.selection = RowSelection()
        # The open families that cannot take part, for want of a chat template.
        self.absent: list[Unreviewed] = []
        self._assignment: _Assignment | None = None
        self._stamp: tuple[int, int] | None = None
        self._takes_generic = False
        self._templates = TemplateSupply(self.new_background, self.update)
        self._opening = self.new_background()
        self._counting = self.new_background()

    @property
    def is_folder(self) -> bool:
        return self.first_look is None

    @property
    def has_changed_on_disk(self) -> bool:
        """Since the counting began."""
        return self.path is not None and _stamp_of(self.path) != self._stamp

    def on_screen_resume(self) -> None:
        if path := self.session.data_path:
            self.session.data_path = None
            self.open(path)
        elif not self.path and not self._opening.is_running:
            self.open(SAMPLE_ROWS)

    # Opening

    def action_open_file(self) -> None:
        here = os.curdir + os.sep
        ask_for_path(self.app, "Open a folder or a data set", here, self.open, must_exist=True, takes_folders=True)

    def open(self, path: Path) -> None:
        self._opening.start(partial(self._open, path))

    async def _open(self, path: Path) -> None:
        first_look = None
        if not path.is_dir():
            with naming(path):
                check_is_file(path)
            first_look = await jobs.start(first_look_at, path)
        self.path = path
        self.first_look = first_look
        self.shape = first_look.shape if first_look else None
        self.selection.order = Order()
        self.selection.kinds = ()
        self.action_count_again()
        if first_look and not first_look.shape:
            self.action_choose_shape()

    def action_choose_shape(self) -> None:
        if self.first_look:
            titles = {shape: shape.title for shape in self.first_look.possible_shapes}
            choose(self.app, "Read each row as", titles, self._read_as, self.shape)

    def _read_as(self, shape: Shape) -> None:
        self.shape = shape
        self.update()

    # Counting

    def action_toggle_generic(self) -> None:
        self._takes_generic = not self._takes_generic
        self.update()

    def action_count_again(self) -> None:
        self._templates.forget_failures()
        self._forget_counts()
        self.update()

    def action_stop_counting(self) -> None:
        if self.filling:
            self.filling.stop()
            self.update()

    def _forget_counts(self) -> None:
        self._counting.cancel()
        self._assignment = None
        self.filling = None

    def follow_session(self) -> None:
        """It counts again if anything that the counts depend on has changed."""
        if not self.path or (self.first_look and not self.shape):
            return
        assignment = _Assignment(self.path, self.shape, self._entrants())
        if assignment == self._assignment:
            return
        names_before = self.filling.summary.names if self.filling else None
        self._forget_counts()
        self._assignment = assignment
        self._stamp = _stamp_of(assignment.path)
        if not assignment.entrants:
            return
        self.filling = Filling(DataSummary.of_nothing(assignment.entrants), self._counting, self._take_step)
        if names_before != self.filling.summary.names:
            self.selection.order = Order()
        self.selection.baseline = None
        self.selection.start_again(self.filling.ledger)
        if assignment.shape:
            self.filling.start(partial(data_set_steps, assignment.path, assignment.shape, assignment.entrants))
        else:
            session = self.session
            lineup = Lineup(session.tokenizers, session.specials, session.add_special)
            self.filling.summary.limits = [session.limit] * len(assignment.entrants)
            self.filling.start(partial(folder_steps, assignment.path, lineup, session.limit))

    def _entrants(self) -> list[Entrant]:
        session = self.session
        options = ChatOptions(None, None, session.specials, session.add_special, limit=session.limit)
        self.absent = []
        if not self.shape or not self.shape.is_chat:
            return [Entrant(tokenizer, options) for tokenizer in session.tokenizers]
        entrants = []
        for family in session.families:
            ready = self._templates.ready(family)
            if isinstance(ready, Tokenizer):
                entrants.append(Entrant(ready, options))
            elif self._takes_generic:
                entrants.append(Entrant(family.tokenizer, options._replace(template=CHATML)))
            else:
                self.absent.append(ready)
        return entrants

    @property
    def generic_names(self) -> list[str]:
        """Of the families that are measured with a template that is not their own."""
        entrants = self._assignment.entrants if self._assignment else []
        return [tokenizer.name for tokenizer, options in entrants if options.template]

    def _take_step(self) -> None:
        self.selection.take_new_rows()
        self.update()


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
