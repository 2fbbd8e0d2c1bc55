"""The `tokview` command, in this process or in one of its own."""

import contextlib
import io
import json
import subprocess
import sys
from typing import NamedTuple
from unittest import mock

from inspector.cli import run

TOKVIEW = [sys.executable, "-m", "inspector"]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def is_refusal(self, *words):
        """Status 2 and one plain line that has all these words."""
        assert self.status == 2, self
        assert len(self.err.splitlines()) == 1 and "Traceback" not in self.err, self.err
        assert all(str(word) in self.err for word in words), self.err
        return True


def _stream(data=b""):
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="", write_through=True)


def tokview(*arguments, stdin=b""):
    out = _stream()
    err = _stream()
    with (
        mock.patch.object(sys, "stdin", _stream(stdin)),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        status = run(list(map(str, arguments)))
    return Result(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def tokview_process(*arguments, stdin=b"", timeout=120, **options):
    done = subprocess.run([*TOKVIEW, *arguments], input=stdin, capture_output=True, timeout=timeout, **options)
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())
