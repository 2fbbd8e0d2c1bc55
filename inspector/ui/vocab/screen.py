"""Every slot of a vocabulary, with its status and the evidence for it."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.browse import Browser, Order
from inspector.analysis.vocab.scripts import SCRIPTS
from inspector.display.escape import label, one_line
from inspector.display.text import plural
from inspector.display.vocab import evidence, status_colour, status_name
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.ui.background import in_thread
from inspector.ui.dialogs.prompts import choose
from inspector.ui.screen import ToolScreen
from inspector.ui.session import OpenFamily, Session
from inspector.ui.vocab.slots import IdMap, SlotChosen, SlotList
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.lines import Line, Lines, title_line

_ALL = "all"
_FAR = 1 << 30


class VocabularyScreen(ToolScreen):
    NAME = "vocabulary"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "enter", "show_witness", "try", priority=True, tooltip="Send the slot's witness, or its text, to Compare"
        ),
        Binding("ctrl+t", "choose_status", "status", tooltip="Filter by status"),
        Binding("ctrl+l", "choose_script", "script", tooltip="Filter by script"),
        Binding("ctrl+f", "next_family", "family", tooltip="Next family"),
        Binding("ctrl+r", "flip_order", "sort", tooltip="Sort by id or by length"),
        Binding("ctrl+g", "explain", "explain", tooltip="Explain the slot's text"),
        Binding("up", "move(-1)", show=False, priority=True),
        Binding("down", "move(1)", show=False, priority=True),
        Binding("pageup", "move(-1, True)", show=False, priority=True),
        Binding("pagedown", "move(1, True)", show=False, priority=True),
        Binding("ctrl+home", f"move({-_FAR})", show=False, priority=True, tooltip="First slot"),
        Binding("ctrl+end", f"move({_FAR})", show=False, priority=True, tooltip="Last slot"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.search = Editor(session, Buffer(), "Search")
        self._map, self._list, self._detail = IdMap(), SlotList(), Lines(id="slot")
        self.found: Sequence[int] = ()
        self.index = 0
        self._filters = {"status": _ALL, "script": _ALL}
        self._order: Order = "id"
        self._browsers: dict[Tokenizer, Browser] = {}
        self._prepared: set[Browser] = set()
        self._searched: tuple[object, ...] = ()
        self._problem = ""
        self._regions = lru_cache(maxsize=8)(Browser.regions)

    def body(self) -> ComposeResult:
        yield from (self._map, self.search, self._list, self._detail)

    def _browser(self, family: OpenFamily) -> Browser:
        if family.tokenizer not in self._browsers:
            self._browsers = {t: browser for t, browser in self._browsers.items() if t in self.session.tokenizers}
            self._browsers[family.tokenizer] = Browser(family.tokenizer)
        return self._browsers[family.tokenizer]

    @property
    def _audit(self) -> Audit | None:
        return flagger.audit if (flagger := self.session.active.flagger) else None

    def _prepare(self, browser: Browser) -> None:
        async def prepare() -> None:
            browser.use(await in_thread(browser.search_tables))
            self._prepared = {ready for ready in (*self._prepared, browser) if ready in self._browsers.values()}
            self.update()

        if not any(worker.group == f"prepare {id(browser)}" for worker in self.workers):
            self.in_background(prepare, f"prepare {id(browser)}")

    def _search(self, browser: Browser) -> None:
        query, audit, (status, script) = self.search.buffer.text(), self._audit, self._filters.values()
        wanted = browser, query, status, script, self._order, status != _ALL and audit
        if wanted == self._searched:
            return
        statuses = [each for each in Status if status == each or (status == "dead" and each.is_dead)]
        self._searched, self._problem, self.index = wanted, "", 0
        try:
            found = browser.search(query)
            self.found = browser.narrowed(found, audit, statuses, None if script == _ALL else script, self._order)
        except TokviewError as error:
            self.found, self._problem = (), str(error)

    def redraw(self) -> None:
        family, audit, palette = self.session.active, self._audit, self.palette
        browser = self._browser(family)
        if browser not in self._prepared:
            self._prepare(browser)
        self._search(browser)
        self.index = max(min(self.index, len(self.found) - 1), 0)
        current = self.found[self.index] if self.found else None
        regions = self._regions(browser, max(self._map.size.width, 1), audit) if browser in self._prepared else []
        state = f"{audit.dead_count:,} dead" if audit else "auditing…"
        self._map.update(
            family.name,
            f"{plural(browser.size, 'slot')} · {state}" + " · mapping…" * (not regions),
            regions,
            current,
            palette,
        )
        filters = [value for value in self._filters.values() if value != _ALL] + ["longest first"] * (
            self._order == "length"
        )
        is_narrowed = filters or len(self.search.buffer)
        self.search.note = self._problem or (
            " · ".join([f"{len(self.found):,} found", *filters])
            if is_narrowed
            else "text, id, hex, stored spelling or /regex/"
        )
        self.search.redraw()
        self._list.update(browser, audit, self.found, self.index, palette)
        self._detail.show([] if current is None else self._describe(family, current))

    def _describe(self, family: OpenFamily, id: int) -> list[Line]:
        palette, audit, vocabulary = self.palette, self._audit, family.tokenizer.vocabulary
        title = title_line(
            f"Slot {id}",
            f"stored as {label(vocabulary.spelling(id))}",
            self._detail.size.width,
            palette,
            is_active=False,
        )
        if not audit:
            return [title, [Segment("The audit is still running.", palette.on_base(palette.muted))]]
        status = audit.status(id)
        meaning = "" if status.is_dead or status is Status.UNKNOWN else f"{status.meaning}; "
        verdict = Segment(f"{status_name(status)}  ", palette.on_base(status_colour(status, palette), True))
        others = " · ".join(
            f"{other.name} {_same_bytes(other.tokenizer, vocabulary.bytes_of(id))}"
            for other in self.session.families
            if other is not family
        )
        elsewhere = [
            Segment("elsewhere  " * bool(others), palette.on_base(palette.muted)),
            Segment(one_line(others), palette.base),
        ]
        return [
            title,
            [verdict, Segment(one_line(meaning + evidence(family.tokenizer, audit, id)), palette.base)],
            elsewhere,
        ]

    def on_slot_chosen(self, event: SlotChosen) -> None:
        if event.id is not None and self.found:
            self.index = min(range(len(self.found)), key=lambda at: abs(self.found[at] - (event.id or 0)))
        self.action_move(0 if event.index is None else event.index - self.index)

    def action_move(self, count: int, by_page: bool = False) -> None:
        self.index += count * (self._list.row_count if by_page else 1)
        self.redraw_safely()

    def action_flip_order(self) -> None:
        self._order = "length" if self._order == "id" else "id"
        self.update()

    def _filter(self, kind: str, value: str) -> None:
        self._filters[kind] = value
        self.update()

    def action_choose_status(self) -> None:
        audit = self._audit
        choices = {_ALL: "all", "dead": "every dead slot"}
        choices |= {s: f"{s:<16}{f'{audit.count(s):,}' if audit else '':>8}  {s.meaning}" for s in Status}
        choose(self.tokview, "Status", choices, partial(self._filter, "status"), self._filters["status"])

    def action_choose_script(self) -> None:
        choices = {name: name for name in (_ALL, *SCRIPTS)}
        choose(self.tokview, "Script", choices, partial(self._filter, "script"), self._filters["script"])

    def _text_of_slot(self) -> str:
        if not self.found:
            raise TokviewError("no slot is chosen")
        id, vocabulary = self.found[self.index], self.session.active.tokenizer.vocabulary
        witness = self._audit.finding(id, vocabulary).witness if self._audit else None
        if not (text := witness or vocabulary.bytes_of(id).decode(errors="ignore")):
            raise TokviewError("no text spells this slot")
        return text

    async def action_show_witness(self) -> None:
        await self.tokview.compare(self._text_of_slot())

    def action_explain(self) -> None:
        self.tokview.explain(self._text_of_slot(), 0)


def _same_bytes(tokenizer: Tokenizer, data: bytes) -> str:
    """The slot that has these bytes, or else the tokens that they become."""
    text = data.decode(errors="surrogateescape")
    if (id := tokenizer.vocabulary.slot_of(data)) is not None:
        return f"has {id}"
    if data.decode(errors="ignore") != text:
        return "has none"
    ids = tokenizer.encode(text)
    return f"gives {'+'.join(map(str, ids[:4]))}{'…' * (len(ids) > 4)}"
