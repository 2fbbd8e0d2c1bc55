"""The errors that users see."""


class TokviewError(ValueError):
    """Bad input. The message names the cause, and the next step where there is one."""


class EncodingFailed(TokviewError):
    """One tokenizer cannot encode a text, as when its split pattern takes too long. Others may well manage."""

    def __init__(self, family: str, cause: str) -> None:
        super().__init__(family, cause)
        self.family = family
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.family}: {self.cause}"
