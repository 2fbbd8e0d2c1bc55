import pytest


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """Each test has its own settings and folder, and no real clipboard or network."""
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("inspector.ui.files.copy_with_system", lambda text: False)
    monkeypatch.setattr("inspector.ui.files.paste_from_system", lambda: None)
