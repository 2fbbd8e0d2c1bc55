"""Tokens as JSON or as bare ids, in pieces that are written as they come. Nothing here imports Rich.

JSON is put together by hand, because an object for each of a million tokens takes longer than encoding them.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, chain, compress, repeat
from operator import eq, ne

import msgspec

from inspector.analysis.compare.disputes import DisputeBatch, Disputes
from inspector.analysis.compare.encoded import EncodedFamily, EncodedText, RecordPage, in_pages
from inspector.analysis.compare.kinds import Kind
from inspector.engine.records import DROPPED, may_hold, unpack
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import kept_ids

_COMMA = ", "
_END = ', "end": '
_KIND_ENDINGS = {kind: f', "kind": {json.dumps(kind)}}}, ' for kind in Kind}


def _separated(parts: Iterable[str], separator: str) -> Iterator[str]:
    """Like `separator.join`, piece by piece. Empty parts are left out."""
    for index, part in enumerate(filter(None, parts)):
        if index:
            yield separator
        yield part


def _listed(numbers: list[int]) -> str:
    """Several times as quick as `",".join(map(str, numbers))`."""
    return msgspec.json.encode(numbers)[1:-1].decode()


def ids_line(blocks: Iterable[bytes]) -> Iterator[str]:
    """Of one family, given the records of each block."""
    pages = chain.from_iterable(map(in_pages, blocks))
    yield from _separated(map(_listed, map(kept_ids, pages)), ",")
    yield "\n"


def comparison_json(text: EncodedText) -> Iterator[str]:
    yield '{"families": ['
    for index in range(len(text.tokenizers)):
        if index:
            yield _COMMA
        yield from _family_json(text.family(index))
    yield '], "disagreements": ['
    if len(text.tokenizers) > 1:
        yield from _separated(map(_disagreements_json, Disputes(text).batches()), _COMMA)
    yield "]}\n"


def _family_json(family: EncodedFamily) -> Iterator[str]:
    tokenizer = family.tokenizer
    # What stands before and after a token's offsets is made once for each different id.
    tokens_json = partial(_tokens_json, cache(partial(_opening, tokenizer)), cache(partial(_ending, tokenizer)))
    yield f'{{"name": {json.dumps(tokenizer.name)}, "count": {family.cost.tokens}, "tokens": ['
    yield from _separated(map(tokens_json, family.pages()), _COMMA)
    yield '], "dropped": ['
    yield from _separated(map(_dropped_json, family.pages()), _COMMA)
    yield f'], "lost": {family.cost.lost}}}'


def _opening(tokenizer: Tokenizer, id: int) -> str:
    return f'{{"id": {id}, "bytes": "{tokenizer.vocabulary.bytes_of(id).hex()}", "start": '


def _ending(tokenizer: Tokenizer, id: int) -> str:
    rank = tokenizer.vocabulary.rank(id)
    members = f', "rank": {"null" if rank is None else rank}'
    if tokenizer.spec.model.scores:
        members += f', "score": {json.dumps(tokenizer.vocabulary.score(id))}'
    return members + "}, "


def _tokens_json(opening: Callable[[int], str], ending: Callable[[int], str], page: RecordPage) -> str:
    all_ids, widths = unpack(page.records)
    ids = all_ids.tolist()
    edges = _numerals(list(accumulate(widths, initial=page.start)))
    starts = edges[:-1]
    ends = edges[1:]
    if may_hold(page.records, DROPPED):
        kept = list(map(ne, ids, repeat(DROPPED)))
        ids = list(compress(ids, kept))
        starts = list(compress(starts, kept))
        ends = list(compress(ends, kept))
    return _objects(map(opening, ids), starts, ends, map(ending, ids))


def _dropped_json(page: RecordPage) -> str:
    if not may_hold(page.records, DROPPED):
        return ""
    ids, widths = unpack(page.records)
    dropped = list(map(eq, ids, repeat(DROPPED)))
    starts = compress(accumulate(widths, initial=page.start), dropped)
    spans = zip(starts, compress(widths, dropped))
    return _COMMA.join([f'{{"start": {start}, "end": {start + width}}}' for start, width in spans if width])


def _disagreements_json(batch: DisputeBatch) -> str:
    openings = repeat('{"start": ', len(batch.starts))
    endings = map(_KIND_ENDINGS.__getitem__, batch.kinds)
    return _objects(openings, _numerals(batch.starts), _numerals(batch.ends), endings)


def _numerals(numbers: list[int]) -> list[str]:
    return _listed(numbers).split(",")


def _objects(openings: Iterable[str], starts: Sequence[str], ends: Iterable[str], endings: Iterable[str]) -> str:
    """Each object is five parts, and one join puts them all together. An ending has the comma that follows it."""
    parts = [_END] * (5 * len(starts))
    parts[0::5] = openings
    parts[1::5] = starts
    parts[3::5] = ends
    parts[4::5] = endings
    if parts:
        parts[-1] = parts[-1].removesuffix(_COMMA)
    return "".join(parts)
