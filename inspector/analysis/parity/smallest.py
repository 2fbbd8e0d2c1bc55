"""The smallest input that shows a mistake."""

from collections.abc import Callable

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.parity.reasons import Example
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer

# What the other side would give for any text, if it makes the mistake that it is thought to.
Replay = Callable[[str], list[int]]

# Shrinking takes time in proportion to the square of the length, so it starts near the first difference.
_BYTES_ON_EACH_SIDE = 100


def smallest_example(tokenizer: Tokenizer, text: str, replay: Replay, specials: Specials) -> Example | None:
    """None if the mistake does not show in a short part of the text."""

    def ours(part: str) -> list[int]:
        return tokenizer.encode(part, specials=specials)

    def differs(part: str) -> bool:
        return ours(part) != replay(part)

    tokens = tokenizer.tokenize(text, specials=specials)
    data = text.encode()
    at = first_difference(tokens.ids, replay(text)) or 0
    middle = tokens.starts[at] if at < len(tokens) else len(data)
    near = data[max(middle - _BYTES_ON_EACH_SIDE, 0) : middle + _BYTES_ON_EACH_SIDE].decode(errors="ignore")
    if not differs(near):
        return None
    smallest = shrink(near, differs)
    return Example(smallest, ours(smallest), replay(smallest))


def shrink(text: str, still_fails: Callable[[str], bool]) -> str:
    """Delete ever smaller runs of characters for as long as the difference stays.

    >>> shrink("a long text", lambda text: "x" in text)
    'x'
    """
    size = len(text) // 2
    while size:
        if shorter := _without_one_run(text, size, still_fails):
            text = shorter
        else:
            size //= 2
    return text


def _without_one_run(text: str, size: int, still_fails: Callable[[str], bool]) -> str | None:
    for at in range(0, len(text), size):
        shorter = text[:at] + text[at + size :]
        if shorter and still_fails(shorter):
            return shorter
    return None
