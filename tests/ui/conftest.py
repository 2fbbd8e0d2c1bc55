from concurrent.futures import Future

import pytest

from tests.support.server import closed_port


def no_clipboard(text_to_copy):
    job = Future()
    job.headway = None
    job.set_result(None)
    return job


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """Each test has its own settings and folder, and no real clipboard or network."""
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path / "home"))
    # Chat fetches templates, in a process that reads these.
    monkeypatch.setenv("HF_ENDPOINT", closed_port())
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("inspector.ui.clipboard.ask_system", no_clipboard)
