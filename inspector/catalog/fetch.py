"""Gets a family from its maker, checks it, and packs it into the user's data folder."""

import importlib.util
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from inspector.catalog.downloads import check_timeouts
from inspector.catalog.families import Family
from inspector.catalog.files import TokenizerFile, file_at, naming, read_spec, with_provenance
from inspector.catalog.hub import cache
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.identity import difference_from
from inspector.catalog.packs import store
from inspector.catalog.rules import RulesNeeded, UserRules, as_family
from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import Source, Spec
from inspector.errors import TokviewError
from inspector.formats.folder.layout import choose_file
from inspector.progress import Progress, no_progress


def fetch_family(family: Family, progress: Progress = no_progress, copy: Path | None = None) -> Spec:
    with naming(copy or family.name):
        if copy:
            spec = verified(family, _file_of(family, copy))
        else:
            spec = _from_the_maker(family, progress)
    store(spec, family.pack_path)
    return spec


def _file_of(family: Family, path: Path) -> TokenizerFile:
    if family.file and path.is_dir():
        if not (path / family.file).is_file():
            raise TokviewError(f"it has no {family.file}, which is {family.name}'s file")
        return TokenizerFile(path / family.file)
    file = file_at(path)
    # A model's tokenizer.json goes with its config, even if the user named the file alone.
    if file.path.name == "tokenizer.json":
        return file._replace(whole_folder=True)
    return file


def verified(family: Family, file: TokenizerFile) -> Spec:
    """The file's tokenizer, ready to pack, if it is this family's."""
    # A bare table is read with this family's added tokens, not with those of another on its vocabulary.
    rules = UserRules(like=family.name if family.lists_tokens else None)
    try:
        spec = read_spec(file, rules)
    except RulesNeeded as error:
        raise TokviewError(f"it is not {family.name}: its vocabulary or its tokenizer class is another") from error
    spec = worked_out(with_provenance(spec, file, family.origin))
    # The hub's cache names a snapshot by its commit.
    is_pinned = file.path.parent.name == family.revision
    if difference := difference_from(family, spec, is_pinned=is_pinned):
        raise TokviewError(f"it is not {family.name}: {difference}{_whose_it_is(spec, family)}")
    if family.lists_tokens:
        spec = as_family(spec, family)
    # A family is the maker's file as it stands, so nothing about the folder that it came in needs saying again.
    source = Source(spec.source.format, spec.source.origin, spec.source.sha256)
    return replace(spec, source=source)


def _whose_it_is(spec: Spec, family: Family) -> str:
    if not family.known_vocabulary:
        return ""
    for sibling in family.known_vocabulary.families:
        can_be_told_apart = sibling.expects or sibling.lists_tokens
        if can_be_told_apart and not difference_from(sibling, spec):
            return f". It looks like {sibling.name}"
    return ""


def _copies_at_hand(family: Family) -> Iterator[Path]:
    """The maker's own files, where they are on this computer already."""
    if family.installed:
        package, _, file = family.installed.partition("/")
        if found := importlib.util.find_spec(package):
            for folder in found.submodule_search_locations or ():
                yield Path(folder, file)
    if family.repo:
        for revision in (family.revision, ""):
            snapshot = cache.snapshot_of(HubAddress(family.repo, revision))
            if snapshot and snapshot.is_complete:
                yield snapshot.folder


def _from_the_maker(family: Family, progress: Progress) -> Spec:
    for path in _copies_at_hand(family):
        with suppress(TokviewError, OSError):
            return verified(family, _file_of(family, path))
    with tempfile.TemporaryDirectory(prefix="tokview-") as scratch:
        file = download_family(family, Path(scratch), progress)
        with suppress(TokviewError):
            return verified(family, file)
        # The hub's cache may hold a damaged copy, which would otherwise be taken for ever.
        file = download_family(family, Path(scratch), progress, afresh=True)
        try:
            return verified(family, file)
        except TokviewError as error:
            raise TokviewError(f"the download is corrupt or has changed ({error}). Nothing was saved.") from None


def download_family(family: Family, scratch: Path, progress: Progress, *, afresh: bool = False) -> TokenizerFile:
    check_timeouts()
    # Importing huggingface_hub takes longer than starting tokview.
    from inspector.catalog import network
    from inspector.catalog.hub import client

    if family.url:
        return TokenizerFile(network.download_url(family.url, scratch, progress))
    try:
        repo = client.Repo(HubAddress(family.repo, family.revision))
    except client.NoSuchRevision:
        # Makers squash their history, and mirrors keep only the main branch. The download is checked all the same.
        repo = client.Repo(HubAddress(family.repo))
    name = family.file or choose_file(repo.sizes).file
    return TokenizerFile(repo.download(name, progress, afresh=afresh), whole_folder=not family.file)
