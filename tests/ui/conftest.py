from concurrent.futures import Future

import pytest


def no_clipboard(text_to_copy):
    job = Future()
    job.headway = None
    job.set_result(None)
    return job


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """Each test has its own settings and folder, and no real clipboard or network."""
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("inspector.ui.clipboard.ask_system", no_clipboard)
