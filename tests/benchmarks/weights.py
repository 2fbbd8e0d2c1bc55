"""Scoring a large model's embeddings, beside one NumPy pass over them."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from inspector.analysis.vocab.audit import Status, audit_of
from tests.support import sources
from tests.support.weights import as_bf16, safetensors_head

ROUNDS = 5
# Qwen3's size.
ROWS = 151_936
WIDTH = 4096
ROWS_WRITTEN_AT_ONCE = 1024
STORED_AS = {"BF16": as_bf16, "F16": lambda rows: rows.astype("<f2"), "F32": lambda rows: rows}

SCORING = """
import json, re, sys, time, inspector
from inspector.analysis.vocab.training.scoring import score_weights
from inspector.catalog.weights.sources import find_weights
tokenizer = inspector.load("qwen3")
started = time.perf_counter()
assert len(score_weights(tokenizer, find_weights(sys.argv[1])).candidates) == 13
seconds = time.perf_counter() - started
peak_kb = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([seconds, int(peak_kb) * 1024 / 1e6]))
"""
SUMMING = """
import sys, time, numpy as np
path, number_type, start = sys.argv[1:]
started = time.perf_counter()
stored = np.memmap(path, {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}[number_type], "r", int(start))
for at in range(0, len(stored), 1 << 18):
    part = stored[at : at + (1 << 18)]
    floats = (part.astype(np.uint32) << 16).view(np.float32) if number_type == "BF16" else part
    floats.astype(np.float32, copy=False).sum()
print(time.perf_counter() - started)
"""


def write_tensor(path, number_type):
    """Gives the place where its numbers start."""
    stored_as = STORED_AS[number_type]
    rows = stored_as(np.random.default_rng(0).standard_normal((ROWS_WRITTEN_AT_ONCE, WIDTH), np.float32))
    untrained = stored_as(np.ones(WIDTH, np.float32))
    head = safetensors_head("model.embed_tokens.weight", number_type, [ROWS, WIDTH], ROWS * untrained.nbytes)
    with path.open("wb") as file:
        file.write(head)
        for first in range(0, ROWS, ROWS_WRITTEN_AT_ONCE):
            file.write(rows[: ROWS - first].data)
        for id in audit_of(sources.load("qwen3")).ids_with(Status.INVALID_UTF8):
            file.seek(len(head) + id * untrained.nbytes)
            file.write(untrained.data)
    return len(head)


def printed_by(script, *arguments):
    return json.loads(subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)]))


def weights():
    peaks = []
    for number_type in STORED_AS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.safetensors"
            start = write_tensor(path, number_type)
            rounds = []
            for _ in range(ROUNDS):
                seconds, peak = printed_by(SCORING, path)
                peaks.append(peak)
                rounds.append((seconds, printed_by(SUMMING, path, number_type, start)))
        ours, theirs = map(statistics.median, zip(*rounds))
        what = f"Scoring {ROWS:,} × {WIDTH:,} in {number_type}"
        yield what, f"{ours:.2f} s", f"a NumPy sum {theirs:.2f} s", ours / theirs, "≤ 3"
    yield "Memory for that", f"{max(peaks):.0f} MB", "", None, "under 300 MB"
