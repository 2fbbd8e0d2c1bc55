"""The families that tokview knows by name, from `data/families.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec

from inspector.storage import DATA, user_folder

DEFAULT_FAMILIES = ("qwen3", "tekken", "gpt2", "smollm2")


class Rules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    splits: list[str]
    nfc: bool = False
    lookup: bool = False
    bos: str = ""
    special: dict[str, list[str]] = {}
    plain: dict[str, list[str]] = {}
    named_by_config: bool = False


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    models: str
    aliases: list[str]
    bundled: bool = False
    licence: str = ""
    # The maker's own source: a hub repo, a URL or a package. The first file holds the vocabulary.
    repo: str = ""
    url: str = ""
    package: str = ""
    files: list[str] = []
    # A file of the maker's package, which saves the download if the package is installed.
    installed: str = ""
    sha256: str = ""
    fingerprints: list[str] = []
    rules: Rules | None = None

    @property
    def origin(self) -> str:
        if self.url:
            return self.url.split("/")[2] + (
                f" or package {self.installed.partition('/')[0]}" if self.installed else ""
            )
        return f"huggingface.co/{self.repo}" if self.repo else f"package {self.package}"

    @property
    def pack_path(self) -> Path:
        return (DATA if self.bundled else user_folder("data")) / "packs" / f"{self.name}.pack"

    @property
    def is_here(self) -> bool:
        return self.pack_path.is_file()

    @property
    def state(self) -> str:
        return "bundled" if self.bundled else "downloaded" if self.is_here else "not yet"


@cache
def families() -> dict[str, Family]:
    rows = tomllib.loads((DATA / "families.toml").read_text("utf-8"))
    return {name: msgspec.convert({"name": name, **row}, Family) for name, row in rows.items()}


def installed_families() -> list[str]:
    return [name for name, family in families().items() if family.is_here]


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())


def _by_name() -> dict[str, Family]:
    return {name: family for family in families().values() for name in (family.name, *family.aliases)}


def find_family(name: str) -> Family | None:
    """The family with this name, alias or hub repo, in any letter case."""
    by_repo = {family.repo: family for family in families().values() if family.repo}
    return next((family for known, family in (_by_name() | by_repo).items() if _key(known) == _key(name)), None)


def unknown_family_message(name: str) -> str:
    import difflib

    close = difflib.get_close_matches(name.lower(), _by_name(), n=3, cutoff=0.55)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    return f"no family or file is called {name!r}.{hint} `tokview families` lists them all."
