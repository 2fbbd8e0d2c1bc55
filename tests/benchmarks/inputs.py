"""Texts to time. None is repeated to reach its size unless it says so, since repeats flatter a cache."""

import base64
import json
import random
import sysconfig
from functools import cache
from pathlib import Path

from tests.support import npm, sources, texts

_TYPESCRIPT = "typescript@5.9.3"
_TYPESCRIPT_LANGUAGES = ("cs", "de", "es", "fr", "it", "ja", "ko", "pl", "pt-br", "ru", "tr", "zh-cn", "zh-tw")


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


def compiler_messages(language):
    """TypeScript's, of which there are about 2,000."""
    member = f"lib/{language}/diagnosticMessages.generated.json"
    folder = npm.files_of(_TYPESCRIPT, [member], kept_as=f"typescript-{language}")
    messages = json.loads((folder / "diagnosticMessages.generated.json").read_bytes())
    return "\n".join(messages.values()) + "\n"


def readmes():
    """Those of the installed packages."""
    paths = sorted(Path(sysconfig.get_path("purelib")).glob("*.dist-info/METADATA"))
    return "".join(path.read_text("utf-8").partition("\n\n")[2] for path in paths)


@cache
def kinds():
    chance = random.Random(2)
    compiler = npm.files_of(_TYPESCRIPT, ["lib/_tsc.js"], kept_as="typescript") / "_tsc.js"
    emoji = [chr(chance.randrange(0x1F300, 0x1F650)) + chance.choice(["", "", " "]) for _ in range(100_000)]
    return {
        "code": cut(compiler.read_text("utf-8"), 10**6),
        "English": readmes(),
        "12 languages": languages(),
        "13 others": "".join(cut(compiler_messages(language), 75_000) for language in _TYPESCRIPT_LANGUAGES),
        "Chinese": compiler_messages("zh-cn") + compiler_messages("zh-tw"),
        "emoji": "".join(emoji),
        "base64": base64.b64encode(chance.randbytes(400_000)).decode(),
    }


def saved(text):
    (path := sources.scratch("input.txt")).write_bytes(text.encode())
    return str(path)


def conversations(count):
    """Of one to three turns, about 1.2 KB each. Their sentences are drawn word by word, so no row repeats."""
    chance = random.Random(3)
    words = readmes().split()

    def text(most_words):
        return " ".join(chance.choices(words, k=chance.randrange(3, most_words)))

    for _ in range(count):
        messages = []
        for _ in range(chance.choice([1, 1, 2, 3])):
            messages += [{"role": "user", "content": text(40)}, {"role": "assistant", "content": text(110)}]
        yield {"messages": messages}
