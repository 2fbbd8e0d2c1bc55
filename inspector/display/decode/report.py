"""Pasted ids as text."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.decode.decoding import DecodedRow
from inspector.analysis.decode.ids import Decoded, DecodedId, IdKind
from inspector.analysis.decode.plausibility import Guess
from inspector.display.escape import label, one_line, safe
from inspector.display.palette import TOKEN_COLOURS, Ink, Palette
from inspector.display.text import bar, chip, heading, plural, say, table
from inspector.text.pasted_ids.found import UNNAMED

_CONTEXT_IDS = 8
_BAR_WIDTH = 10
_CHARACTERS_OF_A_GUESS = 40


def row_heading(row: DecodedRow, palette: Palette) -> Text:
    details = [plural(len(row.given.ids), "id")]
    if row.given.name != UNNAMED:
        details.insert(0, row.given.name)
    return heading(f"row {row.number:,}", palette, " · ".join(details))


def findings(row: DecodedRow, palette: Palette) -> list[Text]:
    """How much of a row is trained on, and what is wrong with it."""
    lines = []
    if row.trained is not None:
        lines.append(say(f"{row.trained:,} of {len(row.given.ids):,} trained", palette.muted))
    for problem in row.problems:
        line = Text()
        line.append(f"▲ {problem.kind}", f"bold {palette.bad}")
        line.append(f": {one_line(problem.detail)}.")
        lines.append(line)
    return lines


def labelled_text(decoded: Decoded, palette: Palette) -> Text:
    """The text, with each run of ids that are not text labelled in its place."""
    text = Text()
    for _, grouped in groupby(decoded.by_id, _run_key):
        run = list(grouped)
        emitted = safe("".join(entry.emitted for entry in run))
        match run[0].kind:
            case IdKind.TEXT:
                text.append(emitted)
            case IdKind.SPECIAL:
                text.append(emitted, palette.style(Ink.SPECIAL))
            case _:
                text.append(_run_label(run), palette.warning)
    if decoded.by_id and decoded.by_id[-1].held:
        unfinished = decoded.by_id[-1].held.hex(" ")
        text.append(f"⟦{unfinished}: an unfinished character⟧", palette.warning)
    return text


def _run_key(entry: DecodedId) -> tuple[IdKind, int | None]:
    """All ordinary text runs together. Anything else runs only with repeats of itself."""
    if entry.kind is IdKind.TEXT:
        return entry.kind, None
    return entry.kind, entry.id


def _run_label(run: Sequence[DecodedId]) -> str:
    """Such as ⟦-100 ×2: ignored label⟧."""
    first = run[0]
    name = label(first.bytes) or str(first.id)
    if len(run) > 1:
        name += f" ×{len(run)}"
    return f"⟦{name}: {first.label}⟧"


def reencoding_note(decoded: Decoded, palette: Palette) -> RenderableType:
    at = decoded.differs_at
    if at is None:
        return say("✓ The text encodes back to the same ids.", palette.good)
    given = _ids_from(decoded.known_ids, at)
    again = _ids_from(decoded.reencoded, at)
    return say(f"≠ Re-encoding the text gives other ids from index {at}: {given} becomes {again}.", palette.warning)


def _ids_from(ids: Sequence[int], start: int) -> str:
    shown = ids[start : start + _CONTEXT_IDS]
    return ", ".join(map(str, shown)) or "nothing"


def stream_table(entries: Sequence[DecodedId], palette: Palette) -> RenderableType:
    # A long list repeats its ids, and styled text is slow to make.
    @cache
    def row(entry: DecodedId) -> tuple[object, ...]:
        return (
            str(entry.id),
            chip(entry.bytes, palette, entry.id % TOKEN_COLOURS),
            label(entry.emitted),
            entry.held.hex(" "),
            say(entry.label, palette.warning),
        )

    return table([">id", "token", "emits", "still held", ""], map(row, entries), palette)


def guess_table(guesses: Sequence[Guess], palette: Palette) -> RenderableType:
    rows = []
    for tokenizer, plausibility, decoded in guesses:
        meter = bar(plausibility, _BAR_WIDTH, palette.accent)
        opening = one_line(decoded.text[:_CHARACTERS_OF_A_GUESS])
        rows.append((tokenizer.name, meter, f"{plausibility:.2f}", opening))
    return Group(table(["family", "plausibility", "", "text"], rows, palette))
