"""A `Spec` as bytes, for a pack or for a job's process. Neither way makes an object for each entry."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inspector.engine.planes import as_planes, from_planes
from inspector.engine.spec import Bpe, Spec
from inspector.engine.strings import Strings


class _Joined(Struct, frozen=True):
    text: str
    edges: bytes

    @classmethod
    def of(cls, strings: Sequence[str]) -> "_Joined":
        joined = Strings.of(strings)
        return cls(joined.text, as_planes(joined.edges))

    def strings(self) -> Sequence[str]:
        edges = from_planes(self.edges)
        return Strings(self.text, edges) if edges else []


class _Packed(Struct, frozen=True):
    # Its model's entries and merges are empty.
    spec: Spec
    entries: _Joined
    merges: _Joined | None


def packed(spec: Spec) -> bytes:
    """Equal Specs give the same bytes."""
    model = spec.model
    entries = _Joined.of(model.entries)
    merges = None
    if isinstance(model, Bpe) and model.merges is not None:
        merges = _Joined.of(model.merges)
        model = replace(model, merges=[])
    rest = replace(spec, model=replace(model, entries=[]))
    return msgspec.msgpack.encode(_Packed(rest, entries, merges), order="deterministic")


def unpacked(data: bytes) -> Spec:
    parts = msgspec.msgpack.decode(data, type=_Packed)
    model = replace(parts.spec.model, entries=parts.entries.strings())
    if isinstance(model, Bpe) and parts.merges:
        model = replace(model, merges=parts.merges.strings())
    return replace(parts.spec, model=model)
