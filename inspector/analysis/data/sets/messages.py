"""Telling messages from other values in a row."""

import re
from contextlib import suppress
from typing import Any

from inspector.analysis.chat.rows import parse_value
from inspector.errors import TokviewError

_LIKE_MESSAGES = re.compile(r"""\s*\[\s*\{\s*["']""")
# NumPy prints no commas. A line end inside a string is escaped, so this is never inside one.
_BETWEEN_ITEMS_OF_NUMPY = re.compile(r"(?<=\})\r?\n (?=\{)")


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and ("role" in value or ("from" in value and "value" in value))


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def ends_with_reply(value: Any) -> bool:
    return is_conversation(value) and _is_reply(value[-1])


def _is_reply(message: Any) -> bool:
    return is_message(message) and message.get("role", message.get("from")) in ("assistant", "gpt")


def unpacked(value: Any) -> Any:
    """A table's cell holds its messages as text: JSON, or the Python that pandas writes."""
    if isinstance(value, str) and _LIKE_MESSAGES.match(value):
        with suppress(TokviewError):
            messages = parse_value(_BETWEEN_ITEMS_OF_NUMPY.sub(",", value))
            if is_conversation(messages):
                return messages
    return value
