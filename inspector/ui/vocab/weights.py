"""Gives a family the scores of a model: asks where the weights are, asks before a download, and runs the jobs."""

import tempfile
from collections.abc import Callable
from functools import partial

from inspector import jobs
from inspector.analysis.vocab.training import NoSoundReference, forget_scores, remember_scores, stored_scores
from inspector.analysis.vocab.training.scoring import check_worth_downloading, score_weights
from inspector.catalog.weights.sources import Weights, find_weights
from inspector.display.training import candidate_count, download_size
from inspector.ui.background import watched
from inspector.ui.dialogs.paths import PathPrompt
from inspector.ui.dialogs.prompts import ask_what_to_do
from inspector.ui.families import OpenFamily
from inspector.ui.files import typed_path
from inspector.ui.messages import FamiliesChanged
from inspector.ui.notices import tell, warn
from inspector.ui.screen import ToolScreen


class WeightsPrompt(PathPrompt):
    """It also takes a folder, or a name that is no path."""

    def __init__(self, family: str) -> None:
        super().__init__(f"Weights for {family}", "", must_exist=False, takes_folders=True)
        self._field.placeholder = "a model folder, a safetensors or GGUF file, or a repo such as ORG/NAME"


class WeightsLoader:
    def __init__(self, screen: ToolScreen, show_note: Callable[[str], None]) -> None:
        self._screen = screen
        self._background = screen.new_background()
        self._family: OpenFamily | None = None
        self._show_note = show_note

    def ask(self, family: OpenFamily) -> None:
        app = self._screen.app
        if self._family and self._background.is_running:
            reason = f"Weights for {self._family.name} are being read."
            ask_what_to_do(app, "Weights", reason, {"Stop reading them": self._background.cancel})
        else:
            app.push_screen(WeightsPrompt(family.name), partial(self._open, family))

    def forget(self, family: OpenFamily) -> None:
        forget_scores(family.tokenizer)
        family.use_scores(stored_scores(family.tokenizer))
        self._screen.post_message(FamiliesChanged(is_picked=False))
        message = f"{family.name} has forgotten the scores"
        if family.scores:
            message += f", and has those of {family.scores.model} again"
        tell(self._screen.app, f"{message}.")

    def _open(self, family: OpenFamily, typed: str | None) -> None:
        if not typed:
            return
        source = str(typed_path(typed)) if typed.startswith("~") else typed
        self._family = family
        self._background.start(partial(self._find, family, source))

    async def _find(self, family: OpenFamily, source: str) -> None:
        self._show("finding the weights…")
        try:
            weights = await jobs.start(find_weights, source)
        finally:
            self._show("")
        if not weights.needs_download:
            await self._score(family, weights)
            return
        check_worth_downloading(family.tokenizer, weights)
        reason = f"This downloads {download_size(weights)}. Only the scores and the model's tokenizer are kept."
        start = partial(self._background.start, partial(self._score, family, weights))
        ask_what_to_do(self._screen.app, "Download weights?", reason, {"Download": start})

    async def _score(self, family: OpenFamily, weights: Weights) -> None:
        self._show("reading the weights…")
        # A cancelled job is killed, and cannot remove its own half of a download.
        with tempfile.TemporaryDirectory(prefix="tokview-", ignore_cleanup_errors=True) as scratch:
            work = partial(score_weights, family.tokenizer, weights, jobs.report)
            job = jobs.start(jobs.with_scratch_folder, scratch, work)
            try:
                scores = await watched(job, self._show_headway)
            except NoSoundReference as error:
                warn(self._screen.app, str(error))
                return
            finally:
                job.cancel()
                self._show("")
        family.use_scores(scores)
        self._screen.post_message(FamiliesChanged(is_picked=False))
        tell(self._screen.app, f"{scores.model} has {candidate_count(scores)}. Alt+O sorts by the score.")
        if not scores.is_vocabulary_checked:
            warn(self._screen.app, "No tokenizer came with the weights, so only their number of rows was checked.")
        remember_scores(family.tokenizer, scores)

    def _show_headway(self, headway: jobs.Headway) -> None:
        share = "" if headway.share is None else f" {headway.share:.0%}"
        self._show(headway.task + share)

    def _show(self, headway: str) -> None:
        self._show_note(f"{headway} · ^l stops" if headway else "")
