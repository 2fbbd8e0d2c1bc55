"""Tells a log's tag, such as the process id in `python[4242]:`, from a list of one id."""

import re

_TAG = re.compile(r"\[ *[0-9]+ *\]")
_PARTS_OF_A_PREFIX = (
    r"\[ *[0-9]+ *\]",  # [4242]
    r"[\[(][^\[\]()]*[A-Za-z:][^\[\]()]*[\])]",  # [rank0], [10:15:00], (Worker pid=7)
    r"[0-9]+[-:/][0-9][0-9:/.,TZ+-]*",  # a date or a time
    r"TRACE|DEBUG|INFO|WARNING|WARN|ERROR",
    r"[\w.-]+ +\|",  # web-1 |
    r"[\s|:-]",
)
_PREFIX = re.compile(f"(?>{'|'.join(_PARTS_OF_A_PREFIX)})*+")
# No vocabulary has ids of eight digits, and a time in seconds has ten.
_SIGN_OF_A_LOG = re.compile(r"[^\W\d]|:|[0-9]{8}")
_BARE_NUMBER = re.compile(r" +-?[0-9]")
_CHARACTERS_LOOKED_AT = 300


def is_log_tag(text: str, start: int) -> bool:
    """Whether the bracket at `start` is joined to a name, or stands in a line's prefix, before its message.

    >>> is_log_tag("app[4242]: hi", 3), is_log_tag("INFO [4242] hi", 5), is_log_tag("got [4242] then", 4)
    (True, True, False)
    """
    tag = _TAG.match(text, start)
    if not tag:
        return False
    before = text[max(start - _CHARACTERS_LOOKED_AT, 0) : start].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + _CHARACTERS_LOOKED_AT].partition("\n")[0]
    if not after.strip(" .") or after.startswith(","):
        return False
    if before[-1:].isalnum():
        return True
    if not _PREFIX.fullmatch(before):
        return False
    # A line of nothing but lists, such as [15496] [995], has no message.
    return bool(_SIGN_OF_A_LOG.search(before + tag[0] + after) or _BARE_NUMBER.match(after))
