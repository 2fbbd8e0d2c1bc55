"""Copying and exporting from the Compare screen. The dialogs and reports are imported only when they are used."""

import json
from enum import StrEnum
from functools import partial

from inspector.analysis.compare.comparison import Comparison, compare
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.compare.live_view import LiveView
from inspector.ui.session import Session

_MAX_COPIED_BYTES = 2_000_000
_MAX_EXPORTED_BYTES = 20_000


class Share(StrEnum):
    IDS = "ids"
    TOKENS = "tokens"
    MARKDOWN = "markdown"
    EXPORT = "export"


def _titles(family: str) -> dict[Share, str]:
    return {
        Share.IDS: f"Copy {family}'s ids",
        Share.TOKENS: f"Copy {family}'s tokens",
        Share.MARKDOWN: "Copy the comparison as Markdown",
        Share.EXPORT: "Export the comparison as SVG or HTML",
    }


SHARING_ACTIONS = {title: f"share('{what}')" for what, title in _titles("the active family").items()}


def choose_what_to_share(screen: LiveView) -> None:
    from inspector.ui.dialogs.prompts import choose

    choose(screen.app, "Copy or export", _titles(screen.session.active.name), partial(share, screen))


def share(screen: LiveView, what: Share) -> None:
    from inspector.display.compare.comparison import ComparisonReport, as_markdown
    from inspector.ui.dialogs.prompts import ask_to_export

    session = screen.session
    match what:
        case Share.IDS:
            (tokens,) = _compared(session, [session.active.tokenizer], _MAX_COPIED_BYTES).tokens
            screen.app.copy_to_clipboard(json.dumps(list(tokens.ids)))
        case Share.TOKENS:
            (tokens,) = _compared(session, [session.active.tokenizer], _MAX_COPIED_BYTES).tokens
            texts = [token.bytes.decode(errors="backslashreplace") for token in tokens]
            screen.app.copy_to_clipboard(json.dumps(texts, ensure_ascii=False))
        case Share.MARKDOWN:
            comparison = _compared(session, session.tokenizers, _MAX_COPIED_BYTES)
            screen.app.copy_to_clipboard(as_markdown(comparison))
        case Share.EXPORT:
            comparison = _compared(session, session.tokenizers, _MAX_EXPORTED_BYTES)
            report = ComparisonReport(comparison, screen.scene.look, aligned=screen.is_aligned)
            ask_to_export(screen.app, "comparison.svg", report, session.palette)


def _compared(session: Session, tokenizers: list[Tokenizer], max_bytes: int) -> Comparison:
    if len(session.buffer) > max_bytes:
        raise TokviewError(f"that works on up to {max_bytes:,} bytes; for more, use `tokview encode`")
    return compare(tokenizers, session.buffer.text(), session.specials, session.add_special)
