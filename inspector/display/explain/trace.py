"""A text at each stage of a tokenizer, and the whole trace of one piece."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.steps import describe_pattern, describe_step
from inspector.analysis.explain.trace import Explanation, Trace
from inspector.display.escape import label, one_line
from inspector.display.explain.merge_tree import merge_tree
from inspector.display.explain.stepper import LONGEST_TREE, match_step, merge_list, path_step, step_count
from inspector.display.palette import Ink, Palette
from inspector.display.text import chip, chips, grid, say
from inspector.engine.models import BpeEncoder
from inspector.engine.records import utf8
from inspector.formats.common import UNMARK_SPACES

_PIECES_AFTER = 7
_PIECES_LISTED = 500


def text_stages(
    explanation: Explanation, palette: Palette, index: int | None = None, before: int = 4
) -> list[tuple[str, Text]]:
    """What happens to the whole text. With `index`, the pieces around that one."""
    spec = explanation.tokenizer.spec
    added = [piece for piece in explanation.normalized if piece.added_id is not None]
    steps = ", ".join(describe_step(step) for step in spec.normalizers if step != UNMARK_SPACES) or "none"
    normalized = "".join(piece.text for piece in explanation.normalized)
    change = (
        " · no change" * bool(spec.normalizers) if normalized == explanation.text else f" → {label(normalized[:200])}"
    )
    first = 0 if index is None else max(index - before, 0)
    shown = explanation.pieces[first : _PIECES_LISTED if index is None else index + _PIECES_AFTER]
    lit = [] if index is None else [index - first]
    return [
        (
            "added tokens",
            Text(" ").join(chip(utf8(p.text), palette, Ink.SPECIAL) for p in added) or say("none in this text"),
        ),
        ("normaliser", say(steps + change)),
        ("split", chips((utf8(piece.text) for piece in shown), palette, lit, " ")),
    ]


def piece_stages(explanation: Explanation, trace: Trace, palette: Palette) -> list[tuple[str, Text]]:
    """What happens to one piece."""
    vocabulary = trace.tokenizer.vocabulary
    cuts = [describe_pattern(cut.branch) for cut in explanation.cuts(trace.piece) if cut.branch]
    spelling = vocabulary.spelling_of_entry(trace.tokenizer.encoder.spell(trace.piece.text))
    tokens = (chip(vocabulary.bytes_of(id), palette, n % Ink.SPECIAL) + say(f" {id}") for n, id in enumerate(trace.ids))
    return [
        *([("cut by", say("  then  ".join(f"/{one_line(cut)}/" for cut in cuts)))] if cuts else []),
        ("bytes", say(utf8(trace.piece.text).hex(" ")) + say("  stored as ", palette.muted) + say(label(spelling))),
        ("ids", Text("  ").join(tokens) or say("none: every byte is dropped")),
    ]


def whole_trace(explanation: Explanation, trace: Trace, palette: Palette, *, with_tree: bool = False) -> RenderableType:
    title = Text.assemble(("piece ", f"bold {palette.accent}"), chip(utf8(trace.piece.text), palette))
    total, encoder = step_count(trace), trace.tokenizer.encoder
    work: list[RenderableType] = []
    if isinstance(encoder, BpeEncoder) and len(trace.symbols) > 1:
        work = [merge_list(trace, palette)]
        work += [Text(), merge_tree(trace, total, palette)] if with_tree and len(trace.symbols) <= LONGEST_TREE else []
    elif trace.attempts:
        work = [match_step(trace, count, palette) for count in range(total + 1)]
    elif trace.edges:
        work = [path_step(trace, total, palette)]
    return Group(title, grid(piece_stages(explanation, trace, palette), palette), *work, Text())
