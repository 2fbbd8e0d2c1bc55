"""Slow work, kept off the thread that follows the keyboard."""

import asyncio
import atexit
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import msgspec

from inspector.analysis.vocab.audit import Audit, stored_audit
from inspector.engine.spec import Spec
from inspector.errors import TokviewError

Result = TypeVar("Result")

# One audit at a time leaves a core for typing.
_AUDITING = threading.Lock()


async def in_thread(work: Callable[[], Result]) -> Result:
    """Like `asyncio.to_thread`, but quitting does not wait for it."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[Result] = loop.create_future()

    def settle(outcome: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The app has closed.
            loop.call_soon_threadsafe(lambda: None if future.done() else outcome())

    def run() -> None:
        try:
            result = work()
        except Exception as error:
            settle(partial(future.set_exception, error))
        else:
            settle(partial(future.set_result, result))

    threading.Thread(target=run, daemon=True).start()
    return await future


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    worker.wait()


def audit_elsewhere(spec: Spec) -> Audit:
    """A busy thread would double the time from key to paint, so a new audit gets a process."""
    if audit := stored_audit(spec):
        return audit
    command = [sys.executable, "-P", "-m", "inspector.analysis.vocab.audit"]
    with (
        _AUDITING,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as worker,
    ):
        atexit.register(_stop, worker)
        output, _ = worker.communicate(msgspec.msgpack.encode(spec))
    if worker.returncode:
        raise TokviewError("its audit failed; `tokview audit` will say why")
    return msgspec.msgpack.decode(output, type=Audit)
