import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=not os.environ.get("TOKVIEW_TEST_EXAMPLES"),
    max_examples=int(os.environ.get("TOKVIEW_TEST_EXAMPLES", 150)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test reads or writes the real user's packs, caches or settings."""
    os.environ["TOKVIEW_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A computer with nothing on it, whose only network is a closed port on loopback."""
    for name in (
        "HF_HUB_CACHE",
        "HUGGINGFACE_HUB_CACHE",
        "HF_HUB_ETAG_TIMEOUT",
        "HF_HUB_DOWNLOAD_TIMEOUT",
        "HF_TOKEN",
        "HF_HUB_OFFLINE",
        "OLLAMA_MODELS",
        "LLAMA_CACHE",
        "XDG_CACHE_HOME",
        "NO_COLOR",
    ):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "home"
    folder.mkdir()
    for name, value in {"HOME": folder, "USERPROFILE": folder, "TOKVIEW_HOME": folder / "tokview"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("HF_HOME", str(folder / "huggingface"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    from tests.support.server import closed_port

    for name in ("HF_ENDPOINT", "TOKVIEW_MIRROR"):
        monkeypatch.setenv(name, closed_port())
    return folder


@pytest.fixture
def server(home, monkeypatch):
    """The hub, and the makers' other addresses. Only a process that is started afresh reads where the hub is."""
    from tests.support.server import Server

    with Server() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("TOKVIEW_MIRROR", running.url)
        yield running
