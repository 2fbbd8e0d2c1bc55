"""The `tokview` command, in this process or in one of its own."""

import contextlib
import io
import json
import subprocess
import sys
from typing import NamedTuple
from unittest import mock

from inspector.cli import run
from tests.support.terminal import TOKVIEW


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


def tokview(*arguments, stdin=b""):
    streams = [
        io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="", write_through=True) for data in (stdin, b"", b"")
    ]
    with (
        mock.patch.object(sys, "stdin", streams[0]),
        contextlib.redirect_stdout(streams[1]),
        contextlib.redirect_stderr(streams[2]),
    ):
        status = run(list(map(str, arguments)))
    return Result(status, *(stream.buffer.getvalue().decode() for stream in streams[1:]))


def tokview_process(*arguments, stdin=b"", timeout=120, **options):
    done = subprocess.run([*TOKVIEW, *arguments], input=stdin, capture_output=True, timeout=timeout, **options)
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())
