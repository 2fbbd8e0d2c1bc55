"""In .ci/run only a skip that is declared as expected passes."""

import os
import subprocess
import sys

import pytest

from tests.support import sources

SAMPLES = {
    "expected": "from tests.support.skips import ExpectedSkip\ndef test(): raise ExpectedSkip('why')",
    "in a test": "def test(): pytest.skip('why')",
    "by a marker": "@pytest.mark.skip\ndef test(): pass",
    "on import": "pytest.importorskip('no_such_module')",
    "no parameters": "@pytest.mark.parametrize('x', [])\ndef test(x): pass",
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", SAMPLES)
def test_strict_skips(tmp_path, kind):
    sample = tmp_path / "test_sample.py"
    sample.write_text(f"import pytest\n{SAMPLES[kind]}")
    environment = os.environ | {"TOKVIEW_STRICT_SKIPS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", sample]
    done = subprocess.run(command, cwd=sources.ROOT, env=environment, capture_output=True, text=True)
    if kind == "expected":
        assert done.returncode == 0, done.stdout
    else:
        assert done.returncode != 0
        assert "An unexpected skip" in done.stdout
