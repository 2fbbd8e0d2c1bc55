"""The packs that tokview keeps in its own folders."""

from pathlib import Path

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.pack import read_pack, serialize
from inspector.storage import write_atomically

_QUICK_LEVEL = 3


def read_stored(pack: Path, name: str) -> Spec:
    try:
        reading = read_pack(pack.read_bytes())
        if reading.lacks:
            raise TokviewError("it is cut short")
    except (TokviewError, OSError) as error:
        raise TokviewError(f"{pack} is damaged ({error}). Run `tokview fetch {name}` to replace it.") from None
    return reading.spec


def store(spec: Spec, pack: Path) -> None:
    try:
        write_atomically(pack, serialize(spec, _QUICK_LEVEL))
    except OSError as error:
        raise TokviewError(f"cannot write {pack}: {error.strerror or error}") from None
