"""From a row to what a model is trained on: one example, or the two of a preference pair."""

import os
from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import Conversation, take_alpaca_prompt, take_conversation
from inspector.analysis.chat.rows import parse_value
from inspector.analysis.data.sets.layouts import Layout, Shape, quoted_keys
from inspector.analysis.data.sets.messages import is_conversation, is_message, unpacked
from inspector.errors import TokviewError

# They stand beside the messages in any layout.
_CHAT_KEYS = ("system", "tools", "documents", "chat_template_kwargs")
# They go under a question, each on a new line.
_DETAIL_KEYS = ("input", "context")
# Anthropic's pairs are whole transcripts, and the reply follows the last of these that both sides share.
_TRANSCRIPT_REPLY = "\n\nAssistant:"

Fields = dict[str, Any]


class Plain(NamedTuple):
    """Text with no template. Only the completion is trained on."""

    prompt: str
    completion: str

    def as_text(self) -> str:
        return self.prompt + self.completion


Example = Conversation | Plain


class RowExamples(NamedTuple):
    # Two are the chosen and the rejected.
    examples: list[Example]
    unused: Fields


def examples_of(row: Any, shape: Shape) -> RowExamples:
    fields = _fields_of(row, shape)
    keys = shape.keys or ("",)
    examples: list[Example]
    if shape.layout is Layout.TEXT:
        examples = [Plain("", "\n".join(_take_text(fields, key) for key in keys))]
    elif shape.layout is Layout.PREFERENCE:
        examples = _take_chat_sides(fields, keys) if shape.is_chat else _take_plain_sides(fields, keys)
    elif shape.is_chat:
        messages = _take_messages(fields, shape.layout, keys)
        examples = [_conversation(messages, _take_chat_fields(fields))]
    else:
        examples = [Plain(_take_text(fields, "prompt"), _take_text(fields, "completion"))]
    unused = {key: value for key, value in fields.items() if not _is_absent(value)}
    return RowExamples(examples, unused)


def _is_absent(value: Any) -> bool:
    """A table has an empty cell, or null, where a row lacks a field."""
    return value is None or value == ""


def _fields_of(row: Any, shape: Shape) -> Fields:
    """A copy. Each field that is used is taken out of it."""
    if not shape.keys:
        return {"": row}
    if not isinstance(row, dict):
        raise TokviewError("it is not an object")
    missing = [key for key in shape.keys if row.get(key) is None]
    if missing:
        present = [key for key, value in row.items() if value is not None]
        raise TokviewError(f"it has no {quoted_keys(missing)}; it has {quoted_keys(present) or 'no field at all'}")
    return dict(row)


def _take_text(fields: Fields, key: str) -> str:
    text = fields.pop(key)
    name = f"its {quoted_keys([key])}" if key else "it"
    if not isinstance(text, str):
        raise TokviewError(f"{name} is not text")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise TokviewError(f"{name} has half of a surrogate pair, U+{ord(text[error.start]):04X}") from None
    return text


def _take_messages(fields: Fields, layout: Layout, keys: tuple[str, ...]) -> Any:
    if layout in (Layout.MESSAGES, Layout.SHAREGPT):
        messages = unpacked(fields.pop(keys[0]))
        if messages == []:
            raise TokviewError("it has no messages")
        # Text that did not unpack is parsed again, for the error that says why.
        return parse_value(messages) if isinstance(messages, str) else messages
    *prompt_keys, reply_key = keys
    reply = _as_messages(fields.pop(reply_key), "assistant")
    return _take_prompt(fields, prompt_keys) + reply


def _take_prompt(fields: Fields, keys: list[str]) -> list[Any]:
    first, *others = keys
    if isinstance(fields[first], dict) and "messages" in fields[first]:
        # OpenAI's pairs keep the messages and their tools under "input".
        fields |= fields.pop(first)
        first = "messages"
    if not isinstance(unpacked(fields[first]), str) and first != "instruction":
        return _as_messages(fields.pop(first), "user")
    lines = [_take_text(fields, key) for key in keys]
    if not others:
        lines += [str(fields.pop(key)) for key in _DETAIL_KEYS if not _is_absent(fields.get(key))]
    history = fields.pop("history", None)
    if isinstance(history, str):
        history = parse_value(history or "[]")
    return take_alpaca_prompt({"instruction": "\n".join(lines), "history": history})


def _as_messages(value: Any, role: str) -> list[Any]:
    """A field can hold messages, or one message, or only its content."""
    value = unpacked(value)
    if is_conversation(value):
        return list(value)
    if is_message(value):
        return [value]
    return [{"role": role, "content": value}]


def _take_chat_fields(fields: Fields) -> Fields:
    if "system_prompt" in fields and _is_absent(fields.get("system")):
        fields["system"] = fields.pop("system_prompt")
    return {key: fields.pop(key) for key in _CHAT_KEYS if not _is_absent(fields.get(key))}


def _conversation(messages: Any, chat_fields: Fields) -> Conversation:
    rest = {"messages": messages, **chat_fields}
    conversation = take_conversation(rest)
    if "system" in rest and rest["system"] != conversation.messages[0].get("content"):
        raise TokviewError('it has a "system" field, and also a system message that says something else')
    return conversation


def _take_chat_sides(fields: Fields, keys: tuple[str, ...]) -> list[Example]:
    *prompt_keys, chosen_key, rejected_key = keys
    opening = _take_prompt(fields, prompt_keys) if prompt_keys else []
    chat_fields = _take_chat_fields(fields)
    sides: list[Example] = []
    for key in (chosen_key, rejected_key):
        messages = _as_messages(fields.pop(key), "assistant")
        has_the_prompt = messages[: len(opening)] == opening
        sides.append(_conversation(messages if has_the_prompt else opening + messages, chat_fields))
    return sides


def _take_plain_sides(fields: Fields, keys: tuple[str, ...]) -> list[Example]:
    *prompts, chosen, rejected = [_take_text(fields, key) for key in keys]
    if prompts:
        return [Plain(prompts[0], chosen), Plain(prompts[0], rejected)]
    shared = os.path.commonprefix([chosen, rejected])  # noqa: RUF071 - these are texts, not paths
    before, marker, _ = shared.rpartition(_TRANSCRIPT_REPLY)
    prompt = before + marker
    return [Plain(prompt, chosen.removeprefix(prompt)), Plain(prompt, rejected.removeprefix(prompt))]
