"""The families that tokview knows by name, and the vocabularies that they share. Both are tables in `data`."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from inspector.engine.spec import AddedToken
from inspector.storage import DATA, user_folder

DEFAULT_FAMILIES = ("qwen3", "tekken", "gpt2", "smollm2")
# What the app offers to download, by the names that people know them by.
MAIN_MODELS = {"GPT": "o200k", "DeepSeek": "deepseek-v4", "Gemma": "gemma4", "Llama": "llama4"}

# Added tokens, by the id of the first in each run.
Runs = dict[str, list[str]]


class KnownVocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    fingerprints: list[str]
    splits: list[str] = []
    nfc: bool = False
    lookup: bool = False
    classes: list[str] = []
    placeholders: Runs = {}

    @property
    def families(self) -> list["Family"]:
        return [family for family in families().values() if family.vocabulary == self.name]


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A model's tokenizer: a vocabulary, the model's own added tokens, and where its maker keeps them."""

    name: str
    models: str
    aliases: list[str] = []
    patterns: list[str] = []
    bundled: bool = False

    # The maker's own source: a hub repo, a URL or a package.
    repo: str = ""
    revision: str = ""
    gated: bool = False
    url: str = ""
    package: str = ""
    # The file to take from a package, or from a repo that is not to be opened as a folder.
    file: str = ""
    # Whether that file gives other ids than its repo does as a whole. Then the repo's id is no name of the family.
    differs_from_repo: bool = False
    # A file of the maker's package, which saves the download if the package is installed.
    installed: str = ""

    # For a vocabulary that comes without a fitting chat template: a file in data/templates, or the maker's repo.
    template: str = ""
    template_repo: str = ""

    # What a download must be: the very file, or else this vocabulary, with these added tokens.
    sha256: str = ""
    vocabulary: str = ""
    expects: dict[str, str] = {}

    # The added tokens, if the maker's file has none.
    special: Runs = {}
    plain: Runs = {}
    bos: str = ""

    @property
    def known_vocabulary(self) -> KnownVocabulary | None:
        return vocabularies().get(self.vocabulary)

    @property
    def lists_tokens(self) -> bool:
        return bool(self.special)

    @property
    def listed_tokens(self) -> tuple[AddedToken, ...]:
        return (*tokens_of(self.special, special=True), *tokens_of(self.plain, special=False))

    @property
    def origin(self) -> str:
        if self.repo:
            return f"huggingface.co/{self.repo}"
        if self.package:
            return f"package {self.package}"
        _scheme, _, address = self.url.partition("://")
        host, _, _path = address.partition("/")
        if not self.installed:
            return host
        package, _, _file = self.installed.partition("/")
        return f"{host} or package {package}"

    @property
    def pack_path(self) -> Path:
        folder = DATA if self.bundled else user_folder("data")
        return folder / "packs" / f"{self.name}.pack"

    @property
    def holder(self) -> "Family | None":
        """The family whose pack serves this one: itself, or another whose maker's file is the same."""
        if self.bundled or self.pack_path.is_file():
            return self
        if not (self.lists_tokens and self.known_vocabulary):
            return None
        for sibling in self.known_vocabulary.families:
            if sibling.lists_tokens and sibling.pack_path.is_file():
                return sibling
        return None

    @property
    def is_here(self) -> bool:
        return self.holder is not None

    @property
    def comes_with_tokview(self) -> bool:
        return self.holder is not None and self.holder.bundled

    @property
    def state(self) -> str:
        if self.comes_with_tokview:
            return "bundled"
        return "downloaded" if self.is_here else "not yet"


def _rows(file: str) -> Iterator[dict[str, Any]]:
    for name, row in tomllib.loads((DATA / file).read_text("utf-8")).items():
        yield {"name": name, **row}


@cache
def families() -> dict[str, Family]:
    return {row["name"]: msgspec.convert(row, Family) for row in _rows("families.toml")}


@cache
def vocabularies() -> dict[str, KnownVocabulary]:
    return {row["name"]: msgspec.convert(row, KnownVocabulary) for row in _rows("vocabularies.toml")}


def installed_families() -> list[str]:
    """Those with a pack of their own."""
    return [name for name, family in families().items() if family.pack_path.is_file()]


def main_models_are_here() -> bool:
    return all(families()[name].is_here for name in MAIN_MODELS.values())


def tokens_of(runs: Runs, *, special: bool) -> Iterator[AddedToken]:
    for first_id, names in runs.items():
        contents = chain.from_iterable(map(_expanded, names))
        for id, content in enumerate(contents, int(first_id)):
            yield AddedToken(id, content, special)


def _expanded(name: str) -> list[str]:
    """
    >>> _expanded("<{1..3}>")
    ['<1>', '<2>', '<3>']
    """
    span = re.search(r"\{(\d+)\.\.(\d+)\}", name)
    if not span:
        return [name]
    first, last = map(int, span.groups())
    return [name.replace(span.group(), str(number)) for number in range(first, last + 1)]
