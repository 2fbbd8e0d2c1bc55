"""From a text to the conversations in it, each still in its own layout. It is JSON, JSONL, Python or a transcript."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from inspector.analysis.chat.transcript import is_transcript, read_transcript
from inspector.errors import TokviewError
from inspector.formats.common import lines_of, parse_json

_ASSIGNMENT = re.compile(r"\A\w+ *= *")
_FENCED = re.compile(r"\s*```\w*\r?\n(.*)\n```\s*", re.DOTALL)
# Python's parser takes about a hundred times a text's size in memory.
_LONGEST_PYTHON = 5_000_000


def read_rows(text: str) -> list[Any]:
    """A broken line among several rows stands as its error, so that the others can still be opened."""
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].removesuffix("\r")
    if not text.strip():
        raise TokviewError("there are no messages")
    if is_transcript(text):
        return [read_transcript(text)]
    values = _values(text)
    if len(values) == 1 and isinstance(values[0], list) and values[0]:
        values = values[0]
    # Messages, in a list or one to a line, are one conversation.
    if any(map(_is_message, values)) or not all(isinstance(value, list | dict | TokviewError) for value in values):
        for value in values:
            if isinstance(value, TokviewError):
                raise value
        return [values]
    return values


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    has_messages = "messages" in value or "conversations" in value
    return not has_messages and (not value or any(key in value for key in ("role", "from", "content")))


def _values(text: str) -> list[Any]:
    """The whole text as one value, or else one on each line."""
    try:
        return [parse_value(text)]
    except TokviewError as error:
        numbered = [(number, line) for number, line in enumerate(lines_of(text), 1) if line.strip()]
        _, first_line = numbered[0]
        try:
            parse_value(first_line)
        except TokviewError:
            raise error from None
    values = []
    for number, line in numbered:
        try:
            values.append(parse_value(line))
        except TokviewError as error:
            values.append(TokviewError(f"line {number}: {error}"))
    return values


def parse_value(text: str) -> Any:
    """JSON, or a Python literal."""
    try:
        return parse_json(text)
    except TokviewError:
        if len(text) <= _LONGEST_PYTHON:
            with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
                return _python_value(text)
        raise


def _python_value(text: str) -> Any:
    with warnings.catch_warnings():
        # An escape that Python lacks, such as \/, means that this is broken JSON, which Python would misread.
        warnings.simplefilter("error")
        value = ast.literal_eval(_ASSIGNMENT.sub("", text.strip()))
    # This refuses what JSON cannot hold, such as a set or half of a surrogate pair.
    return json.loads(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
