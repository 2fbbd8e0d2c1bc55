"""A model that a program keeps on this computer."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from inspector.formats.folder.layout import is_model_gguf
from inspector.formats.gguf.programs import Program

# Another program's files can be absent, or hold anything.
UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class LocalModel(NamedTuple):
    # What -m takes.
    name: str
    store: str
    path: Path
    program: Program | None = None
    # What else its program calls it.
    other_names: tuple[str, ...] = ()
    # Why the chat template in its file may not be the one that its program uses.
    template_note: str = ""


def files_under(root: Path) -> Iterator[Path]:
    """People link model folders from other disks, so links are followed, though never round in a circle."""
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        seen.add(Path(folder).resolve())
        unseen = [name for name in subfolders if Path(folder, name).resolve() not in seen]
        # os.walk goes on into those that are left in its list.
        subfolders[:] = sorted(unseen)
        for name in sorted(names):
            yield Path(folder, name)


def gguf_files(root: Path) -> Iterator[Path]:
    return (path for path in files_under(root) if is_model_gguf(path.name) and path.is_file())


def told_apart(models: Iterable[LocalModel], root: Path) -> Iterator[LocalModel]:
    """Models of one name are listed by their paths instead."""
    models = list(models)
    counts = Counter(model.name.lower() for model in models)
    for model in models:
        if counts[model.name.lower()] == 1:
            yield model
            continue
        prefix, _, short_name = model.name.partition(":")
        path = model.path.relative_to(root).as_posix().removesuffix(".gguf")
        yield model._replace(name=f"{prefix}:{path}", other_names=(short_name, *model.other_names))
