"""Lessons are Markdown files with a TOML head. docs/learning.md describes the format."""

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
    r"\s*\+\+\+\s*\n(?P<head>.*?)\n\+\+\+\s*\n"
    r"(?P<body>.*?)"
    r"^## Question\s*$(?P<question>.*?)"
    r"^## Answer\s*$(?P<answer>.*)",
    re.DOTALL | re.MULTILINE,
)
# {{count gpt2 "some text"}}
_FIGURE = re.compile(r"\{\{ *(?P<figure>\w+) +(?P<family>[\w.-]+)(?: +\"(?P<text>.*?)\")? *\}\}")
_MAX_FAMILIES = 4

Show = Literal[
    "text", "ids", "bytes", "ranks", "merges", "pairs", "training", "units", "rows", "spellings", "decoding", "sizes"
]


def _quoted_tokens(tokenizer: Tokenizer, text: str) -> str:
    quoted = []
    for token in tokenizer.tokenize(text):
        shown = token.bytes.decode(errors="backslashreplace").replace(" ", "·")
        quoted.append(f"`{shown}`")
    return " ".join(quoted)


_FIGURES: dict[str, Callable[[Tokenizer, str], object]] = {
    "count": lambda tokenizer, text: len(tokenizer.encode(text)),
    "bytes": lambda tokenizer, text: len(text.encode()),
    "ids": lambda tokenizer, text: ", ".join(map(str, tokenizer.encode(text))),
    "tokens": _quoted_tokens,
    "rank": lambda tokenizer, text: tokenizer.tokenize(text)[0].rank,
    "size": lambda tokenizer, text: f"{tokenizer.vocabulary.size:,}",
    "dead": lambda tokenizer, text: f"{audit_of(tokenizer).dead_count:,}",
    "status": lambda tokenizer, text: audit_of(tokenizer).status(tokenizer.encode(text)[0]),
}
_FIGURES_OF_THE_FIRST_TOKEN = ("rank", "status")


class Lesson(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    title: str
    text: str
    # The example that replaces `text` when the answer is shown.
    reveal: str = ""
    families: list[str] = msgspec.field(default_factory=lambda: ["gpt2"])
    show: Show = "text"
    reveal_show: Show | None = None
    split: str = "none"
    # The right guesses, which can be figures. With none, a guess is not checked.
    accept: list[str] = []
    # If there are any, a guess must be one of them.
    choices: list[str] = []
    # The signs that it is the first to explain, with what each means.
    marks: dict[str, str] = {}
    # Whether it comes after the tour itself.
    further: bool = False
    body: str
    question: str
    answer: str


def read_lesson(path: Path) -> Lesson:
    with naming(path):
        source = decode_text(read_limited(path)).replace("\r\n", "\n")
        lesson = _parsed(source)
        if not 0 < len(lesson.families) <= _MAX_FAMILIES or lesson.split not in SPLITS:
            raise TokviewError(f"a lesson has one to four families, and a split from {', '.join(SPLITS)}")
        if lesson.choices and not set(lesson.accept) <= set(lesson.choices):
            raise TokviewError("what a lesson accepts must be among its choices")
        written = "\n".join([lesson.body, lesson.question, lesson.answer, *lesson.accept])
        for figure, family, text in _FIGURE.findall(written):
            _check_figure(figure, text)
            _check_bundled(family)
        for family in lesson.families:
            _check_bundled(family)
        return lesson


def _parsed(source: str) -> Lesson:
    parts = _LAYOUT.fullmatch(source)
    if not parts:
        raise TokviewError("a lesson has a TOML head between +++ lines, its text, then ## Question and ## Answer")
    prose = {name: parts[name].strip() for name in ("body", "question", "answer")}
    try:
        return msgspec.convert(tomllib.loads(parts["head"]) | prose, Lesson)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise TokviewError(f"its head is not valid: {error}") from None


def _check_figure(figure: str, text: str) -> None:
    lacks_a_token = figure in _FIGURES_OF_THE_FIRST_TOKEN and not text.strip()
    if figure not in _FIGURES or lacks_a_token:
        written = "{{" + figure + "}}"
        raise TokviewError(f"{written} is not a figure that can be worked out; there are {', '.join(_FIGURES)}")


def _check_bundled(name: str) -> None:
    """A lesson must work offline, and must not make anyone download anything."""
    family = families().get(name)
    if not family or not family.bundled:
        raise TokviewError(f"a lesson can use only the bundled families, and {name[:40]!r} is not one")


def read_lessons(path: Path = DATA / "lessons") -> list[Lesson]:
    files = sorted(path.glob("*.md")) if path.is_dir() else [path]
    if not files:
        raise TokviewError(f"{path} holds no lessons (.md files)")
    return list(map(read_lesson, files))


def with_figures(markdown: str, load: Callable[[str], Tokenizer]) -> str:
    """Work out each `{{count gpt2 "some text"}}`."""

    def worked_out(found: re.Match[str]) -> str:
        work_out = _FIGURES[found["figure"]]
        tokenizer = load(found["family"])
        return str(work_out(tokenizer, found["text"] or ""))

    return _FIGURE.sub(worked_out, markdown)
