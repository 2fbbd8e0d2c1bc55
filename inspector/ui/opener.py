"""Opens a family while the app is running. One that must be downloaded or converted is opened by a job."""

import tempfile
from collections.abc import Callable
from functools import partial

from inspector import jobs
from inspector.catalog.families import Family
from inspector.catalog.loader import load_tokenizer
from inspector.catalog.rules import UserRules
from inspector.catalog.targets import family_or_path
from inspector.engine.tokenizer import Tokenizer
from inspector.ui.background import watched
from inspector.ui.session import Session

_BAR_CELLS = 5
_MEGABYTE = 1_000_000


async def open_family(session: Session, name: str, on_change: Callable[[], None]) -> None:
    def show(headway: jobs.Headway) -> None:
        session.loading[name] = download_note(headway)
        on_change()

    try:
        tokenizer = await loaded(name, session.rules, show)
        if not session.find(name):
            session.add(name, tokenizer)
    finally:
        del session.loading[name]
        on_change()


async def loaded(name: str, rules: UserRules, show: Callable[[jobs.Headway], None]) -> Tokenizer:
    if _has_a_pack(name):
        return load_tokenizer(name, rules)
    # A cancelled job is killed, and cannot remove its own half of a download.
    with tempfile.TemporaryDirectory(prefix="tokview-", ignore_cleanup_errors=True) as scratch:
        job = jobs.start(jobs.with_scratch_folder, scratch, partial(load_tokenizer, name, rules, jobs.report))
        try:
            return await watched(job, show)
        finally:
            job.cancel()


def _has_a_pack(name: str) -> bool:
    """A pack opens sooner than a job could start."""
    resolved = family_or_path(name)
    return resolved is not None and isinstance(resolved.target, Family) and resolved.target.is_here


def download_note(headway: jobs.Headway) -> str:
    if headway.share is None:
        return f"↓ {headway.done / _MEGABYTE:.1f} MB"
    filled = "█" * int(_BAR_CELLS * headway.share)
    return f"↓ {filled.ljust(_BAR_CELLS, '░')} {headway.share:.0%}"
