"""Reads the keyboard on Linux and macOS. It replaces one method of Textual's driver, whose version is pinned.

Textual's own gives up at a byte that is not UTF-8, and spins for ever if the terminal goes away.
"""

import codecs
import os
import selectors
import signal
from time import monotonic

from textual.drivers.linux_driver import LinuxDriver

from inspector.ui.keyboard import ESCAPE_SECONDS, Keyboard

_READ_BYTES = 1 << 16
# As a shell reports a process that a hang-up ended.
_HUNG_UP = 128 + signal.SIGHUP


class TerminalDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        keyboard = Keyboard()
        last_read = monotonic()
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        # On macOS only this kind of selector works with /dev/tty.
        with selectors.SelectSelector() as selector:
            selector.register(self.fileno, selectors.EVENT_READ)
            while not self.exit_event.is_set():
                if selector.select(ESCAPE_SECONDS):
                    messages = keyboard.feed(decoder.decode(self._read()))
                    last_read = monotonic()
                else:
                    messages = keyboard.pause(monotonic() - last_read)
                for message in messages:
                    self.process_message(message)
            # A terminal that hangs up also sends SIGHUP, which may have ended the loop first.
            if selector.select(0):
                self._read()

    def _read(self) -> bytes:
        try:
            data = os.read(self.fileno, _READ_BYTES)
        except OSError:
            data = b""
        if not data:
            # The terminal has gone. Leaving in good order would wait for ever to write to it.
            os._exit(_HUNG_UP)
        return data
