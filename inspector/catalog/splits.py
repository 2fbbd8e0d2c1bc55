"""--split: one tokenizer with the split of another, or with any pattern."""

import re

from inspector.catalog.loader import load_tokenizer
from inspector.catalog.names import existing_path, find_family
from inspector.catalog.rules import split_steps
from inspector.catalog.targets import resolve
from inspector.engine.spec import Pattern, Split, Step
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.checks import check_pattern

Chain = tuple[Split, ...]

# Such a word or path would be a valid pattern too, but is far more likely to be a name.
_LIKE_A_NAME = re.compile(r"(?=.*[A-Za-z])[\w./~:@,-]{3,}", re.ASCII)


def split_called(name: str) -> Chain:
    """The split of anything that -m takes, or `none`, or else a pattern whose matches are cut out."""
    if name.lower() in ("", "none"):
        return ()
    family = find_family(name)
    if family and (stated := split_steps(family)):
        return stated
    # A pattern such as `.` or `~` names a folder too.
    is_path = name.strip("./~") and existing_path(name)
    if family or is_path or _LIKE_A_NAME.fullmatch(name):
        return _split_of_tokenizer(name)
    step = Split(Pattern(name))
    check_pattern(step)
    return (step,)


def _split_of_tokenizer(name: str) -> Chain:
    try:
        resolve(name)
    except TokviewError:
        raise TokviewError(
            f"--split: no family, model or file is called {name!r}. If it is a pattern, write '(?:{name})'."
        ) from None
    return tuple(step for step in load_tokenizer(name).spec.splits if isinstance(step, Split))


def with_split(tokenizer: Tokenizer, chain: Chain) -> Tokenizer:
    """The chain takes the place of the first split, and the others go. Steps that rewrite pieces stay."""
    steps: list[Step] = []
    unplaced = chain
    for step in tokenizer.spec.splits:
        if isinstance(step, Split):
            steps += unplaced
            unplaced = ()
        else:
            steps.append(step)
    steps += unplaced
    return tokenizer.variant(splits=tuple(steps), rivals=())
