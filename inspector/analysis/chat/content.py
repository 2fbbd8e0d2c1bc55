"""Finds which parts of a rendered conversation are the messages' own content.

The conversation is rendered a second time with brackets around each content. If that text is the real one but for
the brackets, they show exactly where the content went.
"""

import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from inspector.analysis.chat.conversation import Message
from inspector.text.buffer import Span

# Noncharacters, which no text should hold.
_OPEN = "\ufdd0"
_CLOSE = "\ufdd1"
_BRACKET = re.compile(f"[{_OPEN}{_CLOSE}]")
_BRACKETED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_CONTENT_KEYS = ("content", "reasoning_content")
_LINE_OR_THOUGHT_END = re.compile(r"\n|</?think>")


def with_brackets(messages: list[Message]) -> list[Message]:
    return [_with_content_changed(message, _in_brackets) for message in messages]


def content_spans(text: str, bracketed_text: str | None, messages: list[Message]) -> list[Span]:
    if bracketed_text is not None:
        # Template, content, template, content, and so on.
        parts = _BRACKETED.split(bracketed_text)
        if "".join(parts) == text and not _BRACKET.search(text):
            return _spans_of_every_second(parts)
    return _spans_by_search(text.encode(), _contents(messages))


def _spans_of_every_second(parts: list[str]) -> list[Span]:
    sizes = [len(part.encode()) for part in parts]
    ends = list(accumulate(sizes))
    template_ends = ends[0::2]
    content_ends = ends[1::2]
    return list(zip(template_ends, content_ends))


def _in_brackets(content: str) -> str:
    """Inside any blanks at the ends, so that a template's `trim` still trims."""
    core = content.strip()
    if not core:
        return content
    return content.replace(core, _OPEN + core + _CLOSE, 1)


def _with_content_changed(message: Message, change: Callable[[str], str]) -> Message:
    result = message.copy()
    for key, value in message.items():
        if key in _CONTENT_KEYS:
            result[key] = _changed(value, change)
    return result


def _changed(content: Any, change: Callable[[str], str]) -> Any:
    """Content is a string, or a list of parts such as {"type": "text", "text": "Hi"}."""
    if isinstance(content, str):
        return change(content)
    if not isinstance(content, list):
        return content
    parts = []
    for part in content:
        if isinstance(part, dict) and "text" in part:
            parts.append(part | {"text": _changed(part["text"], change)})
        else:
            parts.append(part)
    return parts


def _contents(messages: list[Message]) -> list[str]:
    contents = []

    def note(content: str) -> str:
        contents.append(content.strip())
        return content

    for message in messages:
        _with_content_changed(message, note)
    return contents


def _spans_by_search(data: bytes, contents: list[str]) -> list[Span]:
    """For a template that takes content apart, as reasoning models' do: what it keeps is sought a line at a time."""
    spans = []
    searched_until = 0
    for content in contents:
        if data.find(content.encode(), searched_until) >= 0:
            parts = [content]
        else:
            parts = _LINE_OR_THOUGHT_END.split(content)
        for part in parts:
            wanted = part.strip().encode()
            start = data.find(wanted, searched_until)
            if wanted and start >= 0:
                searched_until = start + len(wanted)
                spans.append((start, searched_until))
    return spans
