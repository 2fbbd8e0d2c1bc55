"""Files out of npm packages, which carry public data that no Python package has. Nothing in them is run."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

import pytest

_KEPT = Path(tempfile.gettempdir(), "tokview-test-copies")
# Taken before any fixture moves HOME, which would hide the user's npm settings.
_USERS_ENVIRONMENT = dict(os.environ)


def files_of(package, members, *, kept_as):
    """A folder that holds these files of the package, and is kept between runs."""
    folder = _KEPT / kept_as
    if folder.is_dir():
        return folder
    _KEPT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_KEPT) as workspace:
        draft = Path(workspace, "draft")
        draft.mkdir()
        with tarfile.open(_download(package, Path(workspace))) as archive:
            for member in members:
                content = archive.extractfile(f"package/{member}").read()
                (draft / PurePosixPath(member).name).write_bytes(content)
        with suppress(OSError):  # Another worker got there first.
            draft.rename(folder)
    return folder


def _download(package, folder):
    npm = shutil.which("npm")
    if not npm:
        pytest.skip(f"npm is needed to get {package}")
    done = subprocess.run([npm, "pack", package], cwd=folder, env=_USERS_ENVIRONMENT, capture_output=True)
    if done.returncode:
        pytest.skip(f"npm cannot get {package}")
    return next(folder.glob("*.tgz"))
