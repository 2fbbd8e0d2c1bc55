"""One family's rows where there is no colour: what `rows.wrapped` and `painting` give, with no object for a token."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, compress, count, pairwise
from operator import itemgetter

from inspector.analysis.compare.encoded import EncodedFamily, RecordPage
from inspector.display.cells import LONGEST_SOURCE, Look, token_faces
from inspector.display.faces import Face
from inspector.display.rows import chopped
from inspector.engine.records import DROPPED, unpack

_TOKENS_CACHED = 1 << 16

# A face's text, its caption, its width and whether it ends a row, in which case both texts end in a line feed.
# A bare tuple, since this is hot.
_Bare = tuple[str, str, int, bool]


def uncoloured_lines(family: EncodedFamily, data: bytes, look: Look, width: int) -> Iterator[str]:
    """Whole lines, many at a time. Not for the table view."""

    @lru_cache(maxsize=_TOKENS_CACHED)
    def faces_of(id: int, source: bytes) -> Sequence[_Bare]:
        if id == DROPPED and not source:
            return ()
        faces: list[_Bare] = []
        for _, face in token_faces(family.tokenizer, id, source, look):
            faces += map(_bare, [face] if face.width <= width else chopped(face, width))
        return tuple(faces)

    unfinished: list[_Bare] = []
    for page in family.pages():
        ids, _ = unpack(page.records)
        faces = [*unfinished, *chain.from_iterable(map(faces_of, ids, _sources(page, data)))]
        breaks, done = _wrapped(faces, width)
        yield _lines(faces[:done], breaks, look)
        unfinished = faces[done:]
    if unfinished:
        yield _lines(unfinished, [len(unfinished)], look)


def _bare(face: Face) -> _Bare:
    line_end = "\n" if face.ends_row else ""
    text = "".join(part.text for part in face.parts)
    return text + face.gap + line_end, face.caption.ljust(face.width) + line_end, face.width, face.ends_row


def _sources(page: RecordPage, data: bytes) -> list[bytes]:
    _, widths = unpack(page.records)
    spans = pairwise(accumulate(widths, initial=page.start))
    if max(widths) > LONGEST_SOURCE:
        return [data[start : min(end, start + LONGEST_SOURCE)] for start, end in spans]
    return [data[start:end] for start, end in spans]


def _wrapped(faces: list[_Bare], width: int) -> tuple[list[int], int]:
    """The indexes of the faces that do not fit in the row before, and that of the first face of the unfinished row."""
    edges = list(accumulate(map(itemgetter(2), faces), initial=0))
    line_ends = compress(count(1), map(itemgetter(3), faces))
    breaks = []
    first = 0
    for line_start, line_end in pairwise([0, *line_ends, len(faces)]):
        first = line_start
        while edges[line_end] - edges[first] > width and first + 1 < line_end:
            last_edge = bisect_right(edges, edges[first] + width, first, line_end) - 1
            first = max(last_edge, first + 1)
            breaks.append(first)
    return breaks, first


def _lines(faces: list[_Bare], breaks: list[int], look: Look) -> str:
    tokens = _with_breaks(list(map(itemgetter(0), faces)), breaks)
    if not look.view.has_captions:
        return tokens
    captions = _with_breaks(list(map(itemgetter(1), faces)), breaks)
    pairs = zip(tokens.split("\n")[:-1], captions.split("\n"))
    return "\n".join([*chain.from_iterable(pairs), ""])


def _with_breaks(texts: list[str], breaks: list[int]) -> str:
    for index in breaks:
        texts[index - 1] += "\n"
    return "".join(texts)
