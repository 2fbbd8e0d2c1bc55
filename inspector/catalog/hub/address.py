"""The ways to name a repo, or a part of one."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from inspector.catalog.names import has_file_suffix
from inspector.errors import TokviewError
from inspector.storage import user_folder

# The groups of these patterns are the fields of a HubAddress.
_WORD = r"[A-Za-z0-9](?:[\w.-]{0,94}\w)?"
_REVISION = r"(?P<revision>refs/pr/\d+|[^/]+)"
_PATH = r"(?:/(?P<path>.+))?"
# org/name@revision:Q4_K_M
_REPO_ID = re.compile(
    rf"(?P<repo>{_WORD}/{_WORD})(?:@(?P<revision>\w[\w./-]*))?(?::(?P<quantisation>[\w.-]+))?", re.ASCII
)
# What follows the host in org/name/tree/revision/path. The oldest repos have no org.
_PAGE = re.compile(
    rf"(?P<repo>{_WORD}(?:/{_WORD})??)(?:/(?:tree|blob|resolve|raw|commit)/{_REVISION}{_PATH})?", re.ASCII
)
# hf://org/name@revision/path
_URI = re.compile(rf"hf://(?:models/)?(?P<repo>{_WORD}/{_WORD})(?:@{_REVISION})?{_PATH}", re.ASCII)
_HOSTS = r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)"


class HubAddress(NamedTuple):
    repo: str
    # Empty for the main branch.
    revision: str = ""
    # A file or a subfolder.
    path: str = ""
    # Chooses among GGUF files, as in llama.cpp's `-hf repo:Q4_K_M`.
    quantisation: str = ""

    def __str__(self) -> str:
        parts = {"@": self.revision, "/": self.path, ":": self.quantisation}
        return self.repo + "".join(mark + part for mark, part in parts.items() if part)

    @property
    def pack_path(self) -> Path:
        folder = user_folder("data") / "hub"
        name = self.repo.lower().replace("/", "--")
        part = str(self).removeprefix(self.repo)
        if not part:
            return folder / f"{name}.pack"
        file_stem = quote(part, safe="")
        return folder / name / f"{file_stem}.pack"


def parse_address(name: str) -> HubAddress | None:
    """
    >>> parse_address("https://huggingface.co/Qwen/Qwen3-8B/tree/v2/tokenizer?x=1")
    HubAddress(repo='Qwen/Qwen3-8B', revision='v2', path='tokenizer', quantisation='')
    """
    found = _web_address(name) or _URI.fullmatch(name.rstrip("/")) or _REPO_ID.fullmatch(name)
    if not found:
        return None
    fields = {field: unquote(value) for field, value in found.groupdict().items() if value}
    address = HubAddress(**fields)
    # Both would lead to another folder of the hub's cache.
    if ".." in str(address) or "--" in address.repo:
        return None
    if address.revision == "main":
        address = address._replace(revision="")
    if address.quantisation == "latest":
        address = address._replace(quantisation="")
    return address


def _web_address(name: str) -> re.Match[str] | None:
    mirror = re.escape(os.environ.get("HF_ENDPOINT", "").rstrip("/")) or _HOSTS
    on_the_hub = re.match(rf"(?:{_HOSTS}|{mirror})/([^?#]*)", name, re.IGNORECASE)
    if not on_the_hub:
        return None
    rest = on_the_hub[1].rstrip("/")
    found = _REPO_ID.fullmatch(rest) or _PAGE.fullmatch(rest)
    if not found or rest.startswith(("datasets/", "spaces/", "collections/")):
        raise TokviewError(f"{name} is not the address of a model on the hub, or of one of its files")
    return found


def could_be_a_path(name: str) -> bool:
    """A mistyped path must not be sent to the hub as the name of a repo."""
    if re.match(rf"{_HOSTS}/|hf://|https?://", name, re.IGNORECASE):
        return False
    return has_file_suffix(name) or Path(name.partition("/")[0]).is_dir()
