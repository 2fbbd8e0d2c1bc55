"""The table of what each family has at the cursor."""

from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.analysis.parity.stages import first_stage_between
from inspector.display.cells import priority_text
from inspector.display.escape import code_points, label, one_line
from inspector.display.vocab import status_name
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.text.buffer import Span
from inspector.ui.compare.panes import Scene
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line

_HEADERS = ("family", "token", "id", "bytes", "spelling", "rank", "code points", "slot")
_SHARES = (11, 13, 12, 15, 11, 10, 15, 13)
# The ids matter most.
_BORROWERS = (2, 1, 3, 5, 4, 6, 0)
_SLOT_FROM_WIDTH = 100
_TOKENS_LISTED = 12
_CONTEXT_BEFORE, _CONTEXT_AFTER = 120, 24

_first_stage = lru_cache(maxsize=64)(first_stage_between)


class Detail(Lines):
    def update(self, scene: Scene, active: int) -> None:
        palette, width = scene.look.palette, self.size.width
        base, block = scene.live.block_at(scene.lit[0])
        span = scene.lit[0] - base, min(scene.lit[1] - base, len(block.data))
        table = [_cells(scene, block, family, span) for family in range(len(scene.families))]
        widths = _widths([_HEADERS, *table], width)
        room = max(self.size.height - 2, 1)
        first = max(min(active - room // 2, len(table) - room), 0)
        rows = [self._row(scene, block, n, span, table[n], widths) for n in range(len(table))[first : first + room]]
        title, verdict = _verdict(scene, base, block, span)
        colour, detail = (palette.warning, verdict) if verdict else (palette.muted, f"byte {scene.lit[0]:,}")
        headers = [Segment(" ".join(map(fitted, _HEADERS, widths)), palette.on_base(palette.muted))]
        self.show([title_line(title, detail, width, palette, is_active=False, colour=colour), headers, *rows])

    def _row(
        self, scene: Scene, block: Comparison, family: int, span: Span, cells: Sequence[str], widths: Sequence[int]
    ) -> Line:
        palette, flagger = scene.look.palette, scene.families[family].flagger
        name, *values = (fitted(cell, width) + " " for cell, width in zip(cells, widths))
        note, colour = (
            "" if cells[2] or span[0] >= len(block.data) else "∅ dropped: no token stands for this",
            palette.muted,
        )
        flags = flagger.flags(block.text, block.tokens[family]) if flagger else []
        if flagger and (flag := next((f for f in flags if f.start < span[1] and f.end > span[0]), None)):
            note, colour = f"⚑ {flagger.explanation(flag.slot)}", palette.bad
        while note and values and (not cells[2] or cell_len("".join([name, *values, note])) > self.size.width):
            values.pop()
        styles = palette.on_base(palette.text, True), palette.base, palette.on_base(colour)
        return list(map(Segment, (name, "".join(values), note), styles))


def _cells(scene: Scene, block: Comparison, family: int, span: Span) -> Sequence[str]:
    tokenizer, tokens, flagger = block.tokenizers[family], block.tokens[family], scene.families[family].flagger
    ids = [tokens.ids[at] for at in tokens_within(tokens, *span)[:_TOKENS_LISTED]]
    data = [tokenizer.vocabulary.bytes_of(id)[:64] for id in ids]
    return (
        one_line(tokenizer.name),
        "│".join(label(part, scene.look.escaped) for part in data),
        " ".join(map(str, ids)),
        "│".join(part.hex(" ") for part in data),
        " ".join(label(tokenizer.vocabulary.spelling(id)) for id in ids),
        " ".join(priority_text(tokenizer, id) for id in ids),
        code_points(b"".join(data)[:32]),
        " ".join(dict.fromkeys(status_name(flagger.audit.status(id)) if flagger else "…" for id in ids)),
    )


def _widths(table: Sequence[Sequence[str]], width: int) -> list[int]:
    """Columns keep their places unless one overflows; it then borrows what the others do not need."""
    shares = _SHARES if width >= _SLOT_FROM_WIDTH else _SHARES[:-1]
    widths = [share * (width + 1) // sum(shares) - 1 for share in shares]
    needs = [max(cell_len(row[column]) for row in table) + 1 for column in range(len(widths))]
    for column in _BORROWERS:
        for lender in reversed(range(len(widths))):
            loan = max(min(needs[column] - widths[column], widths[lender] - needs[lender]), 0)
            widths[column], widths[lender] = widths[column] + loan, widths[lender] - loan
    return widths


def _verdict(scene: Scene, base: int, block: Comparison, span: Span) -> tuple[str, str]:
    found = next(((n, d) for n, d in enumerate(block.disagreements) if d[0] < span[1] and d[1] > span[0]), None)
    if not found:
        return "At the cursor", ""
    index, (start, end) = found
    before, total = scene.live.disagreements_before(base), scene.live.disagreement_count
    place = "" if before is None else f" {before + index + 1:,} of {total:,}{'…' * (not scene.live.is_counted)}"
    stage = _stage(tuple(block.tokenizers), block.data, start, end, scene.live.specials)
    return f"Disagreement{place}", f"{block.kind(start, end)} · first differs in the {stage}"


def _stage(tokenizers: tuple[Tokenizer, ...], data: bytes, start: int, end: int, specials: Specials) -> str:
    """A little context decides the stage, and keeps this quick enough for every key."""
    before = data[max(start - _CONTEXT_BEFORE, data.rfind(b"\n", 0, max(start - 8, 0)) + 1) : start].decode(
        errors="ignore"
    )
    end = min(end, start + _CONTEXT_BEFORE)
    offset = len(before.encode())
    return _first_stage(
        tokenizers,
        before + data[start : end + _CONTEXT_AFTER].decode(errors="ignore"),
        offset,
        offset + end - start,
        specials,
    )
