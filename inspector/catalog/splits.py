"""--split: one tokenizer with the split of another, or with any pattern."""

import re

from msgspec.structs import replace

from inspector.catalog.loader import load_tokenizer
from inspector.catalog.names import existing_path, find_family
from inspector.catalog.rules import split_steps
from inspector.engine.spec import Pattern, Split
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.checks import check_pattern

Chain = tuple[Split, ...]

# Such a word would be a valid pattern too, but is far more likely to be a mistyped name.
_LIKE_A_NAME = re.compile(r"[A-Za-z][\w./-]{2,}", re.ASCII)


def split_called(name: str) -> Chain:
    """The split of a family or of a tokenizer's file, or `none`, or else a pattern whose matches are cut out."""
    if name.lower() in ("", "none"):
        return ()
    family = find_family(name)
    if family and (stated := split_steps(family)):
        return stated
    path = existing_path(name)
    # A pattern such as `.` or `..` names a folder too.
    if family or (path and name.strip("./")):
        return tuple(step for step in load_tokenizer(name).spec.splits if isinstance(step, Split))
    if _LIKE_A_NAME.fullmatch(name):
        raise TokviewError(f"--split: no family or file is called {name!r}. To split at that text, write '(?:{name})'.")
    step = Split(Pattern(name))
    check_pattern(step)
    return (step,)


def with_split(tokenizer: Tokenizer, chain: Chain) -> Tokenizer:
    """The chain takes the place of the first split, and the others go. Steps that rewrite pieces stay."""
    steps = tokenizer.spec.splits
    first = next((at for at, step in enumerate(steps) if isinstance(step, Split)), len(steps))
    later_rewrites = (step for step in steps[first:] if not isinstance(step, Split))
    spec = replace(tokenizer.spec, splits=(*steps[:first], *chain, *later_rewrites), rivals=())
    changed = Tokenizer(spec, tokenizer.name, tokenizer.encoder)
    changed.notes = tokenizer.notes
    return changed
