"""Pasted ids as text."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.decode.decoding import Decoded, DecodedId, Guess
from inspector.display.escape import label, one_line, safe
from inspector.display.palette import TOKEN_COLOURS, Ink, Palette
from inspector.display.text import bar, chip, say, table

_CONTEXT_IDS = 8


def labelled_text(decoded: Decoded, palette: Palette) -> Text:
    """The text, with each run of ids that are not text labelled in its place."""
    text = Text()
    for (id, reason), run in groupby(decoded.steps, lambda step: (step.id, step.label) if step.label else (0, "")):
        steps = list(run)
        emitted = safe("".join(step.emitted for step in steps))
        if reason in ("", "special"):
            text.append(emitted, palette.style(Ink.SPECIAL) if reason else "")
        else:
            name = label(steps[0].bytes) or id
            text.append(f"⟦{name}{f' ×{len(steps)}' * (len(steps) > 1)}: {reason}⟧", palette.warning)
    if held := next((step.held for step in reversed(decoded.steps)), b""):
        text.append(f"⟦{held.hex(' ')}: an unfinished character⟧", palette.warning)
    return text


def reencoding_note(decoded: Decoded, palette: Palette) -> RenderableType:
    at = decoded.differs_at
    if at is None:
        return say("✓ The text encodes back to the same ids.", palette.good)
    given, again = (
        ", ".join(map(str, ids[at : at + _CONTEXT_IDS])) or "nothing" for ids in (decoded.known_ids, decoded.reencoded)
    )
    return say(f"≠ Re-encoding the text gives other ids from index {at}: {given} becomes {again}.", palette.warning)


def stream_table(steps: Sequence[DecodedId], palette: Palette) -> RenderableType:
    @cache
    def row(step: DecodedId) -> tuple[object, ...]:
        token = chip(step.bytes, palette, step.id % TOKEN_COLOURS)
        return str(step.id), token, label(step.emitted), step.held.hex(" "), say(step.label, palette.warning)

    return table([">id", "token", "emits", "still held", ""], map(row, steps), palette)


def guess_table(guesses: Sequence[Guess], palette: Palette) -> RenderableType:
    rows = (
        (
            g.tokenizer.name,
            bar(g.plausibility, 10, palette.accent),
            f"{g.plausibility:.2f}",
            one_line(g.decoded.text[:40]),
        )
        for g in guesses
    )
    return Group(table(["family", "plausibility", "", "text"], rows, palette))
