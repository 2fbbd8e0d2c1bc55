"""Mismatches, and their causes."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.parity.check import Mismatch, ParityCheck
from inspector.analysis.parity.reasons import Example
from inspector.analysis.parity.search import Divergence
from inspector.analysis.parity.twins import TwinComparison
from inspector.display.escape import label, one_line
from inspector.display.palette import Palette
from inspector.display.text import chip, chips, grid, heading, plural, say
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.engine.vocabulary import Vocabulary

# The tokens that are shown around the first one that differs.
_TOKENS_BEFORE = 2
_TOKENS_AFTER = 8
_CHARACTERS_SHOWN = 300
_SLOTS_LISTED = 12
# A longer list of ids is shown only around the difference.
_IDS_SHOWN_WHOLE = 200
_IDS_ON_EACH_SIDE = 20

NOT_SOUGHT = "not sought: the text is long, and the ids do not soon agree again; try a part of it"


def check_report(tokenizer: Tokenizer, check: ParityCheck, palette: Palette) -> RenderableType:
    parts: list[RenderableType] = [say(note, palette.muted) for note in check.notes]
    for mismatch in check.mismatches:
        if mismatch.is_sampled:
            parts.append(_mismatch_report(tokenizer.vocabulary, mismatch, palette))
    for cause, count in check.cases_by_cause.items():
        cases = plural(count, "case")
        parts.append(say(f"{cases}: {cause}", palette.bad))
    if check.undiagnosed:
        cases = plural(check.undiagnosed, "case")
        parts.append(say(f"{cases}: not diagnosed; --format json lists every mismatch", palette.muted))
    colour = palette.good if check.agrees else palette.bad
    verdict = say(f"{check.identical}/{check.cases} cases identical", f"bold {colour}")
    return Group(*parts, verdict)


def _mismatch_report(vocabulary: Vocabulary, mismatch: Mismatch, palette: Palette) -> RenderableType:
    at = mismatch.at
    mode = "with specials added" if mismatch.add_special else "without specials"
    name = say(f"✗ {mismatch.name}", f"bold {palette.bad}")
    place = say(f"  {mode}, diverges at index {at}", f"not bold {palette.muted}")
    rows = [
        ("  text", _shortened(mismatch.text)),
        ("  our ids", _ids(mismatch.ours, at, palette)),
        ("  their ids", _ids(mismatch.theirs, at, palette)),
        ("  our tokens", _tokens_around(vocabulary, mismatch.ours, at, palette)),
        ("  their tokens", _tokens_around(vocabulary, mismatch.theirs, at, palette)),
    ]
    if window := mismatch.window:
        rows.append(("  diagnosed", f"only bytes {window.start:,} to {window.end:,}: {_shortened(window.text)}"))
    for reason in mismatch.reasons:
        rows.append(("  cause", say(one_line(str(reason)), "bold")))
        if reason.smallest:
            rows.append(("  smallest", example_line(reason.smallest, palette)))
    if not mismatch.reasons:
        rows.append(("  cause", NOT_SOUGHT))
    return Group(name + place, grid(rows, palette), Text())


def example_line(example: Example, palette: Palette) -> Text:
    line = chip(example.text.encode(), palette) if example.text else say("the empty text")
    return Text.assemble(line, say(f"  ours {example.ours}, theirs {example.theirs}", palette.muted))


def _shortened(text: str) -> str:
    if len(text) > _CHARACTERS_SHOWN:
        return label(text[:_CHARACTERS_SHOWN]) + "…"
    return label(text)


def _ids(ids: Sequence[int], at: int, palette: Palette) -> Text:
    if not ids:
        return say("none", palette.muted)
    shown = range(len(ids))
    if len(ids) > _IDS_SHOWN_WHOLE:
        shown = shown[max(at - _IDS_ON_EACH_SIDE, 0) : at + _IDS_ON_EACH_SIDE]
    parts = []
    if shown.start > 0:
        parts.append(say(f"({shown.start:,} more)", palette.muted))
    for index in shown:
        style = f"bold {palette.warning}" if index == at else ""
        parts.append(Text(str(ids[index]), style))
    if shown.stop < len(ids):
        parts.append(say(f"({len(ids) - shown.stop:,} more)", palette.muted))
    return Text(",").join(parts)


def _tokens_around(vocabulary: Vocabulary, ids: Sequence[int], at: int, palette: Palette) -> Text:
    start = max(at - _TOKENS_BEFORE, 0)
    end = at + _TOKENS_AFTER
    tokens = [_bytes_or_id(vocabulary, id) for id in ids[start:end]]
    if not tokens:
        return say("nothing", palette.muted)
    line = Text(overflow="fold")
    if start > 0:
        line.append("…", palette.muted)
    line.append(chips(tokens, palette, lit=[at - start]))
    if end < len(ids):
        line.append("…", palette.muted)
    return line


def _bytes_or_id(vocabulary: Vocabulary, id: int) -> bytes:
    """Their ids need not be in our vocabulary."""
    if 0 <= id < vocabulary.size and vocabulary.bytes_of(id):
        return vocabulary.bytes_of(id)
    return f"⟦{id}⟧".encode()


def twins_report(first: Tokenizer, second: Tokenizer, comparison: TwinComparison, palette: Palette) -> RenderableType:
    parts: list[RenderableType] = [heading("Descriptions", palette, f"{first.name} (this side) against {second.name}")]
    if comparison.descriptions:
        parts.append(grid(comparison.descriptions, palette))
    else:
        parts.append(say("The same."))
    parts.append(Text())
    for divergence in comparison.divergences:
        parts.append(_divergence_report([first, second], divergence, comparison.specials, palette))
    if comparison.undiagnosed:
        parts.append(say(f"{comparison.undiagnosed:,} more inputs differ and were not diagnosed.", palette.muted))
    verdict = f"{comparison.identical}/{comparison.inputs} inputs identical without specials added"
    colour = palette.good if comparison.agrees else palette.bad
    return Group(*parts, say(verdict, colour))


def _divergence_report(
    tokenizers: Sequence[Tokenizer], divergence: Divergence, specials: Specials, palette: Palette
) -> RenderableType:
    extent = "every input" if divergence.add_special else plural(len(divergence.texts), "input")
    rows: list[tuple[str, object]] = [
        ("cause", one_line(divergence.reason.detail)),
        ("smallest", label(divergence.smallest) or "the empty text"),
    ]
    for tokenizer in tokenizers:
        tokens = tokenizer.tokenize(divergence.smallest, specials=specials, add_special=divergence.add_special)
        rows.append((tokenizer.name, _tokens_and_ids(tokens, palette)))
    if divergence.slots:
        rows.append(("slots", _one_sided_slots(sorted(divergence.slots))))
    return Group(heading(divergence.reason.cause, palette, extent), grid(rows, palette), Text())


def _tokens_and_ids(tokens: Tokens, palette: Palette) -> Text:
    drawn = chips([token.bytes for token in tokens], palette)
    return drawn + say(f"  {list(tokens.ids)}")


def _one_sided_slots(slots: list[int]) -> str:
    listed = " ".join(map(str, slots[:_SLOTS_LISTED]))
    if len(slots) > _SLOTS_LISTED:
        listed += " …"
    return f"{plural(len(slots), 'slot')} emitted by one side and dead on the other: {listed}"
