"""Why a download failed. Unlike the code that downloads, this is quick to import."""

import os

from inspector.errors import TokviewError

LOCAL_COPY_ADVICE = "or give a local copy with `tokview fetch FAMILY --from PATH` or `-m PATH`"
_TIMEOUT_VARIABLES = ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT")


class DownloadFailed(TokviewError):
    """The file could not be had, as opposed to being had and found wrong."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}." if advice else cause)
        self.cause = cause
        # Without the advice to give a local copy, which is only for a vocabulary.
        self.brief = str(self).partition(f", {LOCAL_COPY_ADVICE}")[0].removesuffix(".")


def check_timeouts() -> None:
    """Call this before importing huggingface_hub, which reads them as it loads and fails on all but whole numbers."""
    for name in _TIMEOUT_VARIABLES:
        value = os.environ.get(name, "0")
        try:
            int(value)
        except ValueError:
            raise DownloadFailed(
                f"{name} is {value[:40]!r}", "Give it a whole number of seconds, or unset it"
            ) from None
