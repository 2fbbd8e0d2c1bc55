"""A conversation, from any of the usual layouts: messages, ShareGPT, Alpaca, or a prompt and its completion."""

import json
from typing import Any, NamedTuple

from inspector.analysis.chat.rows import read_rows
from inspector.errors import TokviewError
from inspector.formats.common import parse_json

Message = dict[str, Any]

# The most that the app renders again after every key.
MAX_EDITED_BYTES = 200_000
# With these, some trainers take a message out of the loss or put it in. Each has its own rule.
# Only a message's "weight" is honoured, as in OpenAI's fine-tuning format.
MASK_FIELDS = ("weight", "loss_mask", "loss", "mask", "masked", "train", "training", "train_detail")
MESSAGE_KEYS = ("messages", "conversations", "conversation")
_EXPECTED = 'expected a list of messages such as [{"role": "user", "content": "Hi"}]'
_CHARACTERS_QUOTED = 40
_SHAREGPT_ROLES = {"human": "user", "gpt": "assistant", "observation": "tool"}


class Conversation(NamedTuple):
    messages: list[Message]
    tools: list[Any] | None = None
    # More variables for the template, such as enable_thinking.
    variables: dict[str, Any] = {}  # noqa: RUF012

    @property
    def awaits_reply(self) -> bool:
        last_role: str = self.messages[-1]["role"]
        return last_role != "assistant"

    def as_text(self) -> str:
        """JSON that reads back as this conversation."""
        document: dict[str, Any] = {"messages": self.messages}
        if self.tools is not None:
            document["tools"] = self.tools
        if self.variables:
            document["chat_template_kwargs"] = self.variables
        text = json.dumps(document, indent=1, ensure_ascii=False, default=str)
        # Half of a surrogate pair goes back to the escape that it came as.
        return text.encode(errors="backslashreplace").decode() + "\n"

    @property
    def untrained_replies(self) -> set[int]:
        """The indexes of those with a "weight" of 0, which are there only as context."""
        return {
            index
            for index, message in enumerate(self.messages)
            if message["role"] == "assistant" and message.get("weight") == 0
        }


class ChosenRow(NamedTuple):
    """One conversation of a text, and what else was there."""

    conversation: Conversation
    # Rows count from 1.
    row: int
    row_count: int
    unused_keys: list[str]
    # The first of the other rows that cannot be read.
    other_fault: str = ""

    @property
    def left_out(self) -> list[str]:
        notes = []
        if self.unused_keys:
            notes.append(f"these keys are left out: {', '.join(self.unused_keys)}")
        if self.row_count > 1:
            notes.append(f"only row {self.row:,} of {self.row_count:,} is used")
        if self.other_fault:
            notes.append(f"another row is broken, at {self.other_fault}")
        return notes


def is_blank(content: Any) -> bool:
    if isinstance(content, list):
        return all(map(is_blank, content))
    if isinstance(content, dict) and "text" in content:
        return is_blank(content["text"])
    if isinstance(content, str):
        return not content.strip()
    return content is None


def choose_row(text: str, row: int = 1) -> ChosenRow:
    rows = read_rows(text)
    if row > len(rows):
        raise TokviewError(f"there is no row {row:,}; the last is row {len(rows):,}")
    document = rows[row - 1]
    if isinstance(document, TokviewError):
        raise document
    fields = dict(document) if isinstance(document, dict) else {"messages": document}
    try:
        conversation = take_conversation(fields)
    except TokviewError as error:
        if len(rows) == 1:
            raise
        raise TokviewError(f"row {row:,}: {error}") from None
    faults = (str(other) for other in rows if isinstance(other, TokviewError))
    return ChosenRow(conversation, row, len(rows), list(fields), next(faults, ""))


def read_conversation(text: str) -> Conversation:
    """The first, if there are several."""
    return choose_row(text).conversation


def take_conversation(fields: dict[str, Any]) -> Conversation:
    """This removes from `fields` each one that it uses."""
    listed = _take_messages(fields)
    if not isinstance(listed, list) or not listed:
        raise TokviewError(_EXPECTED)
    messages = [_message(number, message) for number, message in enumerate(listed, 1)]
    for number, message in enumerate(messages, 1):
        _check_weight(number, message.get("weight"))
    if fields.get("system") and messages[0]["role"] != "system":
        messages.insert(0, {"role": "system", "content": fields.pop("system")})
    tools = fields.pop("tools", None)
    # Data sets keep them as a string, so that every row has the same type.
    if isinstance(tools, str):
        tools = _parsed('"tools"', tools or "null")
    variables = fields.pop("chat_template_kwargs", {})
    if not isinstance(tools, list | None) or not isinstance(variables, dict):
        raise TokviewError('"tools" must be a list, and "chat_template_kwargs" an object')
    if "documents" in fields:
        variables = {"documents": fields.pop("documents"), **variables}
    return Conversation(messages, tools, variables)


def _take_messages(fields: dict[str, Any]) -> Any:
    for key in MESSAGE_KEYS:
        if key in fields:
            return fields.pop(key)
    if isinstance(fields.get("prompt"), list):
        messages = fields.pop("prompt")
        if isinstance(fields.get("completion"), list):
            messages = messages + fields.pop("completion")
        return messages
    if isinstance(fields.get("instruction"), str) and "output" in fields:
        return [*take_alpaca_prompt(fields), {"role": "assistant", "content": fields.pop("output")}]
    return None


def take_alpaca_prompt(fields: dict[str, Any]) -> list[Message]:
    """Any earlier pairs of a question and its answer, then the instruction, with any input on a new line."""
    messages = []
    history = fields.pop("history", None) or []
    if not isinstance(history, list) or not all(map(_is_pair, history)):
        raise TokviewError('"history" must be a list of pairs, each a question and its answer')
    for question, answer in history:
        messages += [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    question = fields.pop("instruction")
    details = fields.pop("input", None)
    if details not in (None, ""):
        question += f"\n{details}"
    return [*messages, {"role": "user", "content": question}]


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == len(("question", "answer"))


def _message(number: int, message: Any) -> Message:
    if isinstance(message, dict) and isinstance(message.get("role"), str):
        return message
    if isinstance(message, dict) and isinstance(message.get("from"), str) and "value" in message:
        return _from_sharegpt(number, message)
    raise TokviewError(f'message {number} needs a "role"')


def _check_weight(number: int, weight: Any) -> None:
    """A data set fills in null where a message has none."""
    if weight in (None, 0, 1) and not isinstance(weight, bool):
        return
    shown = "not a number"
    if not isinstance(weight, list | dict):
        shown = json.dumps(weight)[:_CHARACTERS_QUOTED]
    raise TokviewError(f'the "weight" of message {number} is {shown}; it must be 0 (not trained on) or 1')


def _from_sharegpt(number: int, turn: dict[str, Any]) -> Message:
    others = dict(turn)
    speaker = others.pop("from")
    value = others.pop("value")
    if speaker != "function_call":
        return {"role": _SHAREGPT_ROLES.get(speaker, speaker), "content": value} | others
    if isinstance(value, str):
        value = _parsed(f"message {number}", value)
    functions = value if isinstance(value, list) else [value]
    calls = [{"type": "function", "function": function} for function in functions]
    return {"role": "assistant", "content": "", "tool_calls": calls} | others


def _parsed(place: str, text: str) -> Any:
    try:
        return parse_json(text)
    except TokviewError as error:
        raise TokviewError(f"{place}: {error}") from None
