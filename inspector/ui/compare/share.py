"""Copying and exporting from the Compare screen. The dialogs and reports are imported only when they are used."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from inspector import jobs
from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.lineup import Lineup
from inspector.display.depths import at_depth
from inspector.display.palette import Palette
from inspector.display.text import heading
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.clipboard import clipboard_of
from inspector.ui.compare.live_view import LiveView
from inspector.ui.notices import tell

if TYPE_CHECKING:
    from rich.console import RenderableType

    from inspector.analysis.compare.selection import Selected

Made = TypeVar("Made")

_MAX_BYTES = 2_000_000
_MAX_DRAWN_BYTES = 20_000
_BYTES_WITHOUT_A_JOB = 20_000


class Share(StrEnum):
    IDS = "ids"
    TOKENS = "tokens"
    SUMMARY = "summary"
    MARKDOWN = "markdown"
    EXPORT_SUMMARY = "export summary"
    EXPORT = "export"


def _titles(family: str) -> dict[Share, str]:
    return {
        Share.IDS: f"Copy {family}'s ids",
        Share.TOKENS: f"Copy {family}'s tokens",
        Share.SUMMARY: "Copy a short summary as Markdown",
        Share.MARKDOWN: "Copy the comparison as Markdown",
        Share.EXPORT_SUMMARY: "Export a short summary as SVG or HTML",
        Share.EXPORT: "Export the comparison as SVG or HTML",
    }


SHARING_ACTIONS = {title: f"share('{what}')" for what, title in _titles("the active family").items()}


def choose_what_to_share(screen: LiveView, use: Callable[[Share], None]) -> None:
    from inspector.ui.dialogs.prompts import choose

    title = "Copy or export the selection" if screen.editor.has_selection else "Copy or export"
    choose(screen.app, title, _titles(screen.session.active.name), use)


async def share(screen: LiveView, what: Share) -> None:
    from inspector.display.compare import copies

    match what:
        case Share.IDS:
            await _copy_from_one(screen, copies.ids_to_copy)
        case Share.TOKENS:
            await _copy_from_one(screen, copies.tokens_to_copy)
        case Share.SUMMARY:
            await _copy_from_all(screen, copies.summary_to_copy)
        case Share.MARKDOWN:
            await _copy_from_all(screen, copies.markdown_to_copy)
        case Share.EXPORT_SUMMARY:
            await _export_summary(screen)
        case Share.EXPORT:
            await _export_comparison(screen)


async def _copy_from_one(screen: LiveView, make: Callable[[Lineup, Selected], str]) -> None:
    await _copy(
        screen, make, [screen.session.active.tokenizer], "That is only the selection: every token that it touches."
    )


async def _copy_from_all(screen: LiveView, make: Callable[[Lineup, Selected], str]) -> None:
    await _copy(screen, make, screen.session.tokenizers, "That is only the selection, out to where every family cuts.")


async def _copy(
    screen: LiveView, make: Callable[[Lineup, Selected], str], tokenizers: list[Tokenizer], selection_note: str
) -> None:
    tell_of_selection = partial(tell, screen.app, selection_note) if screen.editor.has_selection else None
    text = await _made(screen, make, tokenizers)
    clipboard_of(screen.app).copy(text, then=tell_of_selection)


async def _export_summary(screen: LiveView) -> None:
    from inspector.display.compare.copies import summary_of
    from inspector.display.compare.summary import summary_report

    is_selection = screen.editor.has_selection
    summary = await _made(screen, summary_of, screen.session.tokenizers)
    _export(screen, "summary.svg", summary_report(summary, _palette(screen)), is_selection=is_selection)


async def _export_comparison(screen: LiveView) -> None:
    from inspector.analysis.compare.encoded import EncodedText
    from inspector.analysis.compare.selection import digest_of
    from inspector.display.compare.comparison import ComparisonReport

    is_selection = screen.editor.has_selection
    tokenizers = screen.session.tokenizers
    text, digest = await _made(screen, digest_of, tokenizers, _MAX_DRAWN_BYTES)
    comparison = Comparison.from_digest(text, tokenizers, digest)
    _check_size(len(comparison.data), _MAX_DRAWN_BYTES)
    look = screen.scene.look._replace(palette=_palette(screen))
    report = ComparisonReport(EncodedText.of(comparison), look, aligned=screen.board.arrangement.is_aligned)
    _export(screen, "comparison.svg", report, is_selection=is_selection)


def _palette(screen: LiveView) -> Palette:
    """A file has all the colours, however few the terminal has."""
    return at_depth("truecolor", is_dark=screen.session.is_dark)


def _export(screen: LiveView, name: str, picture: RenderableType, *, is_selection: bool) -> None:
    from rich.console import Group

    from inspector.display.export import exported
    from inspector.ui.dialogs.prompts import ask_to_save

    palette = _palette(screen)
    title = "Export as .svg or .html"
    if is_selection:
        title = "Export the selection as .svg or .html"
        picture = Group(heading("A selection", palette, "cut as it is in the whole text"), picture)
    ask_to_save(screen.app, title, name, partial(exported, picture, palette))


async def _made(
    screen: LiveView,
    make: Callable[[Lineup, Selected], Made],
    tokenizers: list[Tokenizer],
    max_bytes: int = _MAX_BYTES,
) -> Made:
    """From the selection if there is one, or else from the whole text."""
    from inspector.analysis.compare.selection import selected_in

    session = screen.session
    size = len(session.buffer)
    # One past the end takes in tokens without width, such as EOS.
    everything = (0, size + 1)
    start, end = screen.selected_span if screen.editor.has_selection else everything
    _check_size(min(end, size) - start, max_bytes)
    lineup = Lineup(tokenizers, session.specials, session.add_special)
    selected = selected_in(session.buffer, lineup, (start, end))
    if len(selected.passage.data) < _BYTES_WITHOUT_A_JOB:
        return make(lineup, selected)
    return await _waited_for(screen, jobs.start(make, lineup, selected))


async def _waited_for(screen: LiveView, job: jobs.Job[Made]) -> Made:
    from inspector.ui.dialogs.basic import Waiting

    def cancel(_answer: None) -> None:
        job.cancel()

    dialog = Waiting("Copy or export")
    try:
        await screen.app.push_screen(dialog, cancel)
        return await job
    finally:
        job.cancel()
        dialog.action_close()


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TokviewError(f"that works on up to {max_bytes:,} bytes; select less, or use `tokview encode`")
