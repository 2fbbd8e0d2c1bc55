"""Finds the fields that a template leaves out, among those that `content.Bracketed` cannot follow.

The conversation is rendered again without the field. If the text is the same, the template does not read it.
"""

from collections.abc import Callable
from typing import NamedTuple

from inspector.analysis.chat.content import REASONING_FIELDS, Snippet
from inspector.analysis.chat.conversation import MASK_FIELDS, Message, is_blank

_NOT_MISPLACED_TEXT = ("role", "content", "name", "tool_call_id", *REASONING_FIELDS, *MASK_FIELDS)


class UnreadField(NamedTuple):
    message: int
    field: str


def unread_fields(
    messages: list[Message], snippets: list[Snippet], renders_the_same: Callable[[list[Message]], bool]
) -> list[UnreadField]:
    followed = {(snippet.message, snippet.field) for snippet in snippets}
    # One rendering for each role and field, since one for each message would take quadratic time.
    groups: dict[tuple[str, str], set[int]] = {}
    for index, message in enumerate(messages):
        for field in _fields_with_substance(message):
            has_more_than_text = field == "content" and other_parts(message)
            if (index, field) not in followed or has_more_than_text:
                groups.setdefault((message["role"], field), set()).add(index)
    unread = []
    for (_, field), indexes in groups.items():
        changed = [_without(message, field) if index in indexes else message for index, message in enumerate(messages)]
        if renders_the_same(changed):
            unread += [UnreadField(index, field) for index in indexes]
    return sorted(unread)


def other_parts(message: Message) -> list[object]:
    """Those that stand beside parts of text, such as an image."""
    content = message.get("content")
    if not isinstance(content, list) or not any(map(_is_text, content)):
        return []
    return [part for part in content if not _is_text(part)]


def _is_text(part: object) -> bool:
    return isinstance(part, dict) and "text" in part


def _fields_with_substance(message: Message) -> list[str]:
    fields = [field for field in ("tool_calls", "function_call") if message.get(field)]
    content = message.get("content")
    if content is None and not fields:
        # The text may be under a wrong key, such as "text" or "parts".
        others = [field for field in message if field not in _NOT_MISPLACED_TEXT]
        return [field for field in others if not is_blank(message[field])]
    if not isinstance(content, str) and not is_blank(content):
        fields.append("content")
    return fields


def _without(message: Message, field: str) -> Message:
    if field == "content" and other_parts(message):
        return message | {"content": list(filter(_is_text, message["content"]))}
    if field == "content":
        return message | {"content": ""}
    return message | {field: None}
