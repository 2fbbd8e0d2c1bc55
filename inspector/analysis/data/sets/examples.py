"""From a row to what a model is trained on: one example, or the two of a preference pair."""

from typing import Any, NamedTuple

from inspector.analysis.chat.conversation import Conversation, take_alpaca_prompt, take_conversation
from inspector.analysis.chat.rows import parse_value
from inspector.analysis.data.sets.layouts import SIDES, Layout, Shape, quoted_keys
from inspector.analysis.data.sets.messages import is_conversation, unpacked
from inspector.errors import TokviewError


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
    unused_keys: list[str]


def examples_of(row: Any, shape: Shape) -> RowExamples:
    fields = _fields_of(row, shape)
    keys = shape.keys or ("",)
    examples: list[Example]
    if shape.layout is Layout.TEXT:
        examples = [Plain("", _text(fields, keys[0]))]
    elif shape.layout is Layout.PREFERENCE:
        examples = _sides(fields, shape)
    elif shape.is_chat:
        examples = [_conversation(_take_messages(fields, shape.layout, keys), fields)]
    else:
        examples = [Plain(_text(fields, "prompt"), _text(fields, "completion"))]
    unused_keys = [key for key, value in fields.items() if value not in (None, "")]
    return RowExamples(examples, unused_keys)


def _fields_of(row: Any, shape: Shape) -> dict[str, Any]:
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


def _text(fields: dict[str, Any], key: str) -> str:
    text = fields.pop(key)
    name = f"its {quoted_keys([key])}" if key else "it"
    if not isinstance(text, str):
        raise TokviewError(f"{name} is not text")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise TokviewError(f"{name} has half of a surrogate pair, U+{ord(text[error.start]):04X}") from None
    return text


def _take_messages(fields: dict[str, Any], layout: Layout, keys: tuple[str, ...]) -> Any:
    if layout in (Layout.MESSAGES, Layout.SHAREGPT):
        messages = fields.pop(keys[0])
        return parse_value(messages) if isinstance(messages, str) else messages
    prompt_key, reply_key = keys
    return _take_prompt(fields, prompt_key) + _as_messages(fields.pop(reply_key), "assistant")


def _take_prompt(fields: dict[str, Any], key: str) -> list[Any]:
    if key != "instruction":
        return _as_messages(fields.pop(key), "user")
    if not isinstance(fields[key], str):
        raise TokviewError('its "instruction" is not text')
    # A table's cell holds it as text.
    if isinstance(fields.get("history"), str):
        fields["history"] = parse_value(fields["history"] or "[]")
    return take_alpaca_prompt(fields)


def _as_messages(value: Any, role: str) -> list[Any]:
    """A field can hold messages, or one message, or only its content."""
    value = unpacked(value)
    if is_conversation(value):
        return list(value)
    if is_conversation([value]):
        return [value]
    return [{"role": role, "content": value}]


def _conversation(messages: Any, fields: dict[str, Any]) -> Conversation:
    """With the fields that stand beside messages in any layout, such as "tools"."""
    beside = {key: value for key, value in fields.items() if key != "messages" and value not in (None, "")}
    rest = {"messages": messages, **beside}
    conversation = take_conversation(rest)
    for key in beside.keys() - rest.keys():
        del fields[key]
    return conversation


def _sides(fields: dict[str, Any], shape: Shape) -> list[Example]:
    prompt_keys = shape.keys[: -len(SIDES)]
    if not shape.is_chat:
        prompt = "".join(_text(fields, key) for key in prompt_keys)
        return [Plain(prompt, _text(fields, side)) for side in SIDES]
    opening = _take_prompt(fields, prompt_keys[0]) if prompt_keys else []
    chosen = _as_messages(fields.pop("chosen"), "assistant")
    rejected = _as_messages(fields.pop("rejected"), "assistant")
    return [_conversation(opening + chosen, fields.copy()), _conversation(opening + rejected, fields)]
