"""The chat templates in the `trl` wheel, which is got without its dependencies. Nothing in it is imported."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

_VERSION = "1.21.0"
_KEPT = Path(tempfile.gettempdir(), "tokview-test-copies")
# Taken before any fixture moves HOME, which would hide the user's uv settings.
_USERS_ENVIRONMENT = dict(os.environ)


@cache
def trl_templates():
    """Each template's source, by a name such as "qwen3"."""
    folder = _KEPT / f"trl-{_VERSION}-templates"
    if not folder.is_dir():
        _install(folder)
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.jinja"))}


def _install(folder):
    uv = shutil.which("uv")
    if not uv:
        pytest.skip("uv is needed to get trl")
    _KEPT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_KEPT) as workspace:
        command = [uv, "pip", "install", "--no-deps", "--target", workspace, f"trl=={_VERSION}"]
        if subprocess.run(command, env=_USERS_ENVIRONMENT, capture_output=True).returncode:
            pytest.skip("uv cannot get trl")
        with suppress(OSError):  # Another worker got there first.
            Path(workspace, "trl", "chat_templates").rename(folder)
