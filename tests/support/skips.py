"""A skip that a sound checkout can meet. Under TOKVIEW_STRICT_SKIPS, which .ci/run sets, any other skip fails."""

import pytest


class ExpectedSkip(pytest.skip.Exception):
    __module__ = "builtins"  # So that reports give its short name, as they do for the base class.
