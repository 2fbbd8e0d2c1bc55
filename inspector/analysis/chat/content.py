"""Finds where each message's own text went in a rendered conversation.

The conversation is rendered a second time with numbered brackets around each snippet. If that text is the real one but
for the brackets, they show exactly where every snippet went, and which ones the template left out.
"""

import re
from enum import Enum, auto
from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import Message
from inspector.text.buffer import Span

# Noncharacters, which no text should hold.
_OPEN = "\ufdd0"
_NUMBER_END = "\ufdd1"
_CLOSE = "\ufdd2"
_BRACKET = re.compile(f"{_OPEN}([0-9]+){_NUMBER_END}|{_CLOSE}")
# The first is the one that most templates read.
REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")
# Templates cut content at these, or test whether it starts or ends with one. So they stay outside the brackets.
_SWITCH = re.compile(r"(</?think>|</?tool_response>|<\|channel>|<channel\|>|\[/?THINK\]|/no_?think|/think)")
_THOUGHT_END = re.compile(r"</think>|<channel\|>|\[/THINK\]")


class SnippetKind(Enum):
    TEXT = auto()
    REASONING = auto()
    TOOL_NAME = auto()


class Snippet(NamedTuple):
    """A stretch of one field of a message, which a template is expected to keep whole."""

    message: int
    field: str
    kind: SnippetKind
    text: str
    # All of the field's text, and where in it the snippet starts.
    whole: str
    offset: int


class Place(NamedTuple):
    """Where a snippet went, in characters."""

    start: int
    end: int
    snippet: int


class Bracketed:
    """The messages with brackets around their snippets."""

    def __init__(self, messages: list[Message]) -> None:
        self.snippets: list[Snippet] = []
        self.messages = [self._message(index, message) for index, message in enumerate(messages)]

    def _message(self, index: int, message: Message) -> Message:
        result = message.copy()
        fields = [field for field in REASONING_FIELDS if message.get(field) is not None]
        if fields:
            reasoning = message[fields[0]]
            bracketed = self._content(index, fields[0], SnippetKind.REASONING, reasoning)
            result |= {field: bracketed for field in fields if message[field] == reasoning}
        if "content" in message:
            result["content"] = self._content(index, "content", SnippetKind.TEXT, message["content"])
        if isinstance(message.get("tool_calls"), list):
            result["tool_calls"] = [self._call(index, call) for call in message["tool_calls"]]
        return result

    def _content(self, index: int, field: str, kind: SnippetKind, content: Any) -> Any:
        """Content is a string, or a list of parts such as {"type": "text", "text": "Hi"}."""
        if isinstance(content, str):
            return self._text(index, field, kind, content)
        if isinstance(content, list):
            return [self._content(index, field, kind, part) for part in content]
        if isinstance(content, dict) and "text" in content:
            return content | {"text": self._content(index, field, kind, content["text"])}
        if isinstance(content, dict) and "thinking" in content:
            return content | {"thinking": self._content(index, field, SnippetKind.REASONING, content["thinking"])}
        return content

    def _call(self, index: int, call: Any) -> Any:
        if not isinstance(call, dict):
            return call
        if "function" in call:
            return call | {"function": self._call(index, call["function"])}
        if isinstance(call.get("name"), str):
            return call | {"name": self._text(index, "tool_calls", SnippetKind.TOOL_NAME, call["name"])}
        return call

    def _text(self, index: int, field: str, kind: SnippetKind, text: str) -> str:
        """The brackets go inside any blanks at the ends, so that a template's `trim` still trims."""
        whole = text.strip()
        thought_end = max((found.start() for found in _THOUGHT_END.finditer(text)), default=0)
        leading_blanks = len(text) - len(text.lstrip())
        parts = []
        at = 0
        for part in _SWITCH.split(text):
            core = part.strip()
            if core and not _SWITCH.fullmatch(part):
                number = len(self.snippets)
                offset = at + part.index(core) - leading_blanks
                own_kind = SnippetKind.REASONING if at < thought_end else kind
                self.snippets.append(Snippet(index, field, own_kind, core, whole, offset))
                parts.append(part.replace(core, f"{_OPEN}{number}{_NUMBER_END}{core}{_CLOSE}", 1))
            else:
                parts.append(part)
            at += len(part)
        return "".join(parts)


def without_brackets(bracketed: str) -> tuple[str, list[Place]]:
    """The plain text, and the places of the snippets in it, in order."""
    places = []
    removed = 0
    opened = None
    for found in _BRACKET.finditer(bracketed):
        at = found.start() - removed
        removed += len(found[0])
        if found[1]:
            opened = Place(at, at, int(found[1]))
        elif opened:
            places.append(Place(opened.start, at, opened.snippet))
            opened = None
    return _BRACKET.sub("", bracketed), places


def places_by_search(text: str, snippets: list[Snippet]) -> list[Place]:
    """For when the brackets changed what the template did. A short snippet can be found in the wrong place."""
    places = []
    searched_until = 0
    for number, snippet in enumerate(snippets):
        start = text.find(snippet.text, searched_until)
        if start >= 0:
            searched_until = start + len(snippet.text)
            places.append(Place(start, searched_until, number))
    return places


def content_spans(text: str, places: list[Place], snippets: list[Snippet]) -> list[Span]:
    """A field that was kept whole is one span, with any <think> and the like that it holds."""
    spans: list[Span] = []
    for start, end, number in places:
        snippet = snippets[number]
        if snippet.kind is SnippetKind.TOOL_NAME or (spans and start < spans[-1][1]):
            continue
        whole_start = start - snippet.offset
        if whole_start >= 0 and text.startswith(snippet.whole, whole_start):
            spans.append((whole_start, whole_start + len(snippet.whole)))
        else:
            spans.append((start, end))
    return spans
