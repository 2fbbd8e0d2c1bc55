"""`count` and `encode` on 10 MB, each in a process of its own."""

import random
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.command import TOKVIEW

pytestmark = [pytest.mark.slow, pytest.mark.posix]

SIZE = 10_000_000
MOST_BYTES = 300 << 20
# A child's peak starts from its parent's, so a small process stands between the command and pytest.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
"""
UNITS = {
    "code": texts.source_code,
    "chinese": lambda: texts.languages()["cmn_hans"],
    "letter": lambda: "a",
    "emoji": lambda: "".join(map(chr, random.Random(0).choices(range(0x1F300, 0x1F650), k=SIZE // 4))),
    "digits": lambda: "".join(random.Random(0).choices("0123456789", k=100_000)),
}


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        # These two share no cut.
        ("chinese", "count -m t5,mistral-v3"),
        ("chinese", "encode -m t5,mistral-v3 --format json"),
        ("code", "encode -m gpt2,bert"),
        ("code", "encode -m gpt2 --format markdown"),
        ("digits", "encode -m qwen3 --format ids"),
        # Most families have no cut in it at all.
        ("emoji", "count"),
        ("emoji", "encode -m gpt2,qwen3,mistral-v3,t5 --format json"),
        # The whole text is one disagreement.
        ("letter", "encode -m gpt2,bert --summary"),
    ],
)
def test_ten_megabytes_take_under_300(kind, arguments):
    unit = UNITS[kind]().encode()
    command = [sys.executable, "-c", MEASURE, *TOKVIEW, *arguments.split()]
    done = subprocess.run(command, input=unit * (SIZE // len(unit)), capture_output=True, check=True, timeout=300)
    assert int(done.stdout) < MOST_BYTES


def test_ids_flow_from_an_endless_pipe_until_their_reader_leaves():
    with subprocess.Popen(["yes", "Hello"], stdout=subprocess.PIPE) as source:
        command = [*TOKVIEW, "encode", "-m", "gpt2", "--format", "ids"]
        process = subprocess.Popen(command, stdin=source.stdout, stdout=subprocess.PIPE)
        try:
            assert process.stdout.read(10) == b"15496,198,"
            process.stdout.close()
            assert process.wait(timeout=60) == 141
        finally:
            process.kill()
            source.kill()
