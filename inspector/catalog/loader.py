"""From anything that -m takes to a tokenizer."""

from pathlib import Path

from msgspec.structs import replace

from inspector.catalog.families import Family
from inspector.catalog.files import file_at, naming, open_file
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.identity import other_added_tokens
from inspector.catalog.packs import read_stored
from inspector.catalog.rules import NO_RULES, UserRules, as_family
from inspector.catalog.targets import resolve
from inspector.engine.spec import Spec
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.common import noted, with_source
from inspector.formats.gguf.programs import Program
from inspector.progress import Progress, no_progress
from inspector.storage import DATA

_GENERIC_STEMS = ("tokenizer", "vocab", "spiece", "sentencepiece", "tekken", "tiktoken", "encoder")


def load_tokenizer(
    name: str, rules: UserRules = NO_RULES, progress: Progress = no_progress, *, may_download: bool = True
) -> Tokenizer:
    """The network is used only for a family or a repo that is not all here yet."""
    target, note = resolve(name)
    path = None
    if isinstance(target, Family):
        label = target.name
        spec = _open_family(target, progress)
        spec = _with_template_note(spec, _whose_template(name, target))
        spec = _with_bundled_template(spec, target)
    elif isinstance(target, HubAddress):
        from inspector.catalog.hub.repos import open_repo

        label = str(target)
        spec = open_repo(target, rules, progress, may_download=may_download)
    elif isinstance(target, Path):
        label = _label(target)
        path = target
        spec = _open_path(target, _program_keeping(target), rules)
    else:
        label = target.name
        path = target.path
        spec = _open_path(target.path, target.program, rules)
        spec = _with_template_note(spec, target.template_note)
    with naming(name):
        tokenizer = Tokenizer(spec, label)
    if path:
        tokenizer.path = _real_path(path)
    if note:
        tokenizer.notes.insert(0, note)
    return tokenizer


def needs_download(name: str) -> bool:
    """Whether this name stands for something that is not on this computer yet."""
    target = resolve(name).target
    if isinstance(target, HubAddress):
        from inspector.catalog.hub.repos import is_here

        return not is_here(target)
    return isinstance(target, Family) and not target.is_here


def is_sound(family: Family) -> bool:
    """Whether it is here, undamaged, and with its own added tokens."""
    try:
        return family.is_here and not other_added_tokens(family, _open_family(family, no_progress))
    except TokviewError:
        return False


def _open_family(family: Family, progress: Progress) -> Spec:
    holder = family.holder
    if holder is None:
        from inspector.catalog.fetch import fetch_family

        return fetch_family(family, progress)
    spec = read_stored(holder.pack_path, holder.name)
    if holder is not family:
        vocabulary_only = replace(spec, chat_templates={}, roles={})
        return as_family(vocabulary_only, family)
    if family.bundled:
        return spec
    if difference := other_added_tokens(family, spec):
        return noted(spec, f"this copy is not the model's own: {difference}. `tokview fetch {family.name}` repairs it")
    return spec


def _open_path(path: Path, program: Program | None, rules: UserRules) -> Spec:
    with naming(path):
        return open_file(file_at(path, program), rules)


def _real_path(path: Path) -> str:
    """A link to a file is not followed, since two models may share their tokenizer's file by links."""
    if path.is_dir():
        return str(path.resolve())
    return str(path.parent.resolve() / path.name)


def _program_keeping(path: Path) -> Program | None:
    if path.absolute().parent.name == "blobs" and path.name.startswith("sha256-"):
        return Program.OLLAMA
    return None


def _with_bundled_template(spec: Spec, family: Family) -> Spec:
    if not family.template:
        return spec
    template = (DATA / "templates" / family.template).read_text("utf-8")
    spec = replace(spec, chat_templates={"default": template})
    return _with_template_note(spec, "this is Mistral's v3 template, from mistral-common")


def _whose_template(name: str, family: Family) -> str:
    """Models with the same ids can still have other templates."""
    if not family.repo or name.lower() in (family.name, family.repo.lower()):
        return ""
    return f"this is the template of {family.repo}; for another model's, name its repo"


def _with_template_note(spec: Spec, note: str) -> Spec:
    if not note:
        return spec
    return with_source(spec, template_note=note)


def _label(path: Path) -> str:
    path = path.absolute()
    if path.parent.name == "snapshots":
        # The hub's cache keeps a repo in models--ORG--NAME/snapshots/COMMIT.
        repo_folder = path.parent.parent
        return repo_folder.name.split("--")[-1]
    stem, _, _suffixes = path.name.partition(".")
    if path.is_file() and stem in _GENERIC_STEMS:
        return f"{_label(path.parent)}/{path.name}"
    return path.name
