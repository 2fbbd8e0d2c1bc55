"""From the name of a model to its family. A name that is not known is never taken for a similar one."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from inspector.catalog.families import Family, families

_FILE_SUFFIXES = (".json", ".gguf", ".model", ".tiktoken", ".txt", ".zst", ".pack", ".bin", ".gz", ".bpe")
_SUFFIX_PATTERNS = {
    # -8b, -1.7b, -270m, -30b-a3b
    "{size}": r"(?:-\d+(?:\.\d+)?[mbt](?:-a\d+b)?)",
    # -0528, -05-20, -09-2025, -20250929, -2024-05-13
    "{date}": r"(?:-(?:\d{4}|\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{4}-\d\d-\d\d))",
}


def existing_path(name: str) -> Path | None:
    try:
        path = Path(name).expanduser()
        return path if name and path.exists() else None
    except (OSError, RuntimeError, ValueError):
        return None


def has_file_suffix(name: str) -> bool:
    return name.lower().endswith(_FILE_SUFFIXES)


def looks_like_path(name: str) -> bool:
    return "/" in name or "\\" in name or has_file_suffix(name)


def split_lists(names: Iterable[str]) -> list[str]:
    """
    >>> split_lists(["gpt2, qwen3,", "t5"])
    ['gpt2', 'qwen3', 't5']
    """
    single: list[str] = []
    for name in names:
        parts = [part.strip() for part in name.split(",") if part.strip()]
        if "," in name and parts and not existing_path(name):
            single += parts
        else:
            single.append(name)
    return single


def _key(name: str) -> str:
    """Letter case and separators make no difference, save between digits: `qwen3-5` is not `qwen35`."""
    dashed = re.sub(r"[_ ]", "-", name.lower())
    return re.sub(r"(?<!\d)-|-(?!\d)", "", dashed)


def listed_names() -> dict[str, Family]:
    listed = {}
    for family in families().values():
        for name in (family.name, *family.aliases):
            listed[name] = family
    return listed


@cache
def _by_key() -> dict[str, Family]:
    return {_key(name): family for name, family in listed_names().items()}


def family_called(name: str) -> Family | None:
    """The family with this very name, alias or hub repo."""
    return _by_key().get(_key(name)) or _family_of_repo(name)


def _family_of_repo(repo: str) -> Family | None:
    for family in families().values():
        is_its_repo = family.repo and family.repo.lower() == repo.lower()
        if is_its_repo and not family.differs_from_repo:
            return family
    return None


def find_family(name: str) -> Family | None:
    """The same, or the family of a model's full name, with its size or date."""
    if family := family_called(name):
        return family
    if looks_like_path(name):
        return None
    dashed = re.sub(r"[_ :]", "-", name.lower())
    for family in families().values():
        if _fits(family, dashed):
            return family
    return None


def _fits(family: Family, name: str) -> bool:
    return any(re.fullmatch(_with_suffixes(pattern), name) for pattern in family.patterns)


def _with_suffixes(pattern: str) -> str:
    for placeholder, suffix in _SUFFIX_PATTERNS.items():
        pattern = pattern.replace(placeholder, suffix)
    return pattern


def _without_slips(name: str) -> tuple[list[str], list[str]]:
    """What is left of a name when letters that are swapped or doubled do not matter, and its numbers.

    No other slip is forgiven, since real models differ by one letter or digit: Mistral, Mixtral and Pixtral do.
    """
    letters = re.sub("[^a-z]", "", name.lower())
    undoubled = [letter for letter, _ in groupby(letters)]
    return sorted(undoubled), re.findall(r"\d+", name)


def _name_meant_by(name: str) -> str | None:
    for known in listed_names():
        if _without_slips(known) == _without_slips(name):
            return known
    return None


def unknown_name_message(name: str) -> str:
    meant = _name_meant_by(name)
    hint = f" Did you mean {meant}?" if meant else ""
    return (
        f"no family or file is called {name!r}.{hint} "
        "Any Hugging Face repo id works, as in -m ORG/NAME; `tokview families` lists the names."
    )
