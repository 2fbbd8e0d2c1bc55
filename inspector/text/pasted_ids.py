"""Ids as people paste them: commas, spaces, JSON, `tensor([[…]])`, or a list in a log line."""

import re

from inspector.errors import TokviewError

_NUMBER = r"-?\d{1,18}"
_WRAPPED_NUMBER = re.compile(rf"\b(?:np|numpy)\.u?int\d+\(({_NUMBER})\)|\btensor\(({_NUMBER})\)")
_LIST = re.compile(r"\[([^\[\]]*)\]")
_LABEL = re.compile(r"(?:ids|tokens)[\"']?\s*[:=]\s*(?:[\w.]+\()?[\s\[]*\Z", re.IGNORECASE)
_OTHER_LABEL = re.compile(
    r"(?:mask|type_ids|position_ids|shape|size)[\"']?\s*[:=(]\s*(?:[\w.]+\()?[\s\[]*\Z", re.IGNORECASE
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(_NUMBER, word, re.ASCII))


def parse_ids(text: str) -> list[list[int]]:
    """The sequences in a paste: one, or a batch's rows.

    >>> parse_ids("2027-01-02 10:15:00 [4242] input_ids=tensor([[15496, 995]])")
    [[15496, 995]]
    """
    text = _WRAPPED_NUMBER.sub(lambda found: found[1] or found[2], text)
    candidates: list[tuple[int, list[list[int]]]] = []
    last_end = None
    for found in _LIST.finditer(text):
        words = _words(found[1])
        if "..." in words and all(map(_is_number, filter("...".__ne__, words))):
            raise TokviewError("the list was shortened with ... when it was printed; print it whole, with .tolist()")
        if not words or not all(map(_is_number, words)):
            continue
        between = text[last_end : found.start()].strip() if last_end is not None else None
        opens_batch = text[max(found.start() - 40, 0) : found.start()].rstrip().endswith("[")
        if between == "," or (between == "" and "\n" in text[last_end : found.start()] and not opens_batch):
            candidates[-1][1].append(list(map(int, words)))
        else:
            lead = text[max(found.start() - 60, 0) : found.start()]
            candidates.append((-1 if _OTHER_LABEL.search(lead) else bool(_LABEL.search(lead)), [list(map(int, words))]))
        last_end = found.end()
    if candidates:
        # A labelled list beats a longer one, and of equals the last wins: timestamps and process ids come first.
        return max(reversed(candidates), key=lambda candidate: (candidate[0], sum(map(len, candidate[1]))))[1]
    words = _words(re.sub(r"\A\s*[A-Za-z_ ]+[:=]", "", text).strip().strip("(){}[]"))
    if bad := next((word for word in words if not _is_number(word)), None):
        raise TokviewError(f"{bad[:40]!r} is not an id; give whole numbers, or a list of them in [brackets]")
    return [list(map(int, words))]
