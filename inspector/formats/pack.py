"""Packs: a UTOK1 table that any reader can use, then a skippable zstd frame with the whole `Spec`."""

import struct

import msgspec
import zstandard
from msgspec.structs import replace

from inspector.engine.packed_spec import packed, unpacked
from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import Bpe, Source, Spec
from inspector.errors import TokviewError
from inspector.formats import utok
from inspector.formats.checks import check_packable
from inspector.formats.common import Reading
from inspector.formats.hf_scores import with_scores_as_parsed

FORMAT_VERSION = 2
_SKIPPABLE_FRAME = struct.Struct("<II")
_SKIPPABLE_MAGIC = 0x184D2A50
_HEADER = struct.Struct("<8sI")
_SIGNATURE = b"TOKVIEW\n"
_LEVEL = 19


def known_unmergeable(spec: Spec) -> frozenset[int]:
    """The entries that merging never reaches, as far as that has been worked out."""
    if isinstance(spec.model, Bpe) and spec.model.unmergeable:
        return spec.model.unmergeable
    return frozenset()


def table_of(spec: Spec) -> bytes:
    """The UTOK1 table. Added tokens are left out, and so are entries known to be out of the tokenizer's reach."""
    model = spec.model
    added = {token.id for token in spec.added}
    unreached = known_unmergeable(spec)
    if isinstance(model, Bpe) and model.lookup == "always":
        # Lookup reaches every entry, so only the added tokens among them go.
        unreached &= added
    left_out = model.reserved | unreached
    encoding = "latin-1" if model.byte_level else "utf-8"
    entries = [b"" if id in left_out else entry.encode(encoding) for id, entry in enumerate(model.entries)]
    while entries and not entries[-1] and len(entries) - 1 in added:
        entries.pop()
    return utok.write_table(entries)


def fingerprint(spec: Spec) -> str:
    """Identifies a vocabulary by its entries and their ids, whatever file it came in."""
    import hashlib

    return hashlib.sha256(table_of(spec)).hexdigest()


def _compress(data: bytes, level: int, dictionary: bytes = b"") -> bytes:
    known = None
    if dictionary:
        known = zstandard.ZstdCompressionDict(dictionary, zstandard.DICT_TYPE_RAWCONTENT)
    return zstandard.ZstdCompressor(level, known, write_checksum=True).compress(data)


def serialize(spec: Spec, level: int = _LEVEL, *, for_cache: bool = False) -> bytes:
    """A pack of the Spec as it is, unchecked. No other reader will want the table of one in the cache."""
    table = utok.write_table([]) if for_cache else table_of(spec)
    # With the table as its dictionary, the second copy of the entries costs little.
    described = _compress(packed(spec), level, table)
    body = _HEADER.pack(_SIGNATURE, FORMAT_VERSION) + described
    return _compress(table, level) + _SKIPPABLE_FRAME.pack(_SKIPPABLE_MAGIC, len(body)) + body


def write_pack(spec: Spec, *, bare: bool = False) -> bytes:
    check_packable(spec)
    spec = worked_out(spec)
    if not bare:
        return serialize(spec)
    if not (isinstance(spec.model, Bpe) and spec.model.byte_level):
        raise TokviewError("a bare UTOK1 table describes byte-level BPE only; leave out --bare")
    return _compress(table_of(spec), _LEVEL)


def read_pack(data: bytes) -> Reading:
    """A pack, or a bare table."""
    table, rest = utok.inflate(data)
    if not rest:
        return utok.read_table(table)
    body = rest[_SKIPPABLE_FRAME.size :]
    if len(body) < _HEADER.size or body[: len(_SIGNATURE)] != _SIGNATURE:
        raise TokviewError("what follows its table is cut short, or is not a tokview pack")
    _, version = _HEADER.unpack_from(body)
    if not 1 <= version <= FORMAT_VERSION:
        raise TokviewError(f"it is a version {version} pack, and this tokview reads up to {FORMAT_VERSION}; upgrade")
    try:
        described = utok.inflate_last(body[_HEADER.size :], table)
        spec = _from_version_1(described) if version == 1 else unpacked(described)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise TokviewError(f"its description is corrupt ({error})") from None
    if not spec.source.format:
        spec = replace(spec, source=Source("pack"))
    return Reading(spec)


def _from_version_1(described: bytes) -> Spec:
    spec = msgspec.msgpack.decode(described, type=Spec)
    # tokview 0.1.0, whose packs have no columns, kept a `tokenizer.json`'s Unigram scores as they were written.
    if spec.model.columns or spec.source.format != "tokenizer.json":
        return spec
    return with_scores_as_parsed(spec)
