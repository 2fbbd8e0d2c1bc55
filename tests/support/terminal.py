"""A program in a real pseudo-terminal, with an emulator to read its screen."""

import os
import select
import signal
import struct
import subprocess
import time

import pyte
from rich.segment import Segment
from rich.style import Style

from inspector.display.palette import DARK

# Windows has neither, and must still import the test files that use a terminal, to skip them.
if os.name == "posix":
    import fcntl
    import termios

KEYS = {
    **{f"ctrl+{chr(96 + n)}": chr(n) for n in range(1, 27)},
    **{name: f"\x1b[{code}" for name, code in zip(("up", "down", "right", "left", "home", "end"), "ABCDHF")},
    **{f"f{n}": f"\x1bO{code}" for n, code in enumerate("PQRS", 1)},
    **{f"f{n}": f"\x1b[{code}~" for n, code in enumerate((15, 17, 18, 19, 20, 21), 5)},
    **{f"alt+{chr(96 + n)}": f"\x1b{chr(96 + n)}" for n in range(1, 27)},
    "shift+tab": "\x1b[Z",
    "enter": "\r",
    "tab": "\t",
    "escape": "\x1b",
    "backspace": "\x7f",
    "pagedown": "\x1b[6~",
    "ctrl+end": "\x1b[1;5F",
    "ctrl+home": "\x1b[1;5H",
    "shift+up": "\x1b[1;2A",
}
# By pyte's names, one of which it misspells.
ANSI_COLOURS = {
    "black": "#000000",
    "brightblack": DARK.muted,
    "white": "#bbbbbb",
    "brightwhite": "#ffffff",
    "red": DARK.bad,
    "green": DARK.good,
    "brown": DARK.warning,
    "blue": "#2457c5",
    "cyan": "#1a97a6",
    "brightred": DARK.bad,
    "brightgreen": DARK.good,
    "brightbrown": "#ffff55",
    "brightblue": DARK.accent,
    "magenta": "#aa00aa",
    "brightmagenta": "#ff55ff",
    "bfightmagenta": "#ff55ff",
    "brightcyan": "#55ffff",
}


class Screen(pyte.Screen):
    def draw(self, data):
        """pyte gives up on the rest of a write at a zero-width character that is not a combining one."""
        if data.isascii():
            super().draw(data)
            return
        for char in data:
            if pyte.screens.wcwidth(char) == 0 and self.cursor.x:
                self._join_to_last_cell(char)
            else:
                super().draw(char)

    def _join_to_last_cell(self, char):
        line = self.buffer[self.cursor.y]
        x = self.cursor.x - 1
        if not line[x].data:  # The second half of a wide character.
            x -= 1
        line[x] = line[x]._replace(data=line[x].data + char)


def _text_of(line):
    return "".join(cell.data for cell in line).rstrip()


def _segments_of(line):
    return list(Segment.simplify(Segment(cell.data, _style_of(cell)) for cell in line))


def _style_of(cell):
    return Style(
        color=_colour(cell.fg),
        bgcolor=_colour(cell.bg),
        bold=cell.bold,
        italic=cell.italics,
        underline=cell.underscore,
        reverse=cell.reverse,
    )


def _colour(name):
    if name == "default":
        return None
    return ANSI_COLOURS.get(name, f"#{name}")


class Terminal:
    def __init__(self, command, size=(80, 24), env=None, stdin=None, cwd=None):
        self.master, self.slave = os.openpty()
        self.screen = Screen(*size)
        self.output = bytearray()
        self._stream = pyte.ByteStream(self.screen)
        self._fed = 0
        self._set_size(*size)
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {})
        for name in ("COLUMNS", "LINES", "DISPLAY", "WAYLAND_DISPLAY"):
            environment.pop(name, None)
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=self.slave if stdin is None else stdin,
            stdout=self.slave,
            stderr=self.slave,
            env=environment,
            cwd=cwd,
            start_new_session=True,
        )

    def _set_size(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def read(self, seconds):
        """Whatever arrives within this time, as soon as some does."""
        data = os.read(self.master, 1 << 20) if select.select([self.master], [], [], seconds)[0] else b""
        self.output += data
        return data

    def settle(self, quiet=0.3):
        while self.read(quiet):
            pass

    def _lines(self):
        self._stream.feed(bytes(self.output[self._fed :]))
        self._fed = len(self.output)
        return [self._line(y) for y in range(self.screen.lines)]

    def _line(self, y):
        return [self.screen.buffer[y][x] for x in range(self.screen.columns)]

    @property
    def text(self):
        return "\n".join(map(_text_of, self._lines()))

    def segments(self):
        return list(map(_segments_of, self._lines()))

    def wait_for(self, wanted, seconds=30):
        deadline = time.monotonic() + seconds
        while wanted not in self.text:
            assert time.monotonic() < deadline, f"{wanted!r} never appeared in:\n{self.text}"
            self.read(0.05)

    def send(self, data):
        os.write(self.master, data if isinstance(data, bytes) else data.encode())

    def press(self, *keys):
        for key in keys:
            self.send(KEYS.get(key, key))
            self.settle(0.25 if key == "escape" else 0.1)

    def exit_status(self, seconds=10):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
            self.read(0.05)
        self.settle(0.05)
        return self.process.returncode

    @property
    def is_restored(self):
        is_cooked = termios.tcgetattr(self.slave)[3] & termios.ECHO
        return bool(is_cooked) and self.output.rfind(b"\x1b[?1049l") >= self.output.rfind(b"\x1b[?1049h")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)
