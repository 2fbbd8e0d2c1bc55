"""Gets the open families their makers' templates, while the screen goes on following the keyboard."""

from collections.abc import Callable
from functools import partial

from inspector import jobs
from inspector.catalog.templates import fetch_templates, kept_templates, repo_to_ask, with_templates
from inspector.display.chat import Obstacle, Unreviewed
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.background import Background
from inspector.ui.families import OpenFamily

_ADVICE = "Alt+X uses generic ChatML; Alt+I opens a template file."


class TemplateSupply:
    def __init__(self, new_background: Callable[[], Background], on_change: Callable[[], None]) -> None:
        self._new_background = new_background
        self._on_change = on_change
        self._found: dict[OpenFamily, Tokenizer | Unreviewed] = {}

    def ready(self, family: OpenFamily) -> Tokenizer | Unreviewed:
        """The family's tokenizer with its template, or why there is none. Asking starts any download."""
        if family not in self._found:
            try:
                self._found[family] = self._look_for(family)
            except TokviewError as error:
                self._found[family] = _without_template(family, error)
        return self._found[family]

    def forget_failures(self) -> None:
        """So that they are tried again."""
        for family, found in list(self._found.items()):
            if isinstance(found, Unreviewed) and not found.is_waiting:
                del self._found[family]

    def _look_for(self, family: OpenFamily) -> Tokenizer | Unreviewed:
        if family.tokenizer.spec.chat_templates:
            return family.tokenizer
        repo = family.reference and repo_to_ask(family.reference.name, family.tokenizer)
        if not repo:
            raise TokviewError("it comes with no chat template")
        if kept := kept_templates(repo):
            return with_templates(family.tokenizer, kept)
        self._new_background().start(partial(self._fetch, family, repo))
        return Unreviewed(family.name, Obstacle.ON_ITS_WAY, f"the template of {repo} is being fetched")

    async def _fetch(self, family: OpenFamily, repo: str) -> None:
        try:
            makers = await jobs.start(fetch_templates, repo)
            self._found[family] = with_templates(family.tokenizer, makers)
        except TokviewError as error:
            self._found[family] = _without_template(family, error)
        self._on_change()


def _without_template(family: OpenFamily, error: TokviewError) -> Unreviewed:
    return Unreviewed(family.name, Obstacle.MISSING, f"{error}. {_ADVICE}")
