"""How a download says how far it is, or why it failed. Unlike the code that downloads, this is quick to import."""

from collections.abc import Callable

from inspector.errors import TokviewError

# Called with a file's name, the bytes so far, and its size if known.
Progress = Callable[[str, int, int | None], None]


class DownloadFailed(TokviewError):
    """The file could not be had, as opposed to being had and found wrong."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}." if advice else cause)
        self.cause = cause


def no_progress(name: str, done: int, total: int | None) -> None:
    """For callers that show none."""
