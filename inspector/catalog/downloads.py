"""Why a download failed. Unlike the code that downloads, this is quick to import."""

from inspector.errors import TokviewError


class DownloadFailed(TokviewError):
    """The file could not be had, as opposed to being had and found wrong."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}." if advice else cause)
        self.cause = cause
