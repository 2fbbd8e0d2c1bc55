"""Mismatches, and their causes."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.parity.check import Mismatch
from inspector.analysis.parity.twins import Difference, Search
from inspector.display.escape import label, one_line
from inspector.display.palette import Palette
from inspector.display.text import chips, grid, heading, plural, say
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer

_BEFORE, _AFTER = 2, 8
_SLOTS_LISTED = 12


def _decoding(tokenizer: Tokenizer, ids: Sequence[int], at: int, palette: Palette) -> Text:
    first, vocabulary = max(at - _BEFORE, 0), tokenizer.vocabulary
    known = (vocabulary.bytes_of(id) if 0 <= id < vocabulary.size else b"" for id in ids[first : at + _AFTER])
    shown = [data or f"⟦{id}⟧".encode() for data, id in zip(known, ids[first:])]
    if not shown:
        return say("nothing", palette.muted)
    before, after = (("…" * is_cut, palette.muted) for is_cut in (first > 0, at + _AFTER < len(ids)))
    return Text.assemble(before, chips(shown, palette, [at - first]), after, overflow="fold")


def _ids(ids: Sequence[int], at: int, palette: Palette) -> Text:
    parts = (Text(str(id), f"bold {palette.warning}" if n == at else "") for n, id in enumerate(ids))
    return Text(",").join(parts) or say("none", palette.muted)


def mismatch_report(tokenizer: Tokenizer, mismatch: Mismatch, palette: Palette) -> RenderableType:
    mode = "with specials added" if mismatch.add_special else "without specials"
    sides = {"our": mismatch.ours, "their": mismatch.theirs}
    rows: list[tuple[str, object]] = [("text", label(mismatch.text[:300]) + "…" * (len(mismatch.text) > 300))]
    rows += [(f"{side} ids", _ids(ids, mismatch.at, palette)) for side, ids in sides.items()]
    rows += [(f"{side} tokens", _decoding(tokenizer, ids, mismatch.at, palette)) for side, ids in sides.items()]
    rows += [("cause", say(one_line(str(reason)), "bold")) for reason in mismatch.reasons]
    title = say(f"✗ {mismatch.name}", f"bold {palette.bad}") + say(
        f"  {mode}, diverges at index {mismatch.at}", f"not bold {palette.muted}"
    )
    return Group(title, grid(((f"  {name}", value) for name, value in rows), palette), Text())


def causes_summary(mismatches: Sequence[Mismatch], palette: Palette) -> RenderableType:
    blamed = Counter(cause for _, cause in {(m.name, reason.cause) for m in mismatches for reason in m.reasons})
    return Group(
        *(
            say(f"{plural(count, 'case')}: {cause}", palette.bad)
            for cause, count in sorted(blamed.items(), key=lambda c: (-c[1], c[0]))
        )
    )


def twins_report(
    tokenizers: Sequence[Tokenizer],
    differences: Sequence[Difference],
    search: Search,
    specials: Specials,
    palette: Palette,
) -> RenderableType:
    first, second = tokenizers
    parts: list[RenderableType] = [heading("Descriptions", palette, f"{first.name} (this side) against {second.name}")]
    parts += [grid(differences, palette) if differences else say("The same."), Text()]
    for group in search.groups:
        rows: list[tuple[str, object]] = [
            ("cause", one_line(group.reason.detail)),
            ("smallest", label(group.smallest) or "the empty text"),
        ]
        for tokenizer in tokenizers:
            tokens = tokenizer.tokenize(group.smallest, specials=specials, add_special=group.add_special)
            rows.append((tokenizer.name, chips((t.bytes for t in tokens), palette) + say(f"  {list(tokens.ids)}")))
        if slots := sorted(group.slots):
            listed = " ".join(map(str, slots[:_SLOTS_LISTED])) + " …" * (len(slots) > _SLOTS_LISTED)
            rows.append(("slots", f"{plural(len(slots), 'slot')} emitted by one side and dead on the other: {listed}"))
        extent = "every input" if group.add_special else plural(len(group.texts), "input")
        parts += [heading(group.reason.cause, palette, extent), grid(rows, palette), Text()]
    undiagnosed = search.differing - sum(len(group.texts) for group in search.groups if not group.add_special)
    if undiagnosed:
        parts.append(say(f"{undiagnosed:,} more inputs differ and were not diagnosed.", palette.muted))
    verdict = f"{search.inputs - search.differing}/{search.inputs} inputs identical without specials added"
    return Group(*parts, say(verdict, palette.bad if search.groups else palette.good))
