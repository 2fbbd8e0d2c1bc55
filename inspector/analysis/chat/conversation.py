"""The messages file: a list of messages, or an object with `messages` and perhaps `tools`."""

from typing import Any, NamedTuple

from inspector.errors import TokviewError
from inspector.formats.common import parse_json

Message = dict[str, Any]


class Conversation(NamedTuple):
    messages: list[Message]
    tools: list[Any] | None = None
    # More variables for the template, such as enable_thinking.
    variables: dict[str, Any] = {}  # noqa: RUF012

    @property
    def awaits_reply(self) -> bool:
        last_role: str = self.messages[-1]["role"]
        return last_role != "assistant"


def read_conversation(text: str) -> Conversation:
    document = parse_json(text)
    if not isinstance(document, dict):
        document = {"messages": document}
    messages = document.get("messages")
    if not isinstance(messages, list) or not messages:
        raise TokviewError('expected a list of messages such as [{"role": "user", "content": "Hi"}]')
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or not isinstance(message.get("role"), str):
            raise TokviewError(f'message {number} needs a "role"')
    tools = document.get("tools")
    variables = document.get("chat_template_kwargs", {})
    if not isinstance(tools, list | None) or not isinstance(variables, dict):
        raise TokviewError('"tools" must be a list, and "chat_template_kwargs" an object')
    if "documents" in document:
        variables = {"documents": document["documents"], **variables}
    return Conversation(messages, tools, variables)
