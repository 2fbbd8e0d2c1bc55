"""Lessons are Markdown files with a TOML head. docs/architecture.md describes the format."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from inspector.analysis.learn.train import SPLITS
from inspector.analysis.vocab.audit import audit_of
from inspector.catalog.families import families
from inspector.catalog.files import naming
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.common import decode_text, read_limited
from inspector.storage import DATA

_LAYOUT = re.compile(
    r"\s*\+\+\+\s*\n(.*?)\n\+\+\+\s*\n(.*?)^## Question\s*$(.*?)^## Answer\s*$(.*)", re.DOTALL | re.MULTILINE
)
_FIGURE = re.compile(r"\{\{ *(\w+) +([\w.-]+)(?: +\"(.*?)\")? *\}\}")
_FIGURES: dict[str, Callable[[Tokenizer, str], object]] = {
    "count": lambda tokenizer, text: len(tokenizer.encode(text)),
    "bytes": lambda tokenizer, text: len(text.encode()),
    "ids": lambda tokenizer, text: ", ".join(map(str, tokenizer.encode(text))),
    "tokens": lambda tokenizer, text: " ".join(
        f"`{token.bytes.decode(errors='backslashreplace').replace(' ', '·')}`" for token in tokenizer.tokenize(text)
    ),
    "rank": lambda tokenizer, text: tokenizer.tokenize(text)[0].rank,
    "size": lambda tokenizer, text: f"{tokenizer.vocabulary.size:,}",
    "dead": lambda tokenizer, text: f"{audit_of(tokenizer).dead_count:,}",
    "status": lambda tokenizer, text: audit_of(tokenizer).status(tokenizer.encode(text)[0]),
}


class Lesson(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    title: str
    text: str
    # The example that replaces `text` when the answer is shown.
    reveal: str = ""
    families: list[str] = msgspec.field(default_factory=lambda: ["gpt2"])
    show: Literal["text", "ids", "bytes", "ranks", "merges", "training"] = "text"
    split: str = "none"
    body: str
    question: str
    answer: str


def _bundled(name: str) -> str:
    """A lesson must work offline, and must not make anyone download anything."""
    if name not in families() or not families()[name].bundled:
        raise TokviewError(f"a lesson can use only the bundled families, and {name[:40]!r} is not one")
    return name


def read_lesson(path: Path) -> Lesson:
    with naming(path):
        parts = _LAYOUT.fullmatch(decode_text(read_limited(path)).replace("\r\n", "\n"))
        if not parts:
            raise TokviewError("a lesson has a TOML head between +++ lines, its text, then ## Question and ## Answer")
        try:
            prose = dict(zip(("body", "question", "answer"), map(str.strip, parts.groups()[1:])))
            lesson = msgspec.convert(tomllib.loads(parts[1]) | prose, Lesson)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise TokviewError(f"its head is not valid: {error}") from None
        if not 0 < len(lesson.families) <= 4 or lesson.split not in SPLITS:
            raise TokviewError(f"a lesson has one to four families, and a split from {', '.join(SPLITS)}")
        for figure, family, text in _FIGURE.findall(parts[0]):
            if figure not in _FIGURES or (figure in ("rank", "status") and not text.strip()):
                raise TokviewError(
                    f"{{{{{figure}}}}} is not a figure that can be worked out; there are {', '.join(_FIGURES)}"
                )
            _bundled(family)
        for family in lesson.families:
            _bundled(family)
        return lesson


def read_lessons(path: Path = DATA / "lessons") -> list[Lesson]:
    files = sorted(path.glob("*.md")) if path.is_dir() else [path]
    if not files:
        raise TokviewError(f"{path} holds no lessons (.md files)")
    return list(map(read_lesson, files))


def with_figures(markdown: str, load: Callable[[str], Tokenizer]) -> str:
    """Work out each `{{count gpt2 "some text"}}`."""
    return _FIGURE.sub(lambda found: str(_FIGURES[found[1]](load(found[2]), found[3] or "")), markdown)
