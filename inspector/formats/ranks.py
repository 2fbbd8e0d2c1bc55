"""tiktoken's rank files: a line for each entry, with its bytes in base64 and its rank."""

import binascii

from inspector.engine.spec import Bpe, Source, Spec
from inspector.errors import TokviewError
from inspector.formats.common import Reading, lines_of
from inspector.formats.entries import entries_by_id

FORMAT = "rank file"


def read_ranks(text: str) -> Reading:
    entries = entries_by_id(_ids_by_entry(text))
    model = Bpe(entries=entries, byte_level=True, lookup="always")
    spec = Spec(model=model, source=Source(FORMAT))
    return Reading(spec, lacks="a rank file holds no split pattern")


def _ids_by_entry(text: str) -> dict[str, int]:
    ids: dict[str, int] = {}
    for number, line in enumerate(lines_of(text), 1):
        fields = line.split()
        if not fields:
            continue
        try:
            encoded, rank = fields
            entry = binascii.a2b_base64(encoded, strict_mode=True).decode("latin-1")
            id = int(rank)
        except ValueError:
            raise TokviewError(f"line {number} is not base64 and a rank: {line[:40]!r}") from None
        first_id = ids.setdefault(entry, id)
        if first_id != id:
            raise TokviewError(f"its entries are not unique: ranks {first_id} and {id} are the same")
    return ids
