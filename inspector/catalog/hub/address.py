"""The ways to name a repo, or a part of one."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from inspector.catalog.names import has_file_suffix
from inspector.errors import TokviewError
from inspector.storage import user_folder

_WORD = r"[A-Za-z0-9](?:[\w.-]{0,94}\w)?"
_TAG = r"(?::(?P<quantisation>[\w.-]+))?"
_REPO_ID = re.compile(rf"(?P<repo>{_WORD}/{_WORD})(?:@(?P<revision>\w[\w./-]*))?{_TAG}", re.ASCII)
# What follows the host in a browser's address bar, or in a link to a file.
_PAGE = re.compile(
    rf"(?P<repo>{_WORD}(?:/{_WORD})??)(?:@(?P<branch>\w[\w./-]*))?{_TAG}"
    r"(?:/(?:tree|blob|resolve|raw|commit)/(?P<revision>refs/pr/\d+|[^/]+)(?:/(?P<path>.+))?)?",
    re.ASCII,
)
_URI = re.compile(rf"hf://(?:models/)?(?P<repo>{_WORD}/{_WORD})(?:@(?P<revision>refs/pr/\d+|[^/]+))?(?:/(?P<path>.+))?")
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
        name = self.repo.lower().replace("/", "--")
        if self == HubAddress(self.repo):
            return user_folder("data") / "hub" / f"{name}.pack"
        part = quote(str(self).removeprefix(self.repo), safe="")
        return user_folder("data") / "hub" / name / f"{part}.pack"


def parse_address(name: str) -> HubAddress | None:
    """
    >>> parse_address("https://huggingface.co/Qwen/Qwen3-8B/tree/v2/tokenizer?x=1")
    HubAddress(repo='Qwen/Qwen3-8B', revision='v2', path='tokenizer', quantisation='')
    """
    endpoint = re.escape(os.environ.get("HF_ENDPOINT", "").rstrip("/")) or _HOSTS
    if page := re.match(rf"(?:{_HOSTS}|{endpoint})/([^?#]*)", name, re.IGNORECASE):
        found = _PAGE.fullmatch(page[1].rstrip("/"))
        if not found or page[1].startswith(("datasets/", "spaces/", "collections/")):
            raise TokviewError(f"{name} is not the address of a model on the hub, or of one of its files")
    else:
        found = _URI.fullmatch(name.rstrip("/")) or _REPO_ID.fullmatch(name)
    if not found:
        return None
    parts = {key: unquote(value or "") for key, value in found.groupdict().items()}
    if ".." in "/".join(parts.values()) or "--" in parts["repo"]:
        return None
    revision = parts["revision"] or parts.get("branch", "")
    return HubAddress(
        parts["repo"], "" if revision == "main" else revision, parts.get("path", ""), parts.get("quantisation", "")
    )


def could_be_a_path(name: str) -> bool:
    """A mistyped path must not be sent to the hub as the name of a repo."""
    if re.match(rf"{_HOSTS}/|hf://|https?://", name, re.IGNORECASE):
        return False
    return has_file_suffix(name) or Path(name.partition("/")[0]).is_dir()
