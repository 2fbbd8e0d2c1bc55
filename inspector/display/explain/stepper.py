"""A model's work on one piece, a step at a time."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.explain.trace import Frame, Trace
from inspector.display.cells import priority_text
from inspector.display.escape import label
from inspector.display.explain.merge_tree import merge_tree
from inspector.display.palette import Palette
from inspector.display.text import chips, grid, heading, plural, say, table
from inspector.engine.models import BpeEncoder, UnigramEncoder, WordPieceEncoder
from inspector.engine.models.unigram import Edge
from inspector.engine.records import utf8

LONGEST_TREE = 40
_PAIRS_SHOWN = 24


def step_count(trace: Trace) -> int:
    """The stepper's positions run from 0 to this."""
    if trace.edges:
        return len(trace.symbols)
    return len(trace.steps) or len({attempt.start for attempt in trace.attempts})


def _priority(trace: Trace, frame: Frame, at: int) -> str:
    rank = frame.ranks[at]
    if rank is None:
        return "no merge"
    id = trace.id_of(frame.symbols[at] + frame.symbols[at + 1])
    is_scored = trace.tokenizer.spec.model.scores and id is not None
    return f"score {priority_text(trace.tokenizer, id or 0)}" if is_scored else f"rank {rank}"


def _why(trace: Trace, frame: Frame) -> str:
    if frame.winner is None:
        return _why_it_stopped(trace, frame)
    left, right = (label(trace.bytes_of(symbol)) for symbol in frame.symbols[frame.winner : frame.winner + 2])
    ranks = [rank for rank in frame.ranks if rank is not None]
    best = "highest score" if trace.tokenizer.spec.model.scores else "lowest rank"
    if len(ranks) == 1:
        return f"{left} + {right} wins: it is the only pair that has a merge."
    if ranks.count(min(ranks)) > 1:
        return f"{left} + {right} wins: it shares the {best} with another pair, and the leftmost goes first."
    return f"{left} + {right} wins: it has the {best} of the {len(ranks)} pairs that have a merge."


def _why_it_stopped(trace: Trace, frame: Frame) -> str:
    if len(frame.symbols) < 2:
        return "Done: one symbol is left." if frame.symbols else "Done: no byte of this piece has a slot."
    stopped, whole = "Done: no two neighbours have a merge.", label(utf8(trace.piece.text))
    if trace.decided_by_lookup:
        alone = ", ".join(str(trace.id_of(symbol)) for symbol in frame.symbols)
        lookup = f"whole-piece lookup comes first and finds {whole} as {trace.ids[0]}"
        return f"{stopped} Merging alone would give {alone}, but {lookup}."
    if trace.unreached_id is not None:
        return f"{stopped} Slot {trace.unreached_id} spells {whole}, but the merges stop short of it, so it is dead."
    if any(trace.id_of(symbol) is None for symbol in frame.symbols):
        model = trace.tokenizer.spec.model
        fate = (
            "falls back to bytes"
            if model.byte_fallback
            else "is dropped"
            if model.unknown_id is None
            else "becomes unknown"
        )
        return f"{stopped} What has no slot {fate}."
    return stopped


