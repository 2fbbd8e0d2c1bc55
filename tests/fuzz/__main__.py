"""Coverage-guided fuzzing: `uv run --group test --with atheris python -m tests.fuzz TARGET [SECONDS]`."""

import sys

import atheris

with atheris.instrument_imports(include=["inspector"]):
    from tests.fuzz.targets import TARGETS, seeds
    from tests.support import sources

target, seconds = (*sys.argv[1:], "60")[:2]
corpus = sources.scratch("corpus")
corpus.mkdir()
for number, seed in enumerate(seeds(target)):
    (corpus / str(number)).write_bytes(seed)
options = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1500", f"-artifact_prefix={corpus}/"]
atheris.Setup([sys.argv[0], str(corpus), *options], TARGETS[target])
atheris.Fuzz()
