"""Finds the message and the field that a template fails on, by rendering less and changing one field at a time."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import Message
from inspector.analysis.chat.sandbox import CompiledTemplate, TemplateFailure, Variables
from inspector.errors import TokviewError

_PLAIN_MESSAGE = {"role": "user", "content": "Hi"}
_ROLE_CHARACTERS_QUOTED = 40


class _Repair(NamedTuple):
    fault: str
    message: Message


def blamed(
    failure: TemplateFailure, template: CompiledTemplate, messages: list[Message], variables: Variables
) -> TokviewError:
    def fails_alike(tried: list[Message], tried_variables: Variables = variables) -> bool:
        try:
            template.render(tried, tried_variables)
        except TemplateFailure as other:
            return other.problem == failure.problem
        return False

    if not fails_alike(messages):
        return TokviewError(str(failure))
    fails_on_anything = fails_alike([_PLAIN_MESSAGE])
    if fails_on_anything and not fails_alike(messages, variables | {"tools": None}):
        return TokviewError(f'the chat template failed on "tools": {failure.problem}')
    # The first message with which it fails.
    index = bisect_left(range(len(messages)), x=True, key=lambda last: fails_alike(messages[: last + 1]))
    culprit = messages[index]
    where = f"message {index + 1} ({culprit['role'][:_ROLE_CHARACTERS_QUOTED]})"
    for repair in _repairs(culprit):
        if not fails_alike([*messages[:index], repair.message]):
            return TokviewError(f"the chat template failed on {where}, {repair.fault}: {failure.problem}")
    if fails_on_anything:
        return TokviewError(str(failure))
    return TokviewError(f"the chat template failed on {where}: {failure.problem}")


def _repairs(message: Message) -> Iterator[_Repair]:
    content = message.get("content")
    as_text = message | {"content": "Hi"}
    if content is None:
        yield _Repair('whose "content" is missing or null', as_text)
    elif isinstance(content, list):
        yield _Repair('whose "content" is a list of parts', as_text)
    elif not isinstance(content, str):
        yield _Repair('whose "content" is not text', as_text)
    elif content:
        yield _Repair('at its "content"', as_text)
    else:
        yield _Repair('whose "content" is empty', as_text)
    calls = message.get("tool_calls")
    if isinstance(calls, list):
        as_objects = [_with_arguments(call, {}) for call in calls]
        yield _Repair('whose "tool_calls" need their "arguments" as an object', message | {"tool_calls": as_objects})
        as_json = [_with_arguments(call, "{}") for call in calls]
        yield _Repair('whose "tool_calls" need their "arguments" as a JSON string', message | {"tool_calls": as_json})
    for field in message:
        if field not in ("role", "content"):
            yield _Repair(f'at its "{field}"', message | {field: None})
    if isinstance(content, str):
        as_parts = message | {"content": [{"type": "text", "text": content}]}
        yield _Repair('whose "content" must be a list of parts', as_parts)
    for role in ("user", "assistant"):
        yield _Repair('at its "role"', message | {"role": role})


def _with_arguments(call: Any, arguments: object) -> Any:
    with suppress(TypeError, KeyError):
        return call | {"function": call["function"] | {"arguments": arguments}}
    return call
