"""Gets a vocabulary from its maker, checks it, and packs it into the user's data folder."""

from __future__ import annotations

import importlib.util
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.catalog.families import Family
from inspector.catalog.files import naming, read_path, with_provenance
from inspector.catalog.local import hub_pack_path, hugging_face_cache
from inspector.catalog.rules import RulesNeeded
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.pack import fingerprint, serialize, worked_out
from inspector.storage import write_atomically

if TYPE_CHECKING:
    from inspector.catalog.download import Progress

_QUICK_LEVEL = 3


def no_progress(name: str, done: int, total: int | None) -> None:
    """For callers that show none."""


def _verified(family: Family, path: Path) -> Spec:
    with suppress(RulesNeeded):
        spec = worked_out(with_provenance(read_path(path), path, family.origin))
        if (family.sha256 and spec.source.sha256 == family.sha256) or fingerprint(spec) in family.fingerprints:
            return spec
    raise TokviewError(f"its checksum and fingerprint are not those of {family.name}'s vocabulary")


def _copies_at_hand(family: Family) -> list[Path]:
    """The maker's own files, where they are on this computer already."""
    package, _, file = family.installed.partition("/")
    found = importlib.util.find_spec(package) if package else None
    installed = [Path(folder, file) for folder in found.submodule_search_locations or ()] if found else []
    return installed + [model.path for model in hugging_face_cache() if model.name.lower() == family.repo.lower()]


def _downloaded(family: Family, progress: Progress) -> Spec:
    for path in _copies_at_hand(family):
        with suppress(TokviewError, OSError):
            return _verified(family, path)
    from inspector.catalog.download import download_repo, download_url

    with tempfile.TemporaryDirectory(prefix="tokview-") as folder:
        if family.repo:
            download_repo(family.repo, Path(folder), progress, family.files)
        else:
            download_url(family.url, Path(folder), progress)
        try:
            return _verified(family, Path(folder))
        except TokviewError as error:
            raise TokviewError(f"the download is corrupt ({error}). Nothing was saved; try again.") from None


def _store(spec: Spec, target: Path) -> Spec:
    with naming(f"cannot write {target}"):
        write_atomically(target, serialize(spec, _QUICK_LEVEL))
    return spec


def fetch_family(family: Family, progress: Progress = no_progress, copy: Path | None = None) -> Spec:
    with naming(copy or family.name):
        spec = _verified(family, copy) if copy else _downloaded(family, progress)
    return _store(spec, family.pack_path)


def fetch_repo(
    repo: str, progress: Progress = no_progress, like: str | None = None, pattern: str | None = None
) -> Spec:
    from inspector.catalog.download import download_repo

    with naming(repo), tempfile.TemporaryDirectory(prefix="tokview-") as folder:
        download_repo(repo, Path(folder), progress)
        spec = with_provenance(read_path(Path(folder), like, pattern), Path(folder), f"huggingface.co/{repo}")
    return _store(worked_out(spec), hub_pack_path(repo))
