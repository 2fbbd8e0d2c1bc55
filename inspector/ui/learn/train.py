"""Learns a BPE from the Compare screen's text or from a file, a merge at a time."""

import asyncio
from pathlib import Path
from time import monotonic
from typing import ClassVar

from rich.console import Group
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from inspector.analysis.learn.train import SPLITS, Trainer
from inspector.display.excerpt import Excerpt
from inspector.display.learn import learned_merges, pair_chart, progress_line
from inspector.display.text import heading, say
from inspector.engine.spec import TRAINED
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.write_tokenizer_json import write_tokenizer_json
from inspector.ui.background import in_thread
from inspector.ui.dialogs.prompts import ask_for_path, ask_to_save
from inspector.ui.files import read_text_file
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.report import Report

_SAMPLE = (
    "the lowest tower is lower than the newest tower, and the newest tower is wider than the widest river.\n"
    "the wider the river, the slower the water; the slower the water, the lower the flower.\n"
)
_CHARACTERS_SHOWN = 1500
_SLICE_SECONDS = 0.1
_FAR = 1 << 30


class TrainScreen(ToolScreen):
    NAME = "train"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "merge(1)", "merge", key_display="←→", tooltip="Learn one merge; ← takes it back"),
        Binding("left", "merge(-1)", show=False, tooltip="Take one merge back"),
        Binding("m", "merge(10)", "×10", tooltip="Learn ten merges"),
        Binding("s", "next_split", "split", tooltip="Next split pattern, or none"),
        Binding("c", "compare", "compare", tooltip="Add the result to Compare as a family"),
        Binding("w", "save", "save", tooltip="Save the result as a tokenizer.json"),
        Binding("o", "open_file", "open", tooltip="Train on a file"),
        Binding("h", "merge(100)", "×100", tooltip="Learn a hundred merges"),
        Binding("home", f"merge({-_FAR})", "reset", tooltip="Start again"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tokens, self._pairs, self._learned = Report(id="tokens"), Report(), Report()
        for report in (self._tokens, self._pairs, self._learned):
            report.can_focus = False
        self.trainer: Trainer | None = None
        self._text, self._origin, self._split = "", "", "gpt2"
        self._from_compare: bytes | None = None
        self._wanted = 0

    def body(self) -> ComposeResult:
        yield self._tokens
        yield Horizontal(self._pairs, self._learned, classes="columns")

    def on_screen_resume(self) -> None:
        session = self.session
        if self._from_compare != bytes(session.buffer.data):
            self._from_compare = bytes(session.buffer.data)
            is_own = len(session.buffer) > 1 and not session.shows_sample
            self._start(
                *(
                    (session.buffer.text(), "the text on Compare")
                    if is_own
                    else (_SAMPLE, "a sample; type on Compare for your own")
                )
            )

    def _start(self, text: str, origin: str) -> None:
        self._text, self._origin, self._wanted, self.trainer = text, origin, 0, None

        async def count_pairs() -> None:
            self.trainer = await in_thread(lambda: Trainer(text, SPLITS[self._split]))
            self.update()

        self.in_background(count_pairs, "train")

    def redraw(self) -> None:
        palette, trainer = self.palette, self.trainer
        title = heading(f"Training on {self._origin}", palette, f"split: {self._split}")
        if not trainer:
            self._tokens.update(Group(title, say("Counting pairs…", palette.muted)), palette)
            return
        excerpt = Excerpt(Tokenizer(trainer.spec()), self._text[:_CHARACTERS_SHOWN], self.session.look())
        self._tokens.update(Group(title, say(progress_line(trainer), "bold"), excerpt), palette)
        rows = max(self._pairs.size.height - 2, 1)
        chart = pair_chart(trainer, rows, palette, self._pairs.text_width)
        self._pairs.update(Group(heading("Commonest pairs", palette, "▶ goes next"), chart), palette)
        latest = learned_merges(trainer, range(len(trainer.merges))[::-1][: max(rows - 1, 1)], palette)
        hint = say("Nothing yet. Press → to merge the commonest pair.", palette.muted)
        self._learned.update(
            Group(heading("Learned", palette, "newest first"), latest if trainer.merges else hint), palette
        )

    def _ready(self) -> Trainer:
        if not self.trainer:
            raise TokviewError("the pairs are still being counted")
        return self.trainer

    def action_merge(self, count: int) -> None:
        trainer = self._ready()
        self._wanted = max(self._wanted + count, 0)

        async def learn() -> None:
            if self._wanted < len(trainer.merges):
                trainer.go_to(0)
            shown = monotonic()
            while len(trainer.merges) < self._wanted and trainer.step():
                if monotonic() - shown > _SLICE_SECONDS:
                    self.update()
                    await asyncio.sleep(0.01)
                    shown = monotonic()
            self._wanted = len(trainer.merges)
            self.update()

        self.in_background(learn, "train")

    def action_next_split(self) -> None:
        names = list(SPLITS)
        self._split = names[(names.index(self._split) + 1) % len(names)]
        self._start(self._text, self._origin)
        self.update()

    def action_open_file(self) -> None:
        def use(path: Path) -> None:
            self._start(read_text_file(path), path.name)

        ask_for_path(self.tokview, "The path of a text file", "", use)

    async def action_compare(self) -> None:
        tokenizer = Tokenizer(self._ready().spec(), TRAINED)
        if earlier := self.session.find(TRAINED):
            self.session.families.remove(earlier)
        self.session.add(None, tokenizer)
        self.tokview.opener.families_changed(is_picked=False)
        await self.tokview.action_go("compare")

    def action_save(self) -> None:
        spec = self._ready().spec()
        ask_to_save(self.tokview, "Save as a tokenizer.json", "tokenizer.json", lambda _: write_tokenizer_json(spec))
