"""See how tokenizers cut text.

>>> import inspector
>>> inspector.load("gpt2").encode("Hello world")
[15496, 995]
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.errors import TokviewError

if TYPE_CHECKING:
    from os import PathLike

    from inspector.engine.tokenizer import Tokenizer

__version__ = "0.2.0"
__all__ = ["TokviewError", "__version__", "load"]


def load(
    name: str | PathLike[str], *, like: str | None = None, pattern: str | None = None, split: str | None = None
) -> Tokenizer:
    """Open a family, a model name, a Hugging Face repo id, or a path to a file or model folder.

    `like` (a family) or `pattern` (a split regex) gives the rules for a file that does not state its own.
    `split` (a family or a regex) takes the place of any tokenizer's own split.
    What the user should know is in the tokenizer's `notes`, and is logged as a warning.
    """
    import logging

    from inspector.catalog.loader import load_tokenizer
    from inspector.catalog.rules import UserRules
    from inspector.catalog.splits import split_called, with_split

    rules = UserRules(like, pattern)
    tokenizer = load_tokenizer(str(name), rules)
    rules.check_taken([tokenizer.spec])
    for note in tokenizer.notes:
        logging.getLogger("tokview").warning("%s: %s", tokenizer.name, note)
    return tokenizer if split is None else with_split(tokenizer, split_called(split))
