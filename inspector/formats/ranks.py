"""tiktoken's rank files: a line for each entry, with its bytes in base64 and its rank."""

import binascii

from inspector.engine.spec import Bpe, Source, Spec
from inspector.errors import TokviewError
from inspector.formats.common import Reading, entries_by_id, lines_of


def read_ranks(text: str) -> Reading:
    ids: dict[str, int] = {}
    for number, line in enumerate(lines_of(text), 1):
        if not (fields := line.split()):
            continue
        try:
            encoded, rank = fields
            entry, id = binascii.a2b_base64(encoded, strict_mode=True).decode("latin-1"), int(rank)
        except ValueError:
            raise TokviewError(f"line {number} is not base64 and a rank: {line[:40]!r}") from None
        if ids.setdefault(entry, id) != id:
            raise TokviewError(f"its entries are not unique: ranks {ids[entry]} and {id} are the same")
    model = Bpe(entries=entries_by_id(ids), byte_level=True, lookup="always")
    return Reading(Spec(model=model, source=Source("rank file")), lacks="a rank file holds no split pattern")
