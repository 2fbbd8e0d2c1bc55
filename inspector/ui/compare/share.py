"""Copying and exporting from the Compare screen."""

from __future__ import annotations

import json
from functools import partial
from typing import TYPE_CHECKING

from inspector.analysis.compare.comparison import compare
from inspector.display.compare.comparison import ComparisonReport, as_markdown
from inspector.errors import TokviewError
from inspector.ui.dialogs.prompts import ask_to_export, choose

if TYPE_CHECKING:
    from inspector.ui.compare.screen import CompareScreen

CHOICES = {
    "ids": "Copy the active family's ids",
    "tokens": "Copy the active family's tokens",
    "markdown": "Copy the comparison as Markdown",
    "export": "Export the comparison as SVG or HTML",
}
_MAX_COPIED, _MAX_EXPORTED = 2_000_000, 20_000


def share(screen: CompareScreen, choice: str) -> None:
    session = screen.session
    if not choice:
        labels = {key: text.replace("the active family", session.active.name) for key, text in CHOICES.items()}
        choose(screen.tokview, "Copy or export", labels, partial(share, screen))
        return
    limit = _MAX_EXPORTED if choice == "export" else _MAX_COPIED
    if len(session.buffer) > limit:
        raise TokviewError(f"that works on up to {limit:,} bytes; for more, use `tokview encode`")
    tokenizers = [session.active.tokenizer] if choice in ("ids", "tokens") else session.tokenizers
    comparison = compare(tokenizers, session.buffer.text(), session.specials, session.add_special)
    if choice == "export":
        look, aligned = screen.scene.look, screen.is_aligned
        ask_to_export(screen.tokview, "comparison.svg", ComparisonReport(comparison, look, aligned=aligned))
    elif choice == "markdown":
        screen.app.copy_to_clipboard(as_markdown(comparison))
    else:
        tokens = comparison.tokens[0]
        values = (
            list(tokens.ids) if choice == "ids" else [token.bytes.decode(errors="backslashreplace") for token in tokens]
        )
        screen.app.copy_to_clipboard(json.dumps(values, ensure_ascii=False))