def _pairs(trace: Trace, frame: Frame, palette: Palette) -> Table:
    first = max((frame.winner or 0) - _PAIRS_SHOWN // 2, 0) if len(frame.ranks) > _PAIRS_SHOWN else 0
    rows = Table.grid(padding=(0, 1))
    for at in range(first, min(first + _PAIRS_SHOWN, len(frame.ranks))):
        style = f"bold {palette.warning}" if at == frame.winner else palette.muted if frame.ranks[at] is None else ""
        pair = " + ".join(label(trace.bytes_of(symbol)) for symbol in frame.symbols[at : at + 2]) + " "
        rows.add_row(
            *(
                Text(part, style, no_wrap=True)
                for part in ("▶" if at == frame.winner else " ", pair, _priority(trace, frame, at))
            )
        )
    return rows


def _merge_step(trace: Trace, count: int, palette: Palette, width: int) -> RenderableType:
    frame = trace.frame(count)
    lit = [] if frame.winner is None else [frame.winner, frame.winner + 1]
    parts: list[RenderableType] = [
        chips(map(trace.bytes_of, frame.symbols), palette, lit, " "),
        say(_why(trace, frame)),
        Text(),
    ]
    pairs, tree = _pairs(trace, frame, palette), merge_tree(trace, count, palette)
    tree_width = max(line.cell_len for line in tree.split())
    if len(trace.symbols) > LONGEST_TREE or tree_width > width:
        return Group(*parts, pairs)
    if tree_width + 30 > width:
        return Group(*parts, pairs, Text(), tree)
    beside = Table.grid(padding=(0, 2))
    beside.add_column(min_width=28)
    beside.add_row(pairs, tree)
    return Group(*parts, beside)


def match_step(trace: Trace, count: int, palette: Palette) -> RenderableType:
    starts = sorted({attempt.start for attempt in trace.attempts})
    found = [attempt for attempt in trace.attempts if attempt.id is not None]
    if count == len(starts):
        failed = len(found) < len(starts) or not starts
        why = (
            "part of the word has no entry, or it is too long, so all of it is unknown"
            if failed
            else "the word is used up"
        )
        return Group(chips(map(trace.tokenizer.vocabulary.bytes_of, trace.ids), palette, gap=" "), say(f"Done: {why}."))
    tries = [attempt for attempt in trace.attempts if attempt.start == starts[count]]
    done = [trace.bytes_of(attempt.candidate) for attempt in found[:count]]
    rest = trace.bytes_of("".join(trace.symbols[starts[count] :]))
    last = tries[-1]
    why = (
        "Nothing fits here."
        if last.id is None
        else f"{label(last.candidate)} wins: it is the longest entry that fits here."
    )
    rows = [
        (label(a.candidate), "no entry" if a.id is None else say(f"▶ id {a.id}", f"bold {palette.warning}"))
        for a in tries
    ]
    return Group(chips([*done, rest], palette, [len(done)], " "), say(why), Text(), grid(rows[-_PAIRS_SHOWN:], palette))


def path_step(trace: Trace, count: int, palette: Palette) -> RenderableType:
    def tokens(edges: tuple[Edge, ...]) -> Text:
        return chips((trace.bytes_of("".join(trace.symbols[e.start : e.end])) for e in edges), palette, gap=" ")

    is_done = count == len(trace.symbols)
    paths = trace.best_paths(len(trace.symbols) if is_done else count + 1)
    rows = [
        (
            "▶" if not n else "",
            tokens(path.edges),
            " ".join(f"{edge.score:.2f}" for edge in path.edges),
            f"{path.score:.2f}",
        )
        for n, path in enumerate(paths)
    ]
    why = (
        "Done: of all paths through the piece, the one whose scores add up highest wins."
        if is_done
        else f"The best paths through the first {plural(count + 1, 'character')}. Only the best of them can win."
    )
    whole = [trace.bytes_of("".join(part)) for part in (trace.symbols[: count + 1], trace.symbols[count + 1 :]) if part]
    return Group(
        chips(whole, palette, [0], " "), say(why), Text(), table(["", "path", "scores", ">total"], rows, palette)
    )


def stepper(trace: Trace, count: int, palette: Palette, width: int, note: str = "") -> RenderableType:
    total, encoder = step_count(trace), trace.tokenizer.encoder
    count = min(count, total)
    title = heading(
        trace.tokenizer.name,
        palette,
        f"step {count + 1} of {total}" if count < total else f"done in {plural(total, 'step')}",
    )
    title += say(f"  {note}", f"bold {palette.bad}")
    if trace.piece.added_id is not None:
        return Group(title, say("This is an added token. It is matched whole, and the model never sees it."))
    if isinstance(encoder, BpeEncoder):
        return Group(title, _merge_step(trace, count, palette, width))
    if isinstance(encoder, WordPieceEncoder):
        return Group(title, match_step(trace, count, palette))
    if isinstance(encoder, UnigramEncoder):
        return Group(title, path_step(trace, count, palette))
    return Group(title, say("This model is a plain list of words: a piece is looked up whole."))


def merge_list(trace: Trace, palette: Palette) -> RenderableType:
    """Every merge at once, and why there are no more."""
    rows: list[tuple[object, ...]] = [("", "", chips(map(trace.bytes_of, trace.symbols), palette, gap=" "))]
    for count, (at, _) in enumerate(trace.steps):
        frame = trace.frame(count)
        pair = " + ".join(label(trace.bytes_of(symbol)) for symbol in frame.symbols[at : at + 2])
        rows.append(
            (
                pair,
                _priority(trace, frame, at),
                chips(map(trace.bytes_of, trace.symbols_after(count + 1)), palette, [at], " "),
            )
        )
    return Group(table(["merge", "", "symbols"], rows, palette), say(_why(trace, trace.frame(len(trace.steps)))))
