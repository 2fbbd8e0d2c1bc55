import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from functools import partial

import pytest

import inspector
from inspector import TokviewError, jobs
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import EncodingFailed


def announce_and_sleep(progress):
    progress("sleeping", os.getpid(), None)
    time.sleep(600)


def hold_on(_held, progress):
    announce_and_sleep(progress)


def pid_of(job):
    while job.headway is None:
        assert not job.done()
        time.sleep(0.01)
    return job.headway.done


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def append_and_copy(held, item):
    held.append(item)
    return held.copy()


def fail(error):
    raise error


def fail_with_a_file():
    raise ValueError(sys.stdout)


def print_and_return(value):
    print("noise")
    return value


def test_work_runs_in_another_process_and_may_print():
    assert jobs.start(os.getpid).result() != os.getpid()
    assert jobs.start(print_and_return, value=b"\r\n\x1a" * 100_000).result() == b"\r\n\x1a" * 100_000


def test_a_worker_keeps_what_it_made_until_it_is_stopped():
    worker = jobs.Worker(list)
    assert worker.start(append_and_copy, 1).result() == [1]
    assert worker.start(append_and_copy, 2).result() == [1, 2]
    worker.stop()
    assert worker.start(append_and_copy, 3).result() == [3]


def test_a_tokenizer_can_be_sent():
    worker = jobs.Worker(partial(print_and_return, inspector.load("gpt2")))
    assert worker.start(Tokenizer.encode, "Hello world").result() == [15496, 995]


@pytest.mark.slow
@pytest.mark.posix
class TestNoProcessIsLeft:
    def test_a_newer_job_replaces_a_stale_one(self):
        worker = jobs.Worker(list)
        stale = worker.start(hold_on, jobs.report)
        pid = pid_of(stale)
        assert worker.start(append_and_copy, "new").result() == ["new"]
        assert not is_running(pid)
        with pytest.raises(CancelledError):
            stale.result()

    async def test_cancelling_the_task_that_awaits_it(self):
        job = jobs.start(announce_and_sleep, jobs.report)
        pid = pid_of(job)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(job, 0.01)
        await asyncio.sleep(0)
        assert job.cancelled() and not is_running(pid)

    @pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
    def test_exiting_or_being_killed(self, ending):
        """The job's process holds a pipe of ours open, so reading to its end waits for that process."""
        script = f"""
import functools, os, subprocess
from inspector import jobs
from tests.test_jobs import announce_and_sleep, pid_of
subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[os.dup(1)])
print(pid_of(jobs.start(announce_and_sleep, jobs.report)), flush=True)
{ending}
"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
        assert int(done.stdout) > 0 and done.stderr == b""


def test_bad_input_comes_back_as_it_was_raised():
    with pytest.raises(EncodingFailed) as raised:
        jobs.start(fail, EncodingFailed("gpt2", "too slow")).result()
    assert (raised.value.family, str(raised.value)) == ("gpt2", "gpt2: too slow")


def test_a_bug_comes_back_with_its_traceback():
    with pytest.raises(KeyError) as raised:
        jobs.start(fail, KeyError("x")).result()
    assert "in fail" in raised.value.__notes__[0]


def test_what_cannot_be_pickled_is_an_error_and_not_a_hang():
    with pytest.raises(AttributeError, match="local object"):
        jobs.start(lambda: None).result(60)
    with pytest.raises(TypeError, match="pickle"):
        jobs.start(open, os.devnull).result(60)


def test_a_process_that_dies_is_an_error():
    with pytest.raises(RuntimeError, match="status 3"):
        jobs.start(os._exit, 3).result()


@pytest.mark.posix
def test_a_process_that_is_killed_is_no_bug():
    with pytest.raises(TokviewError, match="killed"):
        jobs.start(signal.raise_signal, signal.SIGKILL).result()


def test_an_error_that_cannot_be_pickled_still_brings_its_traceback():
    with pytest.raises(RuntimeError, match="ValueError") as raised:
        jobs.start(fail_with_a_file).result()
    assert "in fail_with_a_file" in raised.value.__notes__[0]


def test_reporting_outside_a_job_is_refused():
    with pytest.raises(RuntimeError, match="inside a job"):
        jobs.report("counting", 1, 2)


def test_a_time_limit():
    job = jobs.start(time.sleep, 600)
    job.limit(0.05, TokviewError("too slow"))
    with pytest.raises(TokviewError, match="too slow"):
        job.result(60)


def test_spread_does_every_item_and_takes_them_only_as_it_needs_them():
    items = iter(range(1000))
    results = jobs.spread(partial(int, 2), pow, items)
    first = next(results)
    untaken = next(items)
    assert untaken <= jobs._RESULTS_AHEAD * jobs.core_count()
    assert [first, *results] == [2**n for n in range(1000) if n != untaken]


def squares(count):
    for number in range(count):
        yield number * number


def test_work_that_yields_gives_a_list():
    assert jobs.start(squares, 1000).result() == [number * number for number in range(1000)]
    assert jobs.start(squares, 0).result() == []
