"""Copying and pasting: through the system's clipboard, or else the terminal's, and always saying which."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from textual.app import App

from inspector import jobs
from inspector.errors import TokviewError
from inspector.text import system_clipboard
from inspector.ui.background import Background
from inspector.ui.notices import complain, tell

# In base64 this is a million bytes, which is about the most that tmux passes on.
MAX_OSC_52_BYTES = 750_000
_PASTE_WITH_THE_TERMINAL = "Your terminal's own paste works: Ctrl+Shift+V, or Cmd+V."
# The keys wait this long for the system's clipboard, so that what is typed behind a paste comes after it.
_PATIENCE_SECONDS = 0.3
_GIVEN_UP_SECONDS = 3
# More than this is not decoded in the app, and the keys do not wait for it.
_LONG_COPY_BYTES = 2_000_000
_LONG_COPY_GIVEN_UP_SECONDS = 30
_SECONDS_BETWEEN_LOOKS = 0.01

# What the system's clipboard holds, or None if it is out of reach.
Held = str | None


def ask_system(text_to_copy: str | None) -> jobs.Job[Held]:
    job = jobs.start(system_clipboard.exchange, text_to_copy, jobs.report)
    job.limit(_GIVEN_UP_SECONDS, TokviewError("the clipboard does not answer"))
    return job


def _answers_promptly(job: jobs.Job[Held]) -> bool:
    """The time that the job's process takes to start is not the clipboard's, and does not count."""
    while not job.headway and not job.done():
        _wait_for(job, _SECONDS_BETWEEN_LOOKS)
    _wait_for(job, _PATIENCE_SECONDS)
    return job.done()


def _wait_for(job: jobs.Job[Held], seconds: float) -> None:
    with suppress(TimeoutError):
        job.exception(seconds)


class Clipboard:
    """A slow answer is taken behind the keyboard, so each method goes on through a callback."""

    def __init__(self, app: App[Any], send_to_terminal: Callable[[str], None]) -> None:
        self._app = app
        self._send_to_terminal = send_to_terminal
        self._waiting = Background(app, partial(complain, app))
        # Empty if the system's clipboard took it.
        self.last_copied = ""
        # What the system's clipboard went on holding when it did not take the last copy.
        self._outdated: Held = None
        # A copy that the system's clipboard has yet to answer.
        self._on_its_way = ""
        self._long_copy: jobs.Job[bool] | None = None

    def copy_utf8(self, data: bytes, then: Callable[[], None] | None = None) -> None:
        if len(data) <= _LONG_COPY_BYTES:
            self.copy(data.decode(), then)
            return
        self._on_its_way = ""
        self._long_copy = jobs.start(system_clipboard.takes, data, jobs.report)
        self._long_copy.limit(_LONG_COPY_GIVEN_UP_SECONDS, TokviewError("Not copied: the clipboard does not answer."))
        self._waiting.start(partial(self._finish_long_copy, self._long_copy, len(data), then))

    async def _finish_long_copy(self, job: jobs.Job[bool], size: int, then: Callable[[], None] | None) -> None:
        if not await job:
            raise _too_long_for_osc_52(size)
        self._note_copied()
        if then:
            then()

    def _note_copied(self) -> None:
        self.last_copied = ""
        self._outdated = None
        tell(self._app, "Copied.")

    def copy(self, text: str, then: Callable[[], None] | None = None) -> None:
        """`then` is called only if the text went somewhere."""
        self._on_its_way = text
        self._when_answered(ask_system(text), partial(self._finish_copy, text, then))

    def _finish_copy(self, text: str, then: Callable[[], None] | None, held: Held) -> None:
        self._on_its_way = ""
        if held == text:
            self._note_copied()
        else:
            _check_fits_osc_52(text)
            self._send_to_terminal(text)
            self.last_copied = text
            self._outdated = held
            tell(self._app, "Sent to the terminal, which copies it if it supports OSC 52.")
        if then:
            then()

    def paste(self, use: Callable[[str], None]) -> None:
        if self._long_copy and not self._long_copy.done():
            raise TokviewError("The last copy is still on its way, so nothing was pasted.")
        if self._on_its_way:
            use(self._on_its_way)
        else:
            self._when_answered(ask_system(None), lambda held: use(self._text_to_paste(held)))

    def _text_to_paste(self, held: Held) -> str:
        """Raises if there is none."""
        if held and held != self._outdated:
            return held
        if self.last_copied:
            tell(self._app, f"Pasted what was last copied in tokview. {_PASTE_WITH_THE_TERMINAL}")
            return self.last_copied
        if held is None:
            raise TokviewError(f"The system's clipboard cannot be read from here. {_PASTE_WITH_THE_TERMINAL}")
        raise TokviewError(f"The system's clipboard gave no text. {_PASTE_WITH_THE_TERMINAL}")

    def _when_answered(self, job: jobs.Job[Held], use: Callable[[Held], None]) -> None:
        """It takes the place of any earlier question that is still open."""
        self._waiting.cancel()
        if _answers_promptly(job):
            use(_answer_of(job))
        else:
            self._waiting.start(partial(_use_late_answer, job, use))


def _answer_of(job: jobs.Job[Held]) -> Held:
    try:
        return job.result()
    except TokviewError:
        return None


async def _use_late_answer(job: jobs.Job[Held], use: Callable[[Held], None]) -> None:
    try:
        held = await job
    except TokviewError:
        held = None
    use(held)


def _check_fits_osc_52(text: str) -> None:
    size = len(text.encode())
    if size > MAX_OSC_52_BYTES:
        raise _too_long_for_osc_52(size)


def _too_long_for_osc_52(size: int) -> TokviewError:
    limit = f"the terminal's takes up to {MAX_OSC_52_BYTES:,}"
    return TokviewError(f"Not copied: the system's clipboard did not take these {size:,} bytes, and {limit}.")


class ClipboardApp(App[None]):
    @cached_property
    def clipboards(self) -> Clipboard:
        return Clipboard(self, send_to_terminal=super().copy_to_clipboard)

    def copy_to_clipboard(self, text: str) -> None:
        """As Textual's own widgets copy."""
        self.clipboards.copy(text)


def clipboard_of(app: App[Any]) -> Clipboard:
    assert isinstance(app, ClipboardApp)
    return app.clipboards
