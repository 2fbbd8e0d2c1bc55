"""Texts to time. None is repeated to reach its size unless it says so, since repeats flatter a cache."""

import base64
import json
import random
import sysconfig
from functools import cache
from pathlib import Path

from tests.support import sources, texts


def cut(text, size):
    return text.encode()[:size].decode(errors="ignore")


@cache
def code(size):
    """Python's own library, and the installed packages after it."""
    parts, total = [], 0
    for root in ("stdlib", "purelib"):
        for path in sorted(Path(sysconfig.get_path(root)).rglob("*.py")):
            if total >= size:
                return cut("".join(parts), size)
            if root == "purelib" or not {"site-packages", "test", "encodings"} & set(path.parts):
                parts.append(path.read_text("utf-8", errors="ignore"))
                total += len(parts[-1])
    return cut("".join(parts), size)


def english():
    """Python's reference manual, about half a megabyte."""
    from pydoc_data.topics import topics

    return "\n".join(topics.values())


def languages():
    return "".join(texts.languages().values())


def minified_json(size):
    chance, words = random.Random(1), english().split()
    rows = [
        {"id": chance.randrange(10**7), "title": " ".join(chance.choices(words, k=4)), "x": chance.random()}
        for _ in range(size // 60)
    ]
    return cut(json.dumps(rows, separators=(",", ":")), size)


def other_kinds():
    """Inputs with long or rare pieces, where the cache helps least."""
    chance, by_language = random.Random(2), texts.languages()
    return {
        "Chinese and Japanese": by_language["cmn_hans"] + by_language["jpn"],
        "Thai": by_language["tha"],
        "emoji": "".join(
            chr(chance.randrange(0x1F300, 0x1F650)) + " " * (chance.random() < 0.3) for _ in range(20_000)
        ),
        "minified JSON": minified_json(300_000),
        "base64": base64.b64encode(chance.randbytes(150_000)).decode(),
    }


def saved(text):
    (path := sources.scratch("input.txt")).write_bytes(text.encode())
    return str(path)
