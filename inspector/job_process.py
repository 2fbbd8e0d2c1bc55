"""The process behind a job, from both ends. Only `jobs.py` uses it.

tokview writes requests to the process's stdin. For each one the process writes any number of `Headway` and `_Items`,
and then one `Outcome`, to its stdout.
 `multiprocessing` is not used: its pools cannot stop a task that is running, and it cannot
start a process while Textual holds stderr.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from queue import SimpleQueue
from types import GeneratorType, SimpleNamespace
from typing import IO, Any, NamedTuple

from inspector.errors import TokviewError

# Where cores are few, the keyboard comes first.
_NICENESS = 5
_ITEMS_IN_A_MESSAGE = 128
_STDIN = 0
_STDOUT = 1

# Set only in a job's process.
_replies: IO[bytes] | None = None


class Request(NamedTuple):
    # Only the first request has this. What it makes is kept, and is the first argument of all work.
    make: Callable[[], Any] | None
    work: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Headway(NamedTuple):
    """What a job last reported."""

    task: str
    done: int
    total: int | None

    @property
    def share(self) -> float | None:
        return self.done / self.total if self.total else None


class _Items(NamedTuple):
    """Some of what the work yields."""

    items: list[Any]


class Outcome(NamedTuple):
    result: Any = None
    error: Exception | None = None
    has_yielded: bool = False


def _write(pipe: IO[bytes], message: object) -> None:
    """Pickled twice, so that a message that cannot be written or read leaves the pipe in order."""
    # `dumps` would hold up the app's keys while it copies a long text. This hands the text on, and `join` gives way.
    parts: list[bytes] = []
    pickle.dump(message, SimpleNamespace(write=parts.append))
    pickle.dump(b"".join(parts), pipe)
    pipe.flush()


class JobProcess:
    """tokview's end."""

    def __init__(self) -> None:
        # It imports from where tokview does, and with -P from nowhere else, such as the current folder.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", "from inspector.job_process import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        # Python also calls this when the object is dropped, and when tokview exits.
        self.kill = weakref.finalize(self, _kill, self._child)

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: Request, on_headway: Callable[[Headway], None]) -> Outcome:
        """Blocks until the work is done, or the process is killed."""
        assert self._child.stdin and self._child.stdout
        try:
            _write(self._child.stdin, request)
            items: list[Any] = []
            while True:
                reply: Headway | _Items | Outcome = pickle.loads(pickle.load(self._child.stdout))
                if isinstance(reply, Outcome):
                    return reply._replace(result=items) if reply.has_yielded else reply
                if isinstance(reply, _Items):
                    items += reply.items
                else:
                    on_headway(reply)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._child.wait()
            self.kill()
            return Outcome(error=_death(status))
        except Exception as error:  # Whoever waits for the job raises it.
            self.kill()
            return Outcome(error=error)


def _death(status: int) -> Exception:
    was_killed = status < 0
    if was_killed:
        return TokviewError("a worker process was killed, perhaps for want of memory")
    return RuntimeError(f"a job's process ended with status {status} before it had answered")


def _kill(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:
        pass  # Leaving this block closes the pipes, and collects the exit status.


def serve() -> None:
    """The process's end."""
    # Ctrl+C reaches every process of the terminal, and is tokview's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    global _replies
    _replies = os.fdopen(_take_over(_STDOUT), "wb")
    make: Callable[[], Any] = object
    for packed in _requests():
        try:
            request: Request = pickle.loads(packed)
            if request.make:
                make = cache(request.make)
            result = request.work(make(), *request.args, **request.kwargs)
            _answer(_replies, result)
        except Exception as error:  # tokview raises it again.
            _write(_replies, Outcome(error=_sendable(error)))


def _answer(replies: IO[bytes], result: object) -> None:
    """What is yielded goes a little at a time, since reading one huge message would hold up the app's keys."""
    if not isinstance(result, GeneratorType):
        _write(replies, Outcome(result))
        return
    while items := list(islice(result, _ITEMS_IN_A_MESSAGE)):
        _write(replies, _Items(items))
    _write(replies, Outcome(has_yielded=True))


def _sendable(error: Exception) -> Exception:
    """A traceback does not survive pickling, and some errors do not either."""
    note = "In the job's process:\n" + "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(type(error).__name__)
    error.add_note(note)
    return error


def report(task: str, done: int, total: int | None) -> None:
    """The `Progress` to hand to a job's work. It sets the job's `headway`."""
    if _replies is None:
        raise RuntimeError("`jobs.report` works only inside a job")
    _write(_replies, Headway(task, done, total))


def _take_over(descriptor: int) -> int:
    """A private copy of a standard stream, so that a stray `print` or `input` in a library cannot disturb it."""
    private = os.dup(descriptor)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return private


def _requests() -> Iterator[bytes]:
    """A thread reads them, so that it sees the pipe close when tokview ends, even by a crash and in mid-job."""
    pipe = os.fdopen(_take_over(_STDIN), "rb")
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        try:
            while True:
                waiting.put(pickle.load(pipe))
        finally:
            os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    while True:
        yield waiting.get()
