"""The one way to run long work: in another process, with progress, and cancellable.

A thread cannot be stopped, and while it is busy a key takes twice as long to paint. A process has neither fault.
Cancelling a job kills its process, so the work itself needs no checks. Work, arguments and results travel by pickle.

>>> start(pow, 2, 10).result()
1024

Work that is a generator gives a list of all that it yields, which is the way to send back hundreds of megabytes.

A command waits for `result()`. A screen awaits the job, and cancelling the task that waits cancels the job.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from inspector.errors import TokviewError
from inspector.job_process import Headway, JobProcess, Request, report

__all__ = ["Headway", "Job", "Worker", "core_count", "report", "spread", "start", "with_scratch_folder"]

# For each worker.
_RESULTS_AHEAD = 4

Held = TypeVar("Held")
Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Job(Future[Result]):
    def __init__(self, process: JobProcess, request: Request) -> None:
        super().__init__()
        self.headway: Headway | None = None
        self._process = process
        # This thread only waits on the pipes, and exiting does not wait for it.
        threading.Thread(target=self._follow, args=[request], daemon=True).start()

    def __await__(self) -> Generator[Any, None, Result]:
        import asyncio  # Slow to import, and commands never await.

        return asyncio.wrap_future(self).__await__()

    def cancel(self) -> bool:
        is_cancelled = super().cancel()
        if is_cancelled:
            self._process.kill()
        return is_cancelled

    def limit(self, seconds: float, error: TokviewError) -> None:
        """End the job with this error, if it takes longer."""
        timer = threading.Timer(seconds, self._give_up, [error])
        timer.daemon = True
        timer.start()
        self.add_done_callback(lambda _: timer.cancel())

    def _give_up(self, error: TokviewError) -> None:
        with suppress(InvalidStateError):  # It finished just in time.
            self.set_exception(error)
            self._process.kill()

    def _follow(self, request: Request) -> None:
        outcome = self._process.ask(request, self._note_headway)
        with suppress(InvalidStateError):  # It was cancelled, or ran out of time.
            if outcome.error is None:
                self.set_result(outcome.result)
            else:
                self.set_exception(outcome.error)

    def _note_headway(self, headway: Headway) -> None:
        self.headway = headway


class Worker(Generic[Held]):
    """A process that keeps something from one job to the next, such as tokenizers with warm caches.

    The process starts with the first job, and calls `make` once. Each job's work takes what was made as its first
    argument. After a cancelled job the next one gets a new process, which calls `make` again.
    """

    def __init__(self, make: Callable[[], Held]) -> None:
        self._make = make
        self._process: JobProcess | None = None
        self._job: Job[Any] | None = None

    def start(
        self,
        work: Callable[Concatenate[Held, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Job[Result]:
        """A job that is still running is stale now, and is cancelled."""
        if self._job:
            self._job.cancel()
        if self._process and self._process.is_alive:
            request = Request(None, work, args, kwargs)
        else:
            self._process = JobProcess()
            request = Request(self._make, work, args, kwargs)
        self._job = Job(self._process, request)
        return self._job

    def stop(self) -> None:
        """Cancel the job, and give back the process's memory."""
        if self._job:
            self._job.cancel()
        if self._process:
            self._process.kill()


def start(work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Job[Result]:
    """One job, in a process that ends with it."""
    worker = Worker(object)
    job = worker.start(_with_nothing_held, partial(work, *args, **kwargs))
    job.add_done_callback(lambda _: worker.stop())
    return job


def _with_nothing_held(_held: object, work: Callable[[], Result]) -> Result:
    return work()


def with_scratch_folder(folder: str, work: Callable[[], Result]) -> Result:
    """For a job whose temporary files must go even if it is cancelled. They are made in this folder, the caller's."""
    import tempfile

    tempfile.tempdir = folder
    return work()


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spread(
    make: Callable[[], Held],
    work: Callable[[Held, Item], Result],
    items: Iterable[Item],
    on_start: Callable[[Job[Result], Item], None] | None = None,
) -> Iterator[Result]:
    """A job for each item, on every core. Results come in order, and an item is taken only when it is needed."""
    workers = [Worker(make) for _ in range(core_count())]
    idle = workers.copy()
    busy: dict[Future[Result], Worker[Held]] = {}
    in_order: deque[Job[Result]] = deque()
    try:
        for item in items:
            if not idle:
                for finished in wait(busy, return_when=FIRST_COMPLETED).done:
                    # An error ends the work at once, whatever its place.
                    finished.result()
                    idle.append(busy.pop(finished))
            worker = idle.pop()
            job = worker.start(work, item)
            if on_start:
                on_start(job, item)
            busy[job] = worker
            in_order.append(job)
            # Behind one slow item, results must not pile up without end.
            while in_order and (in_order[0].done() or len(in_order) >= _RESULTS_AHEAD * len(workers)):
                yield in_order.popleft().result()
        for job in in_order:
            yield job.result()
    finally:
        for worker in workers:
            worker.stop()
