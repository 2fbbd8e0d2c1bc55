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

__version__ = "0.1.0"
__all__ = ["TokviewError", "__version__", "load"]


def load(name: str | PathLike[str], *, like: str | None = None, pattern: str | None = None) -> Tokenizer:
    """Open a family, a model name, a Hugging Face repo id, or a path to a file or model folder.

    `like` (a family) or `pattern` (a split regex) gives the rules for a file that does not state its own.
    """
    from inspector.catalog.loader import load_tokenizer

    return load_tokenizer(str(name), like=like, pattern=pattern)
