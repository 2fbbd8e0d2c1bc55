"""How many tokens the text has gained or lost since it was opened."""

from collections.abc import Callable
from functools import partial

from inspector import jobs
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison, total_costs
from inspector.ui.background import Background

_COUNTED_WITHOUT_A_JOB_BYTES = 4000


class Changes:
    """The opened text is counted a second time only if the first count missed it: by an early edit, or a new family."""

    def __init__(self, background: Background, on_counted: Callable[[], None]) -> None:
        self._background = background
        self._on_counted = on_counted
        # The opened text, and the families and modes that `_costs` are for.
        self._subject: tuple[object, ...] = ()
        self._costs: list[Cost] | None = None
        self._is_job_started = False

    def since(self, opened: bytes, live: LiveComparison) -> list[int]:
        """For each family, or empty while that is not known."""
        lineup = live.lineup
        subject = (opened, list(lineup.tokenizers), lineup.specials, lineup.add_special)
        if subject != self._subject:
            self._background.cancel()
            self._subject = subject
            self._costs = None
            self._is_job_started = False
        if not live.is_counted:
            return []
        if self._costs is None:
            self._count(opened, live)
        if self._costs is None:
            return []
        return [now.tokens - then.tokens for now, then in zip(live.totals.costs, self._costs)]

    def _count(self, opened: bytes, live: LiveComparison) -> None:
        lineup = Lineup(live.lineup.tokenizers, live.lineup.specials, live.lineup.add_special)
        if live.buffer.holds(opened):
            self._costs = live.totals.costs
        elif len(opened) < _COUNTED_WITHOUT_A_JOB_BYTES:
            self._costs = total_costs(lineup, opened)
        elif not self._is_job_started:
            self._is_job_started = True
            self._background.start(partial(self._count_in_a_job, opened, lineup))

    async def _count_in_a_job(self, opened: bytes, lineup: Lineup) -> None:
        self._costs = await jobs.start(total_costs, lineup, opened)
        self._on_counted()
