"""Chat templates for the families whose vocabulary comes without one. They too come only from their makers."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from inspector.catalog.downloads import DownloadFailed, check_timeouts
from inspector.catalog.families import Family
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.hub.cache import snapshot_of
from inspector.catalog.targets import family_or_path
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.common import with_source
from inspector.formats.folder.sidecars import Sidecars
from inspector.progress import Progress, no_progress
from inspector.storage import user_folder, write_cache


class MakersTemplates(msgspec.Struct, frozen=True):
    repo: str
    # By name. A repo that has none is remembered too, so that it is asked only once.
    templates: dict[str, str]
    # The text of "bos_token" and the like, which the templates use.
    roles: dict[str, str]


def repo_to_ask(name: str, tokenizer: Tokenizer) -> str:
    """Where the maker keeps the template that this tokenizer lacks, if anywhere. `name` is what it was loaded by."""
    resolved = family_or_path(name)
    if tokenizer.spec.chat_templates or not resolved or not isinstance(resolved.target, Family):
        return ""
    family = resolved.target
    # A bundled pack already holds all that its repo has.
    if family.bundled:
        return family.template_repo
    return family.template_repo or family.repo


def with_templates(tokenizer: Tokenizer, makers: MakersTemplates) -> Tokenizer:
    if not makers.templates:
        raise TokviewError(f"{makers.repo} has no Jinja chat template")
    spec = replace(tokenizer.spec, chat_templates=makers.templates, roles=tokenizer.spec.roles | makers.roles)
    note = f"this is the template of {makers.repo}; for another model's, name its repo"
    templated = Tokenizer(with_source(spec, template_note=note), tokenizer.name)
    templated.path = tokenizer.path
    return templated


def kept_templates(repo: str) -> MakersTemplates | None:
    """From an earlier download, ours or another program's."""
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        return msgspec.json.decode(_kept_path(repo).read_bytes(), type=MakersTemplates)
    snapshot = snapshot_of(HubAddress(repo))
    if snapshot and snapshot.is_complete:
        with suppress(TokviewError):
            return _read(repo, snapshot.folder)
    return None


def fetch_templates(repo: str, progress: Progress = no_progress) -> MakersTemplates:
    """Only the small files that stand beside the repo's vocabulary are downloaded."""
    try:
        check_timeouts()
        # Importing huggingface_hub takes longer than starting tokview.
        from inspector.catalog.hub.client import Repo

        config = Repo(HubAddress(repo)).download("tokenizer_config.json", progress)
        makers = _read(repo, config.parent)
    except TokviewError as error:
        cause = error.brief if isinstance(error, DownloadFailed) else error
        raise TokviewError(f"the chat template of {repo} was not fetched: {cause}") from None
    write_cache(_kept_path(repo), msgspec.json.encode(makers))
    return makers


def _read(repo: str, folder: Path) -> MakersTemplates:
    sidecars = Sidecars(folder)
    return MakersTemplates(repo, sidecars.chat_templates(), sidecars.roles)


def _kept_path(repo: str) -> Path:
    name = repo.replace("/", "--")
    return user_folder("data") / "templates" / f"{name}.json"
