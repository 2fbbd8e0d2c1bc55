"""Opens a family as a job, since it may have to be downloaded or converted."""

from collections.abc import Callable

from inspector import jobs
from inspector.catalog.loader import load_tokenizer
from inspector.ui.background import watched
from inspector.ui.session import Session

_BAR_CELLS = 5
_MEGABYTE = 1_000_000


async def open_family(session: Session, name: str, on_change: Callable[[], None]) -> None:
    def show(headway: jobs.Headway) -> None:
        session.loading[name] = _download_note(headway)
        on_change()

    try:
        job = jobs.start(load_tokenizer, name, session.rules, jobs.report)
        tokenizer = await watched(job, show)
        if not session.find(name):
            session.add(name, tokenizer)
    finally:
        del session.loading[name]
        on_change()


def _download_note(headway: jobs.Headway) -> str:
    if headway.share is None:
        return f"↓ {headway.done / _MEGABYTE:.1f} MB"
    filled = "█" * int(_BAR_CELLS * headway.share)
    return f"↓ {filled.ljust(_BAR_CELLS, '░')} {headway.share:.0%}"
