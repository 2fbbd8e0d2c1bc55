"""The usual ways in which a text changes on its way to an engine, whose tokenizer may then be quite right."""

import html
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from inspector.analysis.parity.reasons import Cause, Reason

_ESCAPE_OF_BLANK = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t"})
_MEANING_OF_ESCAPE = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"', "'": "'"}
_SHORT_ESCAPE = re.compile(r"""\\([nrt\\"'])""")
# Codes are taken a run at a time, since one character can take several.
_ANY_ESCAPE = re.compile(r"""\\[nrt\\"']|(?:\\x[0-9a-fA-F]{2})+|(?:\\u[0-9a-fA-F]{4})+""")
_BYTE_ORDER_MARK = "\ufeff"


class Rewriting(NamedTuple):
    reason: Reason
    apply: Callable[[str], str]


def _without_last_blank(text: str) -> str:
    return re.sub(r"\s\Z", "", text)


def _without_first_blank(text: str) -> str:
    return re.sub(r"\A\s", "", text)


def _with_short_escapes_read(text: str) -> str:
    return _SHORT_ESCAPE.sub(lambda escape: _MEANING_OF_ESCAPE[escape[1]], text)


def _with_all_escapes_read(text: str) -> str:
    r"""
    >>> _with_all_escapes_read(r"\u00e9 \xc3\xa9 \xe9 \ud83d\ude00")
    'é é é 😀'
    """
    return _ANY_ESCAPE.sub(lambda escape: _meaning(escape[0]), text)


def _meaning(escape: str) -> str:
    kind = escape[1]
    if kind == "u":
        return bytes.fromhex(escape.replace(r"\u", "")).decode("utf-16-be", errors="replace")
    if kind == "x":
        data = bytes.fromhex(escape.replace(r"\x", ""))
        with suppress(UnicodeDecodeError):
            return data.decode()
        return data.decode("latin-1")
    return _MEANING_OF_ESCAPE[kind]


def _rewriting(cause: Cause, what: str, apply: Callable[[str], str]) -> Rewriting:
    return Rewriting(Reason(cause, f"the other side {what}"), apply)


_WHITESPACE: dict[str, Callable[[str], str]] = {
    "strips trailing spaces": lambda text: text.rstrip(" "),
    "strips trailing line ends": lambda text: text.rstrip("\r\n"),
    "strips trailing whitespace": str.rstrip,
    "strips one trailing blank": _without_last_blank,
    "strips leading spaces": lambda text: text.lstrip(" "),
    "strips leading whitespace": str.lstrip,
    "strips one leading blank": _without_first_blank,
    "strips leading and trailing whitespace": str.strip,
    "strips leading and trailing spaces": lambda text: text.strip(" "),
    "has a trailing space that this text lacks": lambda text: text + " ",
    "has a trailing line feed that this text lacks, as from echo or a file": lambda text: text + "\n",
    "has a trailing CR LF that this text lacks": lambda text: text + "\r\n",
    "has two trailing line feeds that this text lacks": lambda text: text + "\n\n",
    "has a leading space that this text lacks": lambda text: " " + text,
    "has a leading line feed that this text lacks": lambda text: "\n" + text,
    "has a leading and a trailing space that this text lacks": lambda text: f" {text} ",
    "has LF where this text has CR LF": lambda text: text.replace("\r\n", "\n"),
    "has CR LF where this text has LF": lambda text: re.sub(r"\r?\n", "\r\n", text),
    "makes each run of spaces one": lambda text: re.sub(" +", " ", text),
    "makes each run of whitespace one space": lambda text: re.sub(r"\s+", " ", text),
    "strips whitespace, and makes each run of it one space": lambda text: " ".join(text.split()),
}
_ESCAPES: dict[str, Callable[[str], str]] = {
    r"has a literal \n, a backslash and an n, for each line feed": lambda text: text.replace("\n", r"\n"),
    r"has a literal \t, a backslash and a t, for each tab": lambda text: text.replace("\t", r"\t"),
    r"has a literal \n, \r and \t for line ends and tabs": lambda text: text.translate(_ESCAPE_OF_BLANK),
    "takes JSON's escapes as literal text": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    r"takes JSON's escapes, \uXXXX among them, as literal text": lambda text: json.dumps(text)[1:-1],
    "takes the escapes of Python's repr as literal text": lambda text: repr(text)[1:-1],
    "takes the escapes of Python's ascii as literal text": lambda text: ascii(text)[1:-1],
    r"has a literal \xNN for each byte outside ASCII": lambda text: repr(text.encode())[2:-1],
    "has the text as a JSON string, quotes and all": lambda text: json.dumps(text, ensure_ascii=False),
    r"has the text as a JSON string, with quotes and \uXXXX": json.dumps,
    "has the text as Python's repr, quotes and all": repr,
    "has the text as Python's repr of its bytes, b'…'": lambda text: repr(text.encode()),
    r"reads a literal \n in this text as a line feed": lambda text: text.replace(r"\n", "\n"),
    r"reads the literal escapes in this text, such as \t and \n": _with_short_escapes_read,
    r"reads the literal escapes in this text, \xNN and \uXXXX among them": _with_all_escapes_read,
    "has HTML entities for <, > and &": lambda text: html.escape(text, quote=False),
    "has HTML entities for <, >, & and quotes": html.escape,
    "reads the HTML entities in this text": html.unescape,
}
_ENCODINGS: dict[str, Callable[[str], str]] = {
    "reads this text's UTF-8 as Latin-1": lambda text: text.encode().decode("latin-1"),
    "reads this text's UTF-8 as Windows-1252": lambda text: text.encode().decode("cp1252", errors="replace"),
    "has a question mark for each character outside ASCII": lambda text: text.encode("ascii", "replace").decode(),
    "has a byte-order mark before the text": lambda text: _BYTE_ORDER_MARK + text,
}

# Several can make the same text, so the narrower come first.
REWRITINGS = [
    *(_rewriting(Cause.WHITESPACE, what, apply) for what, apply in _WHITESPACE.items()),
    *(_rewriting(Cause.ESCAPES, what, apply) for what, apply in _ESCAPES.items()),
    *(_rewriting(Cause.ENCODING, what, apply) for what, apply in _ENCODINGS.items()),
    _rewriting(Cause.NORMALISER, "lowercases the text", str.lower),
]


def other_texts(text: str) -> Iterator[tuple[Rewriting, str]]:
    """Each text that this one may have become, with the first rewriting that makes it."""
    seen = {text}
    for rewriting in REWRITINGS:
        rewritten = rewriting.apply(text)
        if rewritten not in seen:
            seen.add(rewritten)
            yield rewriting, rewritten


def escapes_in(their_text: str, text: str) -> Reason | None:
    """For ids that spell the text with other escapes, but are not what that encodes to: `n`, `y` where we have `ny`."""
    if text.startswith(their_text):
        return None
    for (reason, _apply), rewritten in other_texts(text):
        if reason.cause is not Cause.ESCAPES:
            continue
        if their_text == rewritten:
            return reason._replace(detail=f"{reason.detail}; it also splits that text otherwise")
        if "\\" in their_text and rewritten.startswith(their_text):
            return reason._replace(detail=f"{reason.detail}; it also splits that text otherwise, and is cut short")
    return None
