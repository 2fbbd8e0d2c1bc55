"""Opens a repo as its folder would open: from our pack of it, from the hub's cache, or from the hub."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from inspector.catalog.downloads import DownloadFailed, check_timeouts
from inspector.catalog.files import TokenizerFile, naming, open_file, read_spec, with_provenance
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.hub.cache import Snapshot, snapshot_of
from inspector.catalog.packs import read_stored, store
from inspector.catalog.rules import NO_RULES, UserRules, complete
from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES, Reading, noted, with_source
from inspector.formats.detect import read_gguf_head
from inspector.formats.folder.layout import Choice, choose_file, choose_gguf
from inspector.formats.gguf.metadata import CutShort
from inspector.progress import Progress
from inspector.storage import user_folder

if TYPE_CHECKING:
    from inspector.catalog.hub.client import Repo

# The metadata of a large vocabulary takes 5 to 15 MB.
_FIRST_RANGE_BYTES = 2 * 1024 * 1024


def downloaded_repos() -> Iterator[HubAddress]:
    for pack in sorted((user_folder("data") / "hub").glob("*.pack")):
        yield HubAddress(pack.stem.replace("--", "/", 1))


def is_here(address: HubAddress) -> bool:
    return address.pack_path.is_file() or cached_file(address, snapshot_of(address)) is not None


def _choose(address: HubAddress, names: Collection[str]) -> Choice:
    if address.path in names:
        return Choice(address.path)
    prefix = f"{address.path}/" if address.path else ""
    inside = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
    if address.path and not inside:
        raise TokviewError(f"that repo has no file or folder {address.path}")
    choice = _choose_in_folder(inside, address.quantisation)
    return choice._replace(file=prefix + choice.file)


def _choose_in_folder(names: list[str], quantisation: str) -> Choice:
    if not quantisation:
        return choose_file(names)
    if choice := choose_gguf(names, quantisation):
        return choice
    raise TokviewError(f"that repo has no GGUF file with {quantisation} in its name")


def _chosen_file(address: HubAddress, choice: Choice, path: Path) -> TokenizerFile:
    """As on disk, a file that is named is read alone, and one that stands for its folder is not."""
    return TokenizerFile(path, whole_folder=choice.file != address.path, note=choice.note)


def cached_file(address: HubAddress, snapshot: Snapshot | None) -> TokenizerFile | None:
    if snapshot is None:
        return None
    try:
        choice = _choose(address, snapshot.file_names())
    except TokviewError:
        return None
    return _chosen_file(address, choice, snapshot.folder / choice.file)


def open_repo(address: HubAddress, rules: UserRules, progress: Progress, *, may_download: bool = True) -> Spec:
    """The hub is asked only if what is on this computer is missing, stale or perhaps incomplete."""
    snapshot = snapshot_of(address)
    stored = None
    if address.pack_path.is_file():
        stored = read_stored(address.pack_path, str(address))
        if rules == NO_RULES:
            # The pack stands for the repo as it was fetched, with the rules that it was given then.
            rules = UserRules(stored.source.like, stored.source.pattern)
            stored = _with_rules_named(stored)
        if _may_be_misread(stored):
            warning = f"tokview 0.1.0 stored this without its config's rules; run `tokview fetch {address}`"
            stored = noted(stored, warning)
        if _has_these_rules(stored, rules) and not _is_overtaken(address, stored, snapshot):
            return stored

    cached = cached_file(address, snapshot)
    with naming(address):
        if cached and snapshot and snapshot.is_complete:
            return open_file(cached, rules)
        try:
            if not may_download:
                raise DownloadFailed("nothing is downloaded unasked")
            return fetch_repo(address, rules, progress)
        except DownloadFailed as failure:
            return _next_best(cached, stored, rules, failure)


def _next_best(cached: TokenizerFile | None, stored: Spec | None, rules: UserRules, failure: DownloadFailed) -> Spec:
    if cached:
        return noted(open_file(cached, rules), f"read from the hub's cache, which may lack files: {failure.cause}")
    if stored:
        return noted(stored, f"this copy may be out of date: {failure.cause}")
    raise failure


def _is_overtaken(address: HubAddress, stored: Spec, snapshot: Snapshot | None) -> bool:
    """Whether another program has since downloaded another commit."""
    if snapshot is None or not snapshot.is_certain or snapshot.commit == stored.source.revision:
        return False
    return snapshot.folder.stat().st_mtime >= address.pack_path.stat().st_mtime


def _may_be_misread(stored: Spec) -> bool:
    """A pack without a commit is from before a folder's class, and the tokens that it only names, were heeded."""
    if stored.source.revision:
        return False
    named_only = set(stored.roles.values()) - {token.content for token in stored.added}
    return stored.source.format in ("SentencePiece", "vocab.json") or bool(named_only)


def _has_these_rules(stored: Spec, rules: UserRules) -> bool:
    """Whether reading the repo again with these rules would change nothing."""
    source = stored.source
    # A pack without a commit is from before packs recorded whether they took the user's rules.
    states_its_own = bool(source.revision) and source.like is None and source.pattern is None
    return states_its_own or rules.are_taken_by(stored)


def _with_rules_named(stored: Spec) -> Spec:
    taken = {"--like": stored.source.like, "--pattern": stored.source.pattern}
    options = " ".join(f"{option} {value}" for option, value in taken.items() if value)
    if not options:
        return stored
    return noted(stored, f"read with {options}, as when it was fetched")


def fetch_repo(address: HubAddress, rules: UserRules, progress: Progress) -> Spec:
    """Download it, and keep it as a pack. Errors do not name the repo."""
    check_timeouts()
    from inspector.catalog.hub.client import Repo

    repo = Repo(address)
    choice = _choose(address, repo.sizes)
    origin = f"huggingface.co/{address}"
    if PurePosixPath(choice.file).suffix.lower() == ".gguf":
        reading = _read_gguf(repo, choice.file, progress)
        spec = noted(complete(reading, rules), choice.note)
    else:
        path = repo.download(choice.file, progress)
        file = _chosen_file(address, choice, path)
        spec = with_provenance(read_spec(file, rules), file, origin)
    spec = worked_out(with_source(spec, origin=origin, revision=repo.commit))
    store(spec, address.pack_path)
    return spec


def _read_gguf(repo: "Repo", name: str, progress: Progress) -> Reading:
    """The metadata does not say how long it is, so twice as much is read each time until it is all there."""
    head = b""
    most = min(repo.sizes[name], MAX_FILE_BYTES)
    wanted = _FIRST_RANGE_BYTES
    while wanted < most:
        head += repo.read_range(name, len(head), wanted)
        progress(name, len(head), None)
        with suppress(CutShort):
            return read_gguf_head(head)
        wanted *= 2
    return read_gguf_head(head + repo.read_range(name, len(head), most))
