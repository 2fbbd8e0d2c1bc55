"""What the families do at each offset of a text, in one byte for each. `boundaries.py` gives the rules.

The families leave their marks one after another, so it does not matter how far apart their shared boundaries are.
"""

from collections.abc import Iterator, Sequence
from operator import ne

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.compare.boundaries import blanks_in
from inspector.analysis.compare.encoded import EncodedFamily
from inspector.analysis.compare.long.pages import Columns, Numbers, columns_of, slices_of
from inspector.engine.batch.characters import are_lone_blanks

Marks = NDArray[np.uint8]

# Some family cuts here.
_CUT = 1
# Some family neither cuts here nor drops blanks here.
_PASSED_OVER = 2
# Some family cuts here, and would not as soon cut elsewhere in a run of blanks.
_INSISTED_ON = 4
# Of a token that starts here: it is a special one, or its bytes are not those of the text.
SPECIAL = 8
REWRITTEN = 16
# These two are for the family in hand, and are cleared after it.
_OWN_CUT = 32
_OWN_BLANK = 64
_LASTING = _OWN_CUT - 1

_BYTES_AT_ONCE = 1 << 18


def shared_in(marks: Marks) -> NDArray[np.bool_]:
    shared: NDArray[np.bool_] = marks & (_CUT | _PASSED_OVER) == _CUT
    return shared


def disputed_in(marks: Marks) -> NDArray[np.bool_]:
    disputed: NDArray[np.bool_] = marks & (_INSISTED_ON | _PASSED_OVER) == _INSISTED_ON | _PASSED_OVER
    return disputed


def boundary_marks(data: bytes, families: Sequence[EncodedFamily]) -> Marks:
    marks = np.zeros(len(data) + 1, np.uint8)
    dropping = []
    for family in families:
        marks[[0, -1]] |= _OWN_CUT
        for page in columns_of(family):
            marks[page.ends] |= _OWN_CUT
        if _mark_blanks(marks, data, family):
            dropping.append(family)
        _add_own_marks(marks)
    for family in dropping:
        for starts, ends in _blank_runs(data, family):
            undecided = ~shared_in(marks[starts]) & ~shared_in(marks[ends])
            _insist_if_crossed(marks, families, starts[undecided], ends[undecided])
    return marks


def _mark_blanks(marks: Marks, data: bytes, family: EncodedFamily) -> bool:
    """Whether it drops any."""
    has_blanks = False
    for starts, ends in _blank_runs(data, family):
        has_blanks = True
        marks[starts] |= _OWN_CUT | _OWN_BLANK
        marks[ends] |= _OWN_CUT | _OWN_BLANK
        wide = ends - starts > 1
        for start, end in zip(starts[wide].tolist(), ends[wide].tolist()):
            marks[start:end] |= _OWN_BLANK
    return has_blanks


def _add_own_marks(marks: Marks) -> None:
    """Through a table of what becomes of each byte."""
    every = np.arange(256, dtype=np.uint8)
    own = every & (_OWN_CUT | _OWN_BLANK)
    added = every & _LASTING
    added[np.flatnonzero(own & _OWN_CUT)] |= _CUT
    added[np.flatnonzero(own == 0)] |= _PASSED_OVER
    added[np.flatnonzero(own == _OWN_CUT)] |= _INSISTED_ON
    for start in range(0, len(marks), _BYTES_AT_ONCE):
        part = marks[start : start + _BYTES_AT_ONCE]
        part[:] = added.take(part)


def _blank_runs(data: bytes, family: EncodedFamily) -> Iterator[tuple[Numbers, Numbers]]:
    """The starts and ends of whole runs. A page's last run waits for the next page, in which it may go on."""
    waiting = np.empty((0, 2), np.int64)
    for page in columns_of(family):
        blanks = np.concatenate([waiting, _blanks(data, page.dropped())])
        if len(blanks) == len(waiting):
            continue
        gaps = np.flatnonzero(blanks[:-1, 1] != blanks[1:, 0])
        starts = blanks[np.append(0, gaps + 1), 0]
        ends = blanks[np.append(gaps, -1), 1]
        yield starts[:-1], ends[:-1]
        waiting = np.array([[starts[-1], ends[-1]]])
    if len(waiting):
        yield waiting[:, 0], waiting[:, 1]


def _blanks(data: bytes, dropped: Columns) -> Numbers:
    """A row for each, with its start and end. Most dropped spans are one space, and need no search."""
    spans = np.stack([dropped.starts, dropped.ends], axis=1)
    lone = are_lone_blanks(data, dropped.starts, dropped.ends)
    found = np.fromiter(blanks_in(data, spans[~lone].tolist()), np.dtype((np.int64, 2)))
    blanks = np.concatenate([spans[lone], found])
    # No two overlap, so their starts and their ends are in the same order.
    return np.sort(blanks, axis=0, kind="stable")


def _insist_if_crossed(marks: Marks, families: Sequence[EncodedFamily], starts: Numbers, ends: Numbers) -> None:
    """On the start of each run that a token reaches right across."""
    if not len(starts):
        return
    for family in families:
        for page in columns_of(family, starts[0], starts[-1]):
            tokens = page.tokens()
            crossed = np.searchsorted(tokens.ends, ends, "right") < np.searchsorted(tokens.starts, starts)
            marks[starts[crossed]] |= _INSISTED_ON


def mark_tokens(marks: Marks, data: bytes, family: EncodedFamily, start: int, end: int) -> None:
    """Set SPECIAL and REWRITTEN in a span at least. As in `Comparison.kind`, blanks around a token do not count."""
    vocabulary = family.tokenizer.vocabulary
    unknown_id = family.tokenizer.spec.model.unknown_id
    for page in columns_of(family, start, end):
        tokens = page.tokens()
        tokens = tokens.only((tokens.starts < tokens.ends) & (tokens.ids != unknown_id))
        if not len(tokens.ids):
            continue
        ids, places = np.unique(tokens.ids, return_inverse=True)
        spellings = list(map(vocabulary.bytes_of, ids.tolist()))
        for id in vocabulary.added.keys() & ids.tolist():
            if vocabulary.bytes_of(id).strip():
                marks[tokens.only(tokens.ids == id).starts] |= SPECIAL
        doubtful = _not_verbatim(data, tokens, spellings, places)
        sources = slices_of(data, tokens.starts[doubtful], tokens.ends[doubtful])
        spelled = map(spellings.__getitem__, places[doubtful].tolist())
        rewritten = np.fromiter(map(ne, map(bytes.strip, spelled), map(bytes.strip, sources)), bool)
        marks[tokens.starts[doubtful[rewritten]]] |= REWRITTEN


def _not_verbatim(data: bytes, tokens: Columns, spellings: list[bytes], places: Numbers) -> Numbers:
    """The indexes of the tokens whose text is not their spelling. Token `index` has `spellings[places[index]]`."""
    sizes = np.fromiter(map(len, spellings), np.int64)
    widths = tokens.ends - tokens.starts
    doubtful = sizes[places] != widths
    # The others are compared byte by byte. `owners` has the token of each byte.
    widths[doubtful] = 0
    owners = np.repeat(np.arange(len(widths)), widths)
    bytes_in = np.arange(len(owners)) - (widths.cumsum() - widths)[owners]
    spelling_starts = (sizes.cumsum() - sizes)[places]
    spelled = np.frombuffer(b"".join(spellings), np.uint8)[spelling_starts[owners] + bytes_in]
    written = np.frombuffer(data, np.uint8)[tokens.starts[owners] + bytes_in]
    differing = spelled != written
    doubtful[owners[differing]] = True
    return np.flatnonzero(doubtful)
