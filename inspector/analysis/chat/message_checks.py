"""What is wrong with the messages, or with what the template made of them."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from inspector.analysis.chat.content import Snippet, SnippetKind
from inspector.analysis.chat.conversation import MASK_FIELDS, Conversation, Message, is_blank
from inspector.analysis.chat.findings import Finding, Problem, ProblemKind, Remark
from inspector.analysis.chat.render import Rendering
from inspector.analysis.chat.unread import other_parts

_CHARACTERS_QUOTED = 40
_ROLES_TO_SUGGEST = ("system", "user", "assistant", "tool")
_USUAL_NAMES = {"human": "user", "gpt": "assistant", "model": "assistant", "bot": "assistant"}


def check_messages(conversation: Conversation, rendering: Rendering, *, continues: bool) -> Iterator[Finding]:
    messages = conversation.messages
    mangled = set()
    for index, message in enumerate(messages):
        if problem := _printed_as_data(index, message, rendering.text):
            mangled.add(index)
            yield problem
        yield from _bad_arguments(index, message, rendering.text)
        is_left_open = continues and index == len(messages) - 1
        if _is_empty_reply(message) and not is_left_open:
            yield Problem(ProblemKind.EMPTY_REPLY, f"{_named(index, message)} has no text and no tool call")
        if message["role"] == "user" and "content" in message and is_blank(message["content"]):
            yield Remark(f"There is no text in {_named(index, message)}.")
    for index in rendering.unknown_roles:
        yield _unknown_role(index, messages[index]["role"])
    yield from _dropped(messages, [snippet for snippet in rendering.dropped if snippet.message not in mangled])
    for index, field in rendering.unread_fields:
        yield _unread(index, messages[index], field)
    if rendering.drops_tools:
        yield Problem(ProblemKind.DROPPED, 'the template leaves out the "tools"')
    if untrained := sorted(conversation.untrained_replies):
        numbers = _short(", ".join(str(index + 1) for index in untrained))
        yield Remark(f'A "weight" of 0 keeps message {numbers} from being trained, if the trainer reads that field.')
    yield from _mask_fields(messages)


def _unread(index: int, message: Message, field: str) -> Problem:
    if field == "content" and (parts := other_parts(message)):
        detail = f"the template leaves out a part of {_named(index, message)}: “{_short(str(parts[0]))}”"
        return Problem(ProblemKind.DROPPED, detail)
    detail = f'the template leaves out the "{_short(field)}" of {_named(index, message)}'
    return Problem(ProblemKind.DROPPED, f"{detail}: “{_short(str(message[field]))}”")


def _mask_fields(messages: list[Message]) -> Iterator[Remark]:
    has_parts = any(isinstance(message.get("content"), list) for message in messages)
    fields_in_use = set().union(*messages)
    for field in MASK_FIELDS:
        if field not in fields_in_use and not has_parts:
            continue
        numbers = [str(number) for number, message in enumerate(messages, 1) if _leaves_out(message, field)]
        if numbers:
            which = f'The "{field}" of message {_short(", ".join(numbers))}'
            yield Remark(f"{which} is left out: the trained tokens are those of a trainer that does not read it.")


def _leaves_out(message: Message, field: str) -> bool:
    """Whether the field is there and not honoured: in the message itself, or in a part of its content."""
    content = message.get("content")
    holders = list(content) if isinstance(content, list) else []
    # Only replies are trained on, so a weight of 0 holds for any other message too.
    is_honoured = field == "weight" and (message["role"] == "assistant" or message.get(field) == 0)
    if not is_honoured:
        holders.append(message)
    return any(isinstance(holder, dict) and holder.get(field) is not None for holder in holders)


def _named(index: int, message: Message) -> str:
    return f"message {index + 1} ({_short(message['role'])})"


def _short(text: str) -> str:
    # A lone surrogate in a field that was left out cannot be printed.
    text = text.encode(errors="backslashreplace").decode()
    if len(text) <= _CHARACTERS_QUOTED:
        return text
    return text[:_CHARACTERS_QUOTED] + "…"


def _shown(kind: ProblemKind, detail: str, text: str, printed: str) -> Problem:
    start = len(text[: text.index(printed)].encode())
    return Problem(kind, detail, start, start + len(printed.encode()))


def _printed_as_data(index: int, message: Message, text: str) -> Problem | None:
    content = message.get("content")
    if not content or not isinstance(content, list | dict):
        return None
    forms = {f"a Python {type(content).__name__}": str(content)}
    # A tool's result is rightly JSON.
    if message["role"] in ("system", "developer", "user", "assistant"):
        forms["JSON"] = json.dumps(content, ensure_ascii=False)
    for form, printed in forms.items():
        is_also_json = printed == json.dumps(content) and "JSON" not in forms
        if printed in text and not is_also_json:
            detail = f'the "content" of {_named(index, message)} is printed as {form}; give it as a string'
            return _shown(ProblemKind.MANGLED, detail, text, printed)
    return None


def _function_of(call: Any) -> dict[str, Any]:
    """A call comes with or without the wrapping of {"function": ...}."""
    if not isinstance(call, dict):
        return {}
    function = call.get("function", call)
    return function if isinstance(function, dict) else {}


def _bad_arguments(index: int, message: Message, text: str) -> Iterator[Problem]:
    calls = message.get("tool_calls")
    if not isinstance(calls, list):
        return
    for number, call in enumerate(calls, 1):
        arguments = _function_of(call).get("arguments")
        which = f'the "arguments" of call {number} in {_named(index, message)}'
        if isinstance(arguments, dict) and arguments and str(arguments) in text:
            detail = f"{which} are printed as a Python dict; give them as a JSON string"
            yield _shown(ProblemKind.MANGLED, detail, text, str(arguments))
        if not isinstance(arguments, str) or not arguments:
            continue
        encodings = (json.dumps(arguments, ensure_ascii=False), json.dumps(arguments))
        if printed := next((encoded for encoded in encodings if encoded in text), None):
            detail = f"{which} are a JSON string, which the template encodes again; give them as an object"
            yield _shown(ProblemKind.ENCODED_TWICE, detail, text, printed)
        elif arguments.startswith('"{'):
            yield Problem(ProblemKind.ENCODED_TWICE, f"{which} are JSON inside a JSON string; decode them once")


def _is_empty_reply(message: Message) -> bool:
    if message["role"] != "assistant" or message.get("tool_calls") or message.get("function_call"):
        return False
    return is_blank(message.get("content"))


def _unknown_role(index: int, role: str) -> Problem:
    detail = f"message {index + 1} has the role “{_short(role)}”"
    name = _USUAL_NAMES.get(role.lower(), role.lower())
    if close := get_close_matches(name, _ROLES_TO_SUGGEST, n=1, cutoff=0.75):
        detail += f"; did you mean “{close[0]}”?"
    return Problem(ProblemKind.UNKNOWN_ROLE, detail)


def _dropped(messages: list[Message], snippets: list[Snippet]) -> Iterator[Finding]:
    reported = set()
    with_old_reasoning = set()
    for snippet in snippets:
        index = snippet.message
        message = messages[index]
        is_reasoning = snippet.kind is SnippetKind.REASONING and message["role"] == "assistant"
        if is_reasoning and index < len(messages) - 1:
            with_old_reasoning.add(index)
        elif (index, snippet.field) not in reported:
            reported.add((index, snippet.field))
            what = f'the "{snippet.field}"'
            if is_reasoning and snippet.field == "content":
                what = 'the reasoning in the "content"'
            detail = f"the template leaves out {what} of {_named(index, message)}: “{_short(snippet.text)}”"
            yield Problem(ProblemKind.DROPPED, detail)
    if with_old_reasoning:
        numbers = ", ".join(str(index + 1) for index in sorted(with_old_reasoning))
        yield Remark(f"The template leaves out the reasoning of earlier replies (message {numbers}).")
