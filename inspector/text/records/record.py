"""One record of a file, as it is read. Parsing it is left to whoever has the time."""

import json
from typing import Any, NamedTuple

from inspector.errors import TokviewError

BEYOND_PYTHON = "its JSON is nested too deeply, or has a number that is too long"
# Python keeps a byte that cannot be decoded as this code point plus the byte.
_ESCAPED_BYTES = 0xDC00
# Pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


class Record(NamedTuple):
    # The line that it starts on. A Parquet file has none.
    line: int | None
    # JSON, or the fields of a table's row, or why it cannot be read.
    content: str | dict[str, Any] | TokviewError

    def value(self) -> Any:
        content = self.content
        if isinstance(content, TokviewError):
            raise content
        if isinstance(content, dict):
            return content
        check_decoded(content)
        try:
            return _DECODER.decode(content)
        except json.JSONDecodeError as error:
            raise broken_json(error, f"column {error.colno}") from None
        except (RecursionError, ValueError):
            raise TokviewError(BEYOND_PYTHON) from None


def broken_json(error: json.JSONDecodeError, place: str) -> TokviewError:
    # Some of the messages end in "at".
    fault = error.msg.removesuffix(" at").lower()
    return TokviewError(f"its JSON is broken or cut short: {fault} at {place}")


def check_decoded(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        byte = (ord(text[error.start]) - _ESCAPED_BYTES) % 256
        advice = "name the file's encoding with --encoding, such as --encoding cp1252"
        raise TokviewError(f"byte 0x{byte:02X} is not valid text; {advice}") from None
