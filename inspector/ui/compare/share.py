"""Copying and exporting from the Compare screen. The dialogs and reports are imported only when they are used."""

from collections.abc import Callable
from enum import StrEnum

from inspector import jobs
from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.lineup import Lineup
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.compare.live_view import LiveView
from inspector.ui.session import Session

_MAX_COPIED_BYTES = 2_000_000
_MAX_EXPORTED_BYTES = 20_000
_COPIED_WITHOUT_A_JOB_BYTES = 20_000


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


def choose_what_to_share(screen: LiveView, use: Callable[[Share], None]) -> None:
    from inspector.ui.dialogs.prompts import choose

    choose(screen.app, "Copy or export", _titles(screen.session.active.name), use)


async def share(screen: LiveView, what: Share) -> None:
    from inspector.display.compare.copies import ids_to_copy, markdown_to_copy, tokens_to_copy

    session = screen.session
    match what:
        case Share.IDS:
            await _copy(screen, ids_to_copy, [session.active.tokenizer])
        case Share.TOKENS:
            await _copy(screen, tokens_to_copy, [session.active.tokenizer])
        case Share.MARKDOWN:
            await _copy(screen, markdown_to_copy, session.tokenizers)
        case Share.EXPORT:
            _export(screen)


async def _copy(screen: LiveView, make: Callable[[Lineup, str], str], tokenizers: list[Tokenizer]) -> None:
    session = screen.session
    text = _text(session, _MAX_COPIED_BYTES)
    lineup = Lineup(tokenizers, session.specials, session.add_special)
    if len(session.buffer) < _COPIED_WITHOUT_A_JOB_BYTES:
        screen.app.copy_to_clipboard(make(lineup, text))
        return
    screen.show_busy("copying…")
    try:
        screen.app.copy_to_clipboard(await jobs.start(make, lineup, text))
    finally:
        screen.show_busy("")


def _export(screen: LiveView) -> None:
    from inspector.display.compare.comparison import ComparisonReport
    from inspector.ui.dialogs.prompts import ask_to_export

    session = screen.session
    text = _text(session, _MAX_EXPORTED_BYTES)
    comparison = compare(session.tokenizers, text, session.specials, session.add_special)
    report = ComparisonReport(comparison, screen.scene.look, aligned=screen.board.arrangement.is_aligned)
    ask_to_export(screen.app, "comparison.svg", report, session.palette)


def _text(session: Session, max_bytes: int) -> str:
    if len(session.buffer) > max_bytes:
        raise TokviewError(f"that works on up to {max_bytes:,} bytes; for more, use `tokview encode`")
    return session.buffer.text()
