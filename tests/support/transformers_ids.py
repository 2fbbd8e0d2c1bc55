"""The ids that `AutoTokenizer` gives a folder, specials added. Version 4 runs in an environment of its own."""

import json
import os
import shutil
import subprocess
import sys

import pytest

SCRIPT = """
import json, sys, transformers
folder, texts = json.load(sys.stdin)
tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
print(json.dumps([tokenizer(text)["input_ids"] for text in texts]))
"""


def from_version_5(folder, texts):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    return [tokenizer(text)["input_ids"] for text in texts]


def from_version_4(folder, texts):
    if not shutil.which("uv"):
        pytest.skip("uv is needed to run transformers 4")
    packages = ["--with", "transformers>=4.57,<5", "--with", "sentencepiece", "--with", "protobuf"]
    command = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", sys.executable, *packages]
    reply = subprocess.run(
        [*command, "python", "-c", SCRIPT],
        input=json.dumps([str(folder), texts]),
        text=True,
        capture_output=True,
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    assert reply.returncode == 0, reply.stderr
    return json.loads(reply.stdout)
