"""The real program in a real pseudo-terminal."""

import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from tests.support import sources
from tests.support.command import TOKVIEW
from tests.support.terminal import Terminal

pytestmark = pytest.mark.posix


def is_alone(terminal):
    """No process of its session is left."""
    try:
        os.killpg(terminal.process.pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_piped_escape_sequences_stay_text_and_keys_still_arrive(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"\x1b]0;owned\x07\x1b[6n[/x] end")
    with path.open("rb") as piped, Terminal(TOKVIEW, stdin=piped) as terminal:
        terminal.wait_for("Tokens")
        terminal.wait_for("␛]0;owned␇")
        terminal.send("typed ")
        terminal.wait_for("typed ␛")
        terminal.press("ctrl+q")
        assert terminal.exit_status() == 0 and terminal.is_restored
        assert b"\x1b]0;owned" not in terminal.output and b"\x1b[6n" not in terminal.output


def test_a_burst_of_keys_keeps_its_order_and_the_opened_file_is_untouched(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"!")
    with Terminal([*TOKVIEW, "-f", path, "-m", "gpt2"]) as terminal:
        terminal.wait_for("gpt2")
        terminal.send("ax\x7fb\x1b[Dc\x1b[Cdx\x7f")
        terminal.wait_for("acbd!")
    assert path.read_bytes() == b"!"


@pytest.mark.slow
@pytest.mark.parametrize("way_out", ["ctrl+c", signal.SIGINT, signal.SIGTERM])
def test_leaving_restores_the_terminal_and_leaves_no_process(way_out):
    with Terminal([*TOKVIEW, "-m", str(sources.packaged("llama4"))]) as terminal:
        terminal.wait_for("Tokens")
        terminal.settle(0.8)
        if way_out == "ctrl+c":
            terminal.press(way_out, way_out)
        else:
            terminal.process.send_signal(way_out)
        assert terminal.exit_status() == 0 and terminal.is_restored and b"Traceback" not in terminal.output
        assert is_alone(terminal)


@pytest.mark.slow
def test_a_tiny_terminal_and_resizing():
    with Terminal([*TOKVIEW, "tiny"], (20, 5)) as terminal:
        terminal.wait_for("all actions")
        terminal.press("f3", "f4", "f5", "f6", "f7", "f8", "f9", "escape")
        terminal.resize(100, 30)
        terminal.wait_for("smollm2   1")
        assert b"Traceback" not in terminal.output


def test_a_byte_that_is_not_utf8_is_typed_as_the_replacement_character():
    with Terminal([*TOKVIEW, "-m", "gpt2"]) as terminal:
        terminal.wait_for("gpt2")
        terminal.send("precious")
        terminal.wait_for("8 bytes")
        terminal.send(b"\xff")
        terminal.send(" x")
        terminal.wait_for("precious‹U+FFFD› x")


def test_the_app_starts_on_the_tour():
    """Textual starts tasks eagerly from Python 3.12 on, and only in a real run."""
    with Terminal([*TOKVIEW, "learn"]) as terminal:
        terminal.wait_for("Your guess")
        terminal.send("a guess of mine")
        terminal.wait_for("a guess of mine")
        terminal.press("ctrl+q")
        assert terminal.exit_status() == 0


def test_no_color_still_shows_boundaries():
    with Terminal([*TOKVIEW, "Hello world"], env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Hello│·world│")


@pytest.mark.slow
def test_typing_goes_on_during_a_download(server):
    release = threading.Event()
    path = "/deepseek-ai/DeepSeek-V4-Pro/resolve/main/tokenizer.json"
    server.add_repo("deepseek-ai/DeepSeek-V4-Pro", {"tokenizer.json": sources.packaged("deepseek-v3")})
    answer = server.routes[path]
    server.routes[path] = lambda _: release.wait(30) and answer
    with Terminal([*TOKVIEW, "", "-m", "deepseek-v4-pro", "-m", "gpt2"], (160, 30)) as terminal:
        terminal.wait_for("deepseek-v4-pro opening")
        terminal.send("a b c")
        terminal.wait_for("gpt2   3")
        release.set()
        terminal.wait_for("deepseek-v4   3", 60)


@pytest.mark.parametrize("arguments", [[], ["large"]])
def test_more_than_50_mb_is_for_count(tmp_path, arguments):
    path = tmp_path / "large"
    path.write_bytes(b"a" * 50_000_001)
    with path.open("rb") as piped, Terminal([*TOKVIEW, *arguments], (120, 24), stdin=piped) as terminal:
        assert terminal.exit_status() == 2 and "50 MB" in terminal.text and "tokview count" in terminal.text


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def installed_from_the_wheel(tmp_path_factory):
    if not shutil.which("uv"):
        pytest.skip("uv is needed to build the wheel")
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, sources.ROOT)
    uv("venv", "--python", os.environ.get("TOKVIEW_NEWER_PYTHON", sys.executable), folder / "env")
    uv("pip", "install", "--python", folder / "env", *folder.glob("*.whl"))
    return folder / "env/bin/tokview"


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "first_words"), [(["learn"], "Your guess"), (["."], "1 file")])
def test_the_wheel_starts_on_other_screens_and_opens_them_all(
    installed_from_the_wheel, tmp_path, arguments, first_words
):
    (tmp_path / "a.txt").write_text("text")
    environment = {"PYTHONPATH": "", "HF_HUB_OFFLINE": "1"}
    with Terminal([installed_from_the_wheel, *arguments], (120, 36), environment, cwd=tmp_path) as terminal:
        terminal.wait_for(first_words)
        terminal.press("escape", "f3", "f4", "f5", "f6", "f7", "f8", "\x1b[24~", "alt+q", "f9")
        terminal.wait_for("Your guess")
        terminal.press("ctrl+q")
        assert terminal.exit_status() == 0 and b"Traceback" not in terminal.output


@pytest.mark.slow
def test_the_wheel_works_alone_in_an_empty_folder(installed_from_the_wheel, home):
    with Terminal([installed_from_the_wheel], env={"PYTHONPATH": "", "HF_HUB_OFFLINE": "1"}, cwd=home) as terminal:
        terminal.wait_for("Sample")
        terminal.send("47")
        for title in ("qwen3     2", "tekken    2", "gpt2      1", "smollm2   2"):
            terminal.wait_for(title)
        terminal.settle(1)
        terminal.press("f10")
        terminal.wait_for("⚑")
        terminal.press("f9")
        terminal.wait_for("Why tokens?")
        terminal.press("alt+q")
        terminal.wait_for("33 rows")
