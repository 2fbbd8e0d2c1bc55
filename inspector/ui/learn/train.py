"""Learns a BPE from the Compare screen's text or from a file, a merge at a time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from inspector.analysis.learn.train import SPLITS, Learned, Trainer, trainer_on
from inspector.display.excerpt import Excerpt
from inspector.display.learn.charts import learned_merges, pair_chart, progress_line
from inspector.display.text import heading, say
from inspector.engine.spec import TRAINED
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.write_tokenizer_json import write_tokenizer_json
from inspector.jobs import Headway, Worker, report
from inspector.text.buffer import MAX_CHARACTER_BYTES
from inspector.ui.background import watched
from inspector.ui.choices import next_of
from inspector.ui.dialogs.prompts import ask_for_path, ask_to_save
from inspector.ui.files import read_as_utf8, size_of, with_disk
from inspector.ui.messages import FamiliesChanged, ScreenChosen
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.report import Report

_SAMPLE = (
    "the lowest tower is lower than the newest tower, and the newest tower is wider than the widest river.\n"
    "the wider the river, the slower the water; the slower the water, the lower the flower.\n"
)
_CHARACTERS_SHOWN = 1500
_SECONDS_BETWEEN_PICTURES = 0.1
# A list's heading, and a row to spare.
_ROWS_AROUND_A_LIST = 2


class TrainScreen(ToolScreen):
    NAME = ScreenName.TRAIN
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "merge(1)", "merge", key_display="←→", tooltip="Learn one merge; ← takes it back"),
        Binding("left", "merge(-1)", show=False, tooltip="Take one merge back"),
        Binding("m", "merge(10)", "×10", tooltip="Learn ten merges"),
        Binding("s", "next_split", "split", tooltip="Next split pattern, or none"),
        Binding("c,alt+c", "compare", "compare", tooltip="Add the result to Compare as a family"),
        Binding("ctrl+s,w", "save", "save", tooltip="Save the result as a tokenizer.json"),
        Binding("ctrl+l,o", "open_file", "open", tooltip="Train on a file"),
        Binding("h", "merge(100)", "×100", tooltip="Learn a hundred merges"),
        Binding("home", f"merge({-FAR})", "reset", tooltip="Start again"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tokens = Report(id="tokens")
        self._pairs = Report()
        self._merges = Report()
        for part in (self._tokens, self._pairs, self._merges):
            part.can_focus = False
        self._data = b""
        self._origin = ""
        self._split = "gpt2"
        self._from_compare: bytes | None = None
        self._training = self.new_background()
        self._trainer = Worker(partial(Trainer, "", ()))
        # The keys move this, and the trainer follows as fast as it can.
        self._merges_wanted = 0
        self.learned: Learned | None = None
        self._share_split: float | None = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """There is no editor here, and saving always asks for a name."""
        return action not in ("find", "save_as", "next_family")

    def body(self) -> ComposeResult:
        yield self._tokens
        yield Horizontal(self._pairs, self._merges, classes="columns")

    def on_screen_resume(self) -> None:
        if self._from_compare is not None and self.session.buffer.holds(self._from_compare):
            return
        self._from_compare = self.session.document.snapshot()
        if self.session.shows_sample or len(self.session.buffer) <= 1:
            self._start(_SAMPLE.encode(), "a sample; type on Compare for your own")
        else:
            self._start(self._from_compare, "the text on Compare")

    def on_unmount(self) -> None:
        self._trainer.stop()

    def _start(self, data: bytes, origin: str) -> None:
        self._data = data
        self._origin = origin
        self._merges_wanted = 0
        self.learned = None
        self._share_split = None
        self._trainer.stop()
        self._trainer = Worker(partial(trainer_on, data, SPLITS[self._split], report))
        self._training.start(self._catch_up)

    async def _catch_up(self) -> None:
        while True:
            job = self._trainer.start(Trainer.go_towards, self._merges_wanted, _SECONDS_BETWEEN_PICTURES)
            learned = await watched(job, self._show_headway)
            self.learned = learned
            self.update()
            if not learned.candidates:
                self._merges_wanted = min(self._merges_wanted, len(learned.merges))
            if len(learned.merges) == self._merges_wanted:
                return

    def _show_headway(self, headway: Headway) -> None:
        self._share_split = headway.share
        self.update()

    def _waiting_note(self) -> str:
        if not self._training.is_running:
            return "Training has stopped; → starts it again."
        if self._share_split is None:
            return "Counting pairs…"
        return f"Counting pairs… {self._share_split:.0%}"

    def redraw(self) -> None:
        palette = self.palette
        title = heading(f"Training on {self._origin}", palette, f"split: {self._split}")
        if not self.learned:
            self._tokens.update(Group(title, say(self._waiting_note(), palette.muted)), palette)
            self._pairs.update("", palette)
            self._merges.update("", palette)
            return
        opening = self._data[: MAX_CHARACTER_BYTES * _CHARACTERS_SHOWN]
        shown = opening.decode(errors="ignore")[:_CHARACTERS_SHOWN]
        tokenizer = Tokenizer(self.learned.spec(longest=len(shown.encode())))
        excerpt = Excerpt(tokenizer, shown, self.session.look())
        progress = say(progress_line(self.learned), "bold")
        self._tokens.update(Group(title, progress, excerpt), palette)
        rows = max(self._pairs.size.height - _ROWS_AROUND_A_LIST, 1)
        self._draw_pairs(self.learned, rows)
        # Its table has a row of headers.
        self._draw_merges(self.learned, max(rows - 1, 1))

    def show_error(self, error: TokviewError) -> None:
        super().show_error(error)
        if not self.learned:
            self.update_soon()

    def _draw_pairs(self, learned: Learned, rows: int) -> None:
        title = heading("Commonest pairs", self.palette, "▶ goes next")
        chart = pair_chart(learned.candidates[:rows], self.palette, self._pairs.text_width)
        self._pairs.update(Group(title, chart), self.palette)

    def _draw_merges(self, learned: Learned, rows: int) -> None:
        title = heading("Learned", self.palette, "newest first")
        newest_ranks = range(len(learned.merges))[-rows:]
        if newest_ranks:
            body = learned_merges(learned, reversed(newest_ranks), self.palette)
        else:
            body = say("Nothing yet. Press → to merge the commonest pair.", self.palette.muted)
        self._merges.update(Group(title, body), self.palette)

    def _result(self) -> Learned:
        if not self.learned or len(self.learned.merges) != self._merges_wanted:
            raise TokviewError("training is not finished yet")
        return self.learned

    def action_merge(self, count: int) -> None:
        self._merges_wanted = max(self._merges_wanted + count, 0)
        if not self._training.is_running:
            self._training.start(self._catch_up)

    def action_next_split(self) -> None:
        self._split = next_of(list(SPLITS), self._split)
        self._start(self._data, self._origin)
        self.update()

    def action_open_file(self) -> None:
        ask_for_path(self.app, "The path of a text file", "", self._start_on_file, must_exist=True)

    def _start_on_file(self, path: Path) -> None:
        def start(read: Callable[[], bytes]) -> None:
            self._start(read(), path.name)
            self.update()

        with_disk(self.app, size_of(path), partial(read_as_utf8, path), start)

    def action_compare(self) -> None:
        tokenizer = Tokenizer(self._result().spec(), TRAINED)
        if earlier := self.session.find(TRAINED):
            self.session.families.remove(earlier)
        self.session.add(None, tokenizer)
        self.post_message(FamiliesChanged(is_picked=False))
        self.post_message(ScreenChosen(ScreenName.COMPARE))

    def action_save(self) -> None:
        spec = self._result().spec()
        ask_to_save(self.app, "Save as a tokenizer.json", "tokenizer.json", lambda _path: write_tokenizer_json(spec))
