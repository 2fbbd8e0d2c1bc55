"""Messages as roles and text. It holds all that their JSON does.

    @ {"tools": [...]}                  what stands beside the messages, if anything
    @user                               a role
    What is 47 + 38?                    its content, exactly

    @assistant {"tool_calls": [...]}    other fields, and content that is not plain text

One blank line before a role is only a gap. A line of content that looks like a role gets a backslash in front.
"""

import json
import re
from typing import Any

from inspector.errors import TokviewError
from inspector.formats.common import parse_json

_ROLE = r"@(?=[\w-]| +\{)(?P<role>[\w-]*)(?: +(?P<fields>\{.*))?[ \t]*$"
_ROLE_LINE = re.compile(f"^{_ROLE}", re.MULTILINE)
_BEFORE_LOOKALIKE = re.compile(rf"^(?=\\*{_ROLE})", re.MULTILINE)
_ESCAPE = re.compile(rf"^\\(?=\\*{_ROLE})", re.MULTILINE)


def is_transcript(text: str) -> bool:
    return text.lstrip().startswith("@")


def read_transcript(text: str) -> Any:
    """The same messages as JSON would give them."""
    text = text.replace("\r\n", "\n")
    role_lines = list(_ROLE_LINE.finditer(text))
    if not role_lines or text[: role_lines[0].start()].strip():
        raise TokviewError("the first line should be a role alone, such as @user, with its text on the lines below")
    ends = [line.start() for line in role_lines[1:]] + [len(text)]
    beside: dict[str, Any] = {}
    messages = []
    for line, end in zip(role_lines, ends):
        body = text[line.end() + 1 : end].removesuffix("\n")
        if end < len(text):
            body = body.removesuffix("\n")
        try:
            fields = parse_json(line["fields"] or "{}")
            if line["role"]:
                messages.append(_message(line["role"], fields, _ESCAPE.sub("", body)))
            elif body.strip() or line is not role_lines[0]:
                raise TokviewError("a role is missing after the @")
            else:
                beside = fields
        except TokviewError as error:
            number = text.count("\n", 0, line.start()) + 1
            raise TokviewError(f"line {number}: {error}") from None
    if beside:
        return {"messages": messages} | beside
    return messages


def _message(role: str, fields: dict[str, Any], content: str) -> dict[str, Any]:
    if fields and not content:
        return {"role": role} | fields
    if "content" in fields:
        raise TokviewError('this message has "content" both on its first line and below it')
    return {"role": role, "content": content} | fields


def as_transcript(document: Any) -> str:
    """Of a list of messages, or an object with `messages`. What would not read back the same is refused."""
    beside = dict(document) if isinstance(document, dict) else {"messages": document}
    messages = beside.pop("messages", None)
    if not isinstance(messages, list) or not messages:
        raise TokviewError('only a list of messages, or an object with "messages", can be written as roles and text')
    blocks = []
    if beside:
        blocks.append(f"@ {_one_line(beside)}")
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or not isinstance(message.get("role"), str):
            raise TokviewError(f'message {number} has no "role", so it cannot be written as roles and text')
        block = _block(message)
        if not _ROLE_LINE.match(block) or read_transcript(block + "\n") != [message]:
            raise TokviewError(f"message {number} would change: it needs content, and a role that is one word")
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _block(message: dict[str, Any]) -> str:
    fields = dict(message)
    lines = [f"@{fields.pop('role')}"]
    content = fields.get("content")
    # A CR could not be told from the line ends of Windows.
    is_plain_text = isinstance(content, str) and "\r" not in content
    if is_plain_text and (content or len(fields) == 1):
        lines.append(_BEFORE_LOOKALIKE.sub(r"\\", fields.pop("content")))
    if fields:
        lines[0] += f" {_one_line(fields)}"
    return "\n".join(lines)


def _one_line(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False)
