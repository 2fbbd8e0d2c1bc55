"""Every slot of a vocabulary, with its status and the evidence for it."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.audit.statuses import ANY_DEAD, statuses_named
from inspector.analysis.vocab.browse import Browser, Order
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.analysis.vocab.search import Spelling, spelling_in
from inspector.analysis.vocab.training import THRESHOLD, TrainingScores
from inspector.display.text import plural
from inspector.display.vocab import spelling_note
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.jobs import Worker
from inspector.ui.choices import next_of
from inspector.ui.dialogs.prompts import choose
from inspector.ui.families import AuditState, OpenFamily
from inspector.ui.messages import TextSent
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import complain
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import MAX_FAMILIES, Session
from inspector.ui.vocab.description import slot_description
from inspector.ui.vocab.early_statuses import EarlyStatuses
from inspector.ui.vocab.slots import IdMap, SlotChosen, SlotList
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.lines import Lines

if TYPE_CHECKING:
    from inspector.ui.vocab.weights import WeightsLoader


class _StatusFilter(NamedTuple):
    name: str
    # With none, every slot passes.
    statuses: tuple[Status, ...]


_LONGEST_SPELLING = 1000
_ANY_STATUS = _StatusFilter("", ())
_DEAD = _StatusFilter(ANY_DEAD, tuple(statuses_named([ANY_DEAD])))
# It is no status, but is looked for in the same menu.
_CANDIDATES = _StatusFilter("under-trained candidates", ())
_ORDER_NOTES: dict[Order, str] = {"length": "longest first", "training": "least trained first"}


class _Search(NamedTuple):
    """All that the list of found slots depends on."""

    browser: Browser
    query: str
    audit: Audit | None
    scores: TrainingScores | None
    status_filter: _StatusFilter
    script: str | None
    order: Order


def _found_by(search: _Search) -> Sequence[int]:
    browser = search.browser
    scores = search.scores
    ids = browser.search(search.query)
    ids = browser.narrowed(ids, search.audit, search.status_filter.statuses, search.script, search.order)
    if not scores:
        return ids
    if search.status_filter == _CANDIDATES:
        ids = list(filter(set(scores.candidates).__contains__, ids))
    elif search.status_filter == _ANY_STATUS and not search.script and search.order != "length":
        ids = browser.with_padding(ids, search.query, scores)
    return scores.lowest_first(ids) if search.order == "training" else ids


def _score_notes(scores: TrainingScores) -> list[str]:
    notes = [f"{plural(len(scores.candidates), 'candidate')} in {scores.model}"]
    if scores.padding:
        notes.append(f"{plural(len(scores.padding), 'row')} of padding")
    return notes


class VocabularyScreen(ToolScreen):
    NAME = ScreenName.VOCABULARY
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,alt+c", "compare", "try", priority=True, tooltip="Send the slot's witness or text to Compare"),
        Binding("alt+u", "choose_status", "status", tooltip="Filter by status"),
        Binding("alt+r", "choose_script", "script", tooltip="Filter by script"),
        Binding("alt+o", "flip_order", "order", tooltip="Sort by id, by training or by length"),
        Binding("ctrl+l", "open_file", "weights", priority=True, tooltip="Open a model's weights, to score the slots"),
        Binding("shift+tab", "next_family", "family", tooltip="Next family"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the slot's text"),
        Binding("ctrl+f", "find", show=False, tooltip="Start a new search"),
        Binding("up,ctrl+r", "move(-1)", show=False, priority=True, tooltip="Previous slot"),
        Binding("down,ctrl+n", "move(1)", show=False, priority=True, tooltip="Next slot"),
        Binding("pageup", "turn_page(-1)", show=False, priority=True),
        Binding("pagedown", "turn_page(1)", show=False, priority=True),
        Binding("ctrl+home", f"move({-FAR})", show=False, priority=True, tooltip="First slot"),
        Binding("ctrl+end", f"move({FAR})", show=False, priority=True, tooltip="Last slot"),
    ]
    PALETTE_ACTIONS: ClassVar[dict[str, str]] = {"Forget the scores from a model's weights": "forget_weights"}

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.search = Editor(session, self.own_buffer(""), "Search")
        self._map = IdMap()
        self._list = SlotList()
        self._detail = Lines(id="slot")
        self.found: Sequence[int] = ()
        self.index = 0
        self._status_filter = _ANY_STATUS
        self._script: str | None = None
        self._order: Order = "id"
        self._last_search: _Search | None = None
        self._search_problem = ""
        self._spelling: Spelling | None = None
        self._browsers: dict[Tokenizer, Browser] = {}
        # The browsers that have their search tables, and the one whose tables are being made.
        self._prepared: set[Browser] = set()
        self._being_prepared: Browser | None = None
        self._preparing = self.new_background()
        self._early = EarlyStatuses(self.new_background(), self.update)
        self._weights_note = ""
        self._regions = lru_cache(maxsize=MAX_FAMILIES)(Browser.regions)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The search is no text to keep in a file."""
        return action not in ("save", "save_as")

    @cached_property
    def _weights(self) -> "WeightsLoader":
        from inspector.ui.vocab.weights import WeightsLoader

        return WeightsLoader(self, self._show_weights_note)

    def action_open_file(self) -> None:
        self._weights.ask(self.session.active)

    def action_forget_weights(self) -> None:
        try:
            self._weights.forget(self.session.active)
        except TokviewError as error:
            complain(self.app, error)

    def _show_weights_note(self, note: str) -> None:
        self._weights_note = note
        self.update_soon()

    async def action_find(self) -> None:
        self.search.action_select_all()

    def body(self) -> ComposeResult:
        yield from (self._map, self.search, self._list, self._detail)

    @property
    def _audit(self) -> Audit | None:
        flagger = self.session.active.flagger
        return flagger.audit if flagger else None

    @property
    def _current_id(self) -> int | None:
        return self.found[self.index] if self.found else None

    def _browser(self, tokenizer: Tokenizer) -> Browser:
        for closed in self._browsers.keys() - self.session.tokenizers:
            self._prepared.discard(self._browsers.pop(closed))
        if tokenizer not in self._browsers:
            self._browsers[tokenizer] = Browser(tokenizer)
        browser = self._browsers[tokenizer]
        if browser not in self._prepared and browser is not self._being_prepared:
            self._being_prepared = browser
            self._preparing.start(partial(self._prepare, browser))
        return browser

    async def _prepare(self, browser: Browser) -> None:
        worker = Worker(partial(Browser, browser.tokenizer))
        try:
            browser.use(await worker.start(Browser.search_tables))
        finally:
            worker.stop()
        self._prepared.add(browser)
        self.update()

    def redraw(self) -> None:
        family = self.session.active
        browser = self._browser(family.tokenizer)
        if not family.scores:
            self._stop_using_scores()
        self._search_again(browser)
        self.index = max(min(self.index, len(self.found) - 1), 0)
        self._draw_map(family, browser)
        self.search.note = self._search_note()
        self.search.redraw()
        self._draw_list(family, browser)
        description = []
        if self._current_id is not None:
            description = slot_description(self.session, self._current_id, self._detail.size.width)
        self._detail.show(description)

    def _stop_using_scores(self) -> None:
        if self._order == "training":
            self._order = "id"
        if self._status_filter == _CANDIDATES:
            self._status_filter = _ANY_STATUS

    def _draw_list(self, family: OpenFamily, browser: Browser) -> None:
        self._list.scores = family.scores
        if self._audit:
            self._early.stop()
            self._list.update(browser, self._audit.status, self.found, self.index, self.palette)
            return
        self._early.follow(family.tokenizer)
        self._list.update(browser, self._early.statuses.get, self.found, self.index, self.palette)
        # A stored audit has no progress, and arrives sooner than a job could.
        if family.audit_state is AuditState.PENDING and family.audit_progress is not None:
            self._early.ask_for([id for id in self._list.in_sight if id < browser.size])

    def on_unmount(self) -> None:
        self._early.stop()

    def _search_again(self, browser: Browser) -> None:
        statuses = self._status_filter.statuses
        # The audit's arrival must not send the list back to its top, unless it changes the list.
        audit = self._audit if statuses else None
        scores = self.session.active.scores
        query = self.search.buffer.text()
        search = _Search(browser, query, audit, scores, self._status_filter, self._script, self._order)
        if search == self._last_search:
            return
        # Nor must the arrival of the first scores.
        if search._replace(scores=None) != self._last_search:
            self.index = 0
        self._last_search = search
        self._search_problem = ""
        try:
            self.found = _found_by(search)
            self._spelling = spelling_in(browser.tokenizer, search.query[:_LONGEST_SPELLING])
        except TokviewError as error:
            self.found = ()
            self._search_problem = str(error)

    def _draw_map(self, family: OpenFamily, browser: Browser) -> None:
        notes = [plural(browser.size, "slot")]
        if self._audit:
            notes.append(f"{self._audit.dead_count:,} dead")
        else:
            notes.append(family.audit_note or "auditing…")
        if self._weights_note:
            notes.append(self._weights_note)
        elif family.scores:
            notes += _score_notes(family.scores)
        regions = []
        if browser in self._prepared:
            regions = self._regions(browser, max(self._map.size.width, 1), self._audit, family.scores)
        else:
            notes.append("mapping…")
        self._map.update(family.name, " · ".join(notes), regions, self._current_id, self.palette)

    def _search_note(self) -> str:
        if self._search_problem:
            return self._search_problem
        filters = []
        if self._status_filter == _CANDIDATES or (self._status_filter.statuses and self._audit):
            filters.append(self._status_filter.name)
        elif self._status_filter.statuses:
            filters.append(f"not only {self._status_filter.name}, for want of the audit")
        if self._script:
            filters.append(self._script)
        if self._order in _ORDER_NOTES:
            filters.append(_ORDER_NOTES[self._order])
        if self._spelling:
            filters.append(spelling_note(self._spelling))
        if filters or len(self.search.buffer):
            return " · ".join([f"{len(self.found):,} found", *filters])
        return "text, id, hex, stored spelling or /regex/"

    def on_slot_chosen(self, event: SlotChosen) -> None:
        if event.index is not None:
            self.index = event.index
        elif event.id is not None and self.found:
            distances = [abs(id - event.id) for id in self.found]
            self.index = distances.index(min(distances))
        self.redraw_safely()

    def action_move(self, rows: int) -> None:
        self.index += rows
        self.redraw_safely()

    def action_turn_page(self, direction: int) -> None:
        self.action_move(direction * self._list.row_count)

    def action_flip_order(self) -> None:
        orders: list[Order] = ["id", "length"]
        if self.session.active.scores:
            orders = ["id", "training", "length"]
        self._order = next_of(orders, self._order)
        self.update()

    def action_choose_status(self) -> None:
        labels = {_ANY_STATUS: "all", _DEAD: "every dead slot"}
        # Before the statuses, which fill a small screen.
        if scores := self.session.active.scores:
            meaning = f"it scores under {THRESHOLD} in {scores.model}"
            labels[_CANDIDATES] = f"{'under-trained':<16}{len(scores.candidates):>8,}  {meaning}"
        for status in Status:
            count = ""
            if self._audit:
                count = f"{self._audit.count(status):,}"
            only_this = _StatusFilter(status, statuses=(status,))
            labels[only_this] = f"{status:<16}{count:>8}  {status.meaning}"
        choose(self.app, "Status", labels, self._filter_by_status, self._status_filter)

    def _filter_by_status(self, status_filter: _StatusFilter) -> None:
        self._status_filter = status_filter
        self.update()

    def action_choose_script(self) -> None:
        labels: dict[str | None, str] = {None: "all"}
        labels.update({script: script for script in SCRIPTS})
        choose(self.app, "Script", labels, self._filter_by_script, self._script)

    def _filter_by_script(self, script: str | None) -> None:
        self._script = script
        self.update()

    def _text_of_slot(self) -> str:
        """A text that emits it, or else its own."""
        id = self._current_id
        if id is None:
            raise TokviewError("no slot is chosen")
        vocabulary = self.session.active.tokenizer.vocabulary
        if id >= vocabulary.size:
            raise TokviewError("this row is padding, which no token has")
        if self._audit and (witness := self._audit.finding(id, vocabulary).witness):
            return witness
        if text := vocabulary.bytes_of(id).decode(errors="ignore"):
            return text
        raise TokviewError("no text spells this slot")

    def action_compare(self) -> None:
        self.post_message(TextSent(ScreenName.COMPARE, self._text_of_slot()))

    def action_explain(self) -> None:
        self.post_message(TextSent(ScreenName.EXPLAIN, self._text_of_slot()))
