"""A text at each stage of a tokenizer, and the whole trace of one piece."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.steps import describe_pattern, describe_step
from inspector.analysis.explain.trace import Explanation, Trace
from inspector.analysis.explain.walkthrough import Walkthrough
from inspector.display.compare.costs import cost_text
from inspector.display.escape import label, one_line
from inspector.display.explain.stepper import drawing_of
from inspector.display.palette import TOKEN_COLOURS, Ink, Palette
from inspector.display.text import chip, chips, grid, heading, say
from inspector.engine.records import utf8
from inspector.formats.common import UNMARK_SPACES

_PIECES_AFTER = 7
_PIECES_LISTED = 500
_CHARACTERS_QUOTED = 200
_IDS_LISTED = 2000
_ADDED_TOKENS = "added tokens"
_NORMALISER = "normaliser"


def text_stages(
    explanation: Explanation, palette: Palette, index: int | None = None, before: int = 4
) -> list[tuple[str, Text]]:
    """What happens to the whole text. With `index`, the pieces around that one."""
    return [
        (_ADDED_TOKENS, _added_tokens(explanation, palette)),
        (_NORMALISER, _normalisation(explanation)),
        ("split", _pieces(explanation, palette, index, before)),
    ]


def idle_stages(explanation: Explanation) -> list[str]:
    """The names of those of `text_stages` that leave this text as it is."""
    idle = []
    if all(piece.added_id is None for piece in explanation.normalized):
        idle.append(_ADDED_TOKENS)
    if "".join(piece.text for piece in explanation.normalized) == explanation.text:
        idle.append(_NORMALISER)
    return idle


def _added_tokens(explanation: Explanation, palette: Palette) -> Text:
    added = [piece for piece in explanation.normalized if piece.added_id is not None]
    if not added:
        return say("none in this text")
    return Text(" ").join(chip(utf8(piece.text), palette, Ink.SPECIAL) for piece in added)


def _normalisation(explanation: Explanation) -> Text:
    steps = explanation.tokenizer.spec.normalizers
    names = [describe_step(step) for step in steps if step != UNMARK_SPACES]
    description = ", ".join(names) or "none"
    normalized = "".join(piece.text for piece in explanation.normalized)
    if normalized != explanation.text:
        description += f" → {label(normalized[:_CHARACTERS_QUOTED])}"
    elif steps:
        description += " · no change"
    return say(description)


def _pieces(explanation: Explanation, palette: Palette, index: int | None, before: int) -> Text:
    if index is None:
        shown = explanation.pieces[:_PIECES_LISTED]
        lit = []
    else:
        first = max(index - before, 0)
        shown = explanation.pieces[first : index + _PIECES_AFTER]
        lit = [index - first]
    return chips([utf8(piece.text) for piece in shown], palette, lit=lit, gap=" ")


def piece_stages(explanation: Explanation, trace: Trace, palette: Palette) -> list[tuple[str, Text]]:
    """What happens to one piece."""
    rows = []
    branches = filter(None, explanation.branches(trace.piece))
    patterns = [f"/{one_line(describe_pattern(branch))}/" for branch in branches]
    if patterns:
        rows.append(("cut by", say("  then  ".join(patterns))))
    rows.append(("bytes", _bytes_and_spelling(trace, palette)))
    rows.append(("ids", tokens_with_ids(trace, palette)))
    return rows


def _bytes_and_spelling(trace: Trace, palette: Palette) -> Text:
    vocabulary = trace.tokenizer.vocabulary
    text = trace.piece.text
    spelling = vocabulary.spelling_of_entry(vocabulary.entry_for(text))
    return say(utf8(text).hex(" ")) + say("  stored as ", palette.muted) + say(label(spelling))


def tokens_with_ids(trace: Trace, palette: Palette) -> Text:
    if not trace.work.ids:
        return say("none: every byte is dropped")
    inks = drawing_of(trace, palette).last_inks()
    if len(inks) != len(trace.work.ids):
        inks = range(TOKEN_COLOURS)
    tokens = []
    for at, id in enumerate(trace.work.ids):
        token = chip(trace.tokenizer.vocabulary.bytes_of(id), palette, inks[at % len(inks)])
        tokens.append(token + say(f" {id}"))
    return Text("  ").join(tokens)


def whole_trace(explanation: Explanation, trace: Trace, palette: Palette, *, with_tree: bool = False) -> RenderableType:
    title = Text.assemble(("piece ", f"bold {palette.accent}"), chip(utf8(trace.piece.text), palette))
    stages = grid(piece_stages(explanation, trace, palette), palette)
    work = drawing_of(trace, palette).whole(with_tree=with_tree)
    return Group(title, stages, *work, Text())


def walkthrough_report(walkthrough: Walkthrough, palette: Palette, *, with_trees: bool) -> RenderableType:
    explanation = walkthrough.explanation
    ids = " ".join(map(str, walkthrough.ids[:_IDS_LISTED]))
    if len(walkthrough.ids) > _IDS_LISTED:
        ids += " …"
    stages = [*text_stages(explanation, palette), ("ids", say(ids))]
    title = heading(explanation.tokenizer.name, palette, cost_text(walkthrough.cost))
    parts: list[RenderableType] = [title, grid(stages, palette), Text()]
    for trace in walkthrough.traces:
        parts.append(whole_trace(explanation, trace, palette, with_tree=with_trees))
    if walkthrough.left_out:
        parts.append(say(f"…and {walkthrough.left_out:,} more pieces; --format json has them all.", palette.muted))
    return Group(*parts)
