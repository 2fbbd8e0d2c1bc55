"""The one exception that users see."""


class TokviewError(ValueError):
    """Bad input. The message names the cause, and the next step where there is one."""
