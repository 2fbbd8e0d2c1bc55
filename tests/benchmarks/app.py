"""The app, through a real pty at 160×48."""

import statistics
import sys
import time
from pathlib import Path

from tests.benchmarks import inputs
from tests.support import oracles, sources
from tests.support.command import TOKVIEW
from tests.support.terminal import KEYS, Terminal

SIZE = (160, 48)
BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
TYPED = "the quick brown fox jumps over 13 lazy dogs"
STARTS = 25
# A paint has ended when nothing more comes for this long.
QUIET = 0.02
# Textual holds a paint back if the last was less than a frame ago.
PAUSE = 0.03


def paint_time(terminal, key):
    """From a key to the last byte that it makes the app write, in milliseconds."""
    # What it wrote in the meantime, such as a new count, is no answer to this key.
    while terminal.read(0):
        pass
    started = time.perf_counter()
    terminal.send(KEYS.get(key, key))
    terminal.read(5)
    finished = time.perf_counter()
    while terminal.read(QUIET):
        finished = time.perf_counter()
    time.sleep(PAUSE)
    return (finished - started) * 1000


def key_to_paint(terminal, keys=TYPED):
    return statistics.median(paint_time(terminal, key) for key in keys)


def opened(command, marker):
    terminal = Terminal(command, SIZE)
    terminal.wait_for(marker, 120)
    terminal.settle(1)
    return terminal


def time_to(command, marker):
    """Milliseconds until the marker is written."""
    with Terminal(command, SIZE) as terminal:
        while marker not in terminal.output:
            assert terminal.read(30), terminal.text
        return (time.perf_counter() - terminal.started) * 1000


def typing():
    small = inputs.saved(inputs.english()[:1000])

    def against_bare(title, terminal, *first_keys, target="≤ 1.5", bare_text=small, keys=TYPED):
        """The two get each key in turn, since the machine's speed drifts."""
        if first_keys:
            terminal.press(*first_keys)
            terminal.settle(1)
        with opened([*BARE, bare_text], "assert") as editor:
            pairs = [(paint_time(terminal, key), paint_time(editor, key)) for key in keys]
        took, bare = map(statistics.median, zip(*pairs))
        on_what = "1 KB" if bare_text == small else "the same"
        return (
            f"Key to paint, {title}",
            f"{took:.1f} ms",
            f"bare editor on {on_what} {bare:.1f} ms",
            took / bare,
            target,
        )

    with opened([*TOKVIEW, "47 cats: "], "disagreement") as terminal:
        yield against_bare("a sentence, aligned", terminal)
    with opened([*TOKVIEW, small], "fewest") as terminal:
        yield against_bare("1 KB", terminal)
        ours = key_to_paint(terminal)
    eight = [part for name in (*sources.BUNDLED, str(sources.packaged("llama3"))) for part in ("-m", name)]
    with opened([*TOKVIEW, small, *eight], "fewest") as terminal:
        terminal.settle(4)
        yield against_bare("1 KB, 8 families", terminal, target="≤ 2.5")

    with opened([*TOKVIEW, inputs.saved(inputs.code(10**6))], "fewest") as terminal:
        yield against_bare("1 MB, start", terminal)
        memory = int(Path(f"/proc/{terminal.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        terminal.send(KEYS["pagedown"] * 300)
        terminal.settle(1)
        yield against_bare("1 MB, middle, with line costs", terminal, "alt+g")
        yield against_bare("1 MB, end", terminal, "alt+g", "ctrl+end")
    prose = " ".join(inputs.english().split())[:100_000]
    for kind, line in (("prose", prose), ("JSON", inputs.minified_json(100_000))):
        path = inputs.saved(line)
        with opened([*TOKVIEW, path], "fewest") as terminal:
            terminal.send(KEYS["pagedown"] * 20)
            terminal.settle(1)
            yield against_bare(f"one 100 KB line of {kind}", terminal)
            if line is prose:
                yield against_bare("that line again", terminal, bare_text=path, keys="slow!")
    with Terminal([*TOKVIEW, inputs.saved(inputs.code(10**7) * 4)], SIZE) as terminal:
        terminal.wait_for("counting")
        yield against_bare("40 MB, while counts fill in", terminal)
        terminal.wait_for("fewest", 300)
        terminal.settle(1)
        yield against_bare("40 MB, start", terminal)
        yield against_bare("40 MB, end", terminal, "ctrl+end")
    with opened([*TOKVIEW, "-m", str(oracles.qwen_tokenizer_json("qwen3.5"))], "F1") as terminal:
        terminal.press("f4")
        terminal.wait_for("Latin", 60)
        terminal.wait_for("216 dead", 60)
        terminal.settle(1)
        search = key_to_paint(
            terminal, [key for word in ("straw", "ing", "2027", "是") for key in (*word, *["backspace"] * len(word))]
        )
    yield "A search over 248,000 slots", f"{search:.1f} ms", f"our key to paint {ours:.1f} ms", search / ours, "≤ 3"
    yield "Memory, 4 families and 1 MB", f"{memory:.0f} MB", "", None, "under 300 MB"


def starting():
    small, large = inputs.saved(inputs.english()[:1000]), inputs.saved(inputs.code(10**7))
    commands = [
        ([*BARE, small], b"assert"),
        ([*TOKVIEW, "-f", small], b"smollm2"),
        ([*TOKVIEW, "-f", large], b"smollm2"),
    ]
    rounds = [[time_to(*command) for command in commands] for _ in range(STARTS)]
    bare, ours, big = map(statistics.median, zip(*rounds))
    yield "Start until four families are painted", f"{ours:.0f} ms", f"bare app {bare:.0f} ms", ours / bare, "≤ 1.8"
    yield "Opening 10 MB until the first spans", f"{big:.0f} ms", f"our start {ours:.0f} ms", big / ours, "≤ 2"
