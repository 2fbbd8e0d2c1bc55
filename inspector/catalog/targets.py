"""What a name stands for: a family, a path, a model of another program, or a repo on the hub."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.catalog.families import Family
from inspector.catalog.hub.address import HubAddress, could_be_a_path, parse_address
from inspector.catalog.names import existing_path, family_called, find_family, looks_like_path, unknown_name_message
from inspector.errors import TokviewError
from inspector.formats.folder.layout import holds_tokenizer

if TYPE_CHECKING:
    from inspector.catalog.local import LocalModel


class Resolved(NamedTuple):
    target: "Family | Path | LocalModel | HubAddress"
    # Says which was taken, where the name stands for two things.
    note: str = ""


def resolve(name: str) -> Resolved:
    """Nothing is downloaded or read."""
    if resolved := family_or_path(name):
        return resolved

    from inspector.catalog import local
    from inspector.catalog.hub import repos

    if local.is_local_name(name):
        return Resolved(local.find_local(name))
    address = parse_address(name)
    if address and (not could_be_a_path(name) or repos.is_here(address)):
        return Resolved(address)
    raise TokviewError(_why_unknown(name, address))


def resolve_download(name: str) -> Family | HubAddress:
    """The same, among the things that can be fetched. A path of that name makes no difference to a family."""
    if family := find_family(name):
        return family
    address = parse_address(name)
    if address is None:
        raise TokviewError(unknown_name_message(name))
    if could_be_a_path(name):
        raise TokviewError(f"{name} looks like a path. {_how_to_name_a_repo(name)}")
    return address


def _how_to_name_a_repo(name: str) -> str:
    return f"If it is a repo on the hub, write hf.co/{name}."


def family_or_path(name: str) -> Resolved | None:
    path = existing_path(name)
    family = find_family(name)
    if path and family:
        return _one_of_both(name, family, path)
    if target := path or family:
        return Resolved(target)
    return None


def _one_of_both(name: str, family: Family, path: Path) -> Resolved:
    """A family's own name means the family. A longer one, such as `qwen3-8b`, is more likely the model's folder."""
    is_own_name = family_called(name) is not None and "/" not in name
    if is_own_name or not holds_tokenizer(path):
        return Resolved(family, f"this is the family; for the path of that name, use ./{name}")
    return Resolved(path, f"this is the path; for the family of that name, use {family.name}")


def _why_unknown(name: str, address: HubAddress | None) -> str:
    if address:
        return f"{name}: no such file or folder. {_how_to_name_a_repo(name)}"
    if "://" in name:
        return f"{name}: only addresses on the Hugging Face hub are opened. Download the file, and name its path."
    if looks_like_path(name):
        return f"{name}: no such file or folder"
    if name.lower().startswith("claude"):
        return "Claude's tokenizer is not public; `tokview count -m claude` gives an unofficial estimate"
    return unknown_name_message(name)
