import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.server import Server, closed_port
from tests.support.skips import ExpectedSkip

EXAMPLES = 150
EXAMPLES_IN_A_QUICK_RUN = 16
OUTSIDE_SETTINGS = (
    "HF_HUB_CACHE",
    "HUGGINGFACE_HUB_CACHE",
    "HF_HUB_ETAG_TIMEOUT",
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "HF_TOKEN",
    "HF_HUB_OFFLINE",
    "TRANSFORMERS_OFFLINE",
    "OLLAMA_MODELS",
    "LLAMA_CACHE",
    "XDG_CACHE_HOME",
    "NO_COLOR",
)


def pytest_configure(config):
    # The palette follows the terminal, and pictures must not depend on the one that the tests run in.
    os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
    examples = EXAMPLES
    if "not slow" in config.option.markexpr:
        examples = EXAMPLES_IN_A_QUICK_RUN
    asked_for = os.environ.get("TOKVIEW_TEST_EXAMPLES")
    settings.register_profile(
        "tokview",
        derandomize=not asked_for,
        max_examples=int(asked_for or examples),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("tokview")


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        raise ExpectedSkip("it needs POSIX")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if report.skipped and not (call.excinfo and call.excinfo.errisinstance(ExpectedSkip)):
        fail_if_strict(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped:
        fail_if_strict(report)
    return report


def fail_if_strict(report):
    if os.environ.get("TOKVIEW_STRICT_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"An unexpected skip: {report.longrepr}"


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test reads or writes the real user's packs, caches or settings."""
    os.environ["TOKVIEW_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A computer with nothing on it, whose only network is a closed port on loopback."""
    for name in OUTSIDE_SETTINGS:
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("TOKVIEW_HOME", str(folder / "tokview"))
    monkeypatch.setenv("HF_HOME", str(folder / "huggingface"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("HF_ENDPOINT", closed_port())
    monkeypatch.setenv("TOKVIEW_MIRROR", closed_port())
    return folder


@pytest.fixture
def server(home, monkeypatch):
    """The hub, and the makers' other addresses. Only a process that is started afresh reads where the hub is."""
    with Server() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("TOKVIEW_MIRROR", running.url)
        yield running
