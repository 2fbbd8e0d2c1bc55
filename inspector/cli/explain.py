from pathlib import Path

import click
from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.explain.trace import Explanation, Trace, trace_piece
from inspector.cli import options
from inspector.cli.inputs import Given, Named
from inspector.cli.output import palette, print_json, save_export, show
from inspector.display.compare.costs import cost_text
from inspector.display.explain.trace import text_stages, whole_trace
from inspector.display.palette import Palette
from inspector.display.text import grid, heading, say
from inspector.engine.records import utf8
from inspector.engine.spec import Specials
from inspector.errors import TokviewError

_PIECES_DRAWN = 200


@click.command("explain", cls=options.StrictCommand)
@options.text
@options.families
@options.modes
@options.output_format()
@options.export
def command(
    given: Given,
    named: Named,
    specials: Specials,
    add_special: bool,
    output_format: str,
    export: Path | None,
) -> None:
    """Show every stage and every merge that turns a text into ids.

    \b
    Examples:
      tokview explain -m gpt2 " strawberry"
      tokview explain -m gpt2 -m qwen3 lowest --export trace.svg
    """
    if not named.names or (len(named.names) > 1 and output_format == "json"):
        raise TokviewError("name one tokenizer with -m, such as -m gpt2")
    text = given.read()
    explanations = [Explanation(tokenizer, text, specials) for tokenizer in named.load()]

    def draw(colours: Palette) -> RenderableType:
        return Group(
            *(_report(explanation, colours, add_special, with_trees=bool(export)) for explanation in explanations)
        )

    if export:
        save_export(export, draw, given.file)
    if output_format == "table":
        show(draw(palette()))
        return
    tokenizer = explanations[0].tokenizer
    pieces = [_as_json(trace_piece(tokenizer, piece)) for piece in explanations[0].pieces]
    frame = [
        [{"text": "", "symbols": [], "steps": [], "ids": list(ids)}] * bool(ids and add_special)
        for ids in (tokenizer.spec.prefix_ids, tokenizer.spec.suffix_ids)
    ]
    print_json({"pieces": frame[0] + pieces + frame[1]})


def _report(explanation: Explanation, colours: Palette, add_special: bool, *, with_trees: bool) -> RenderableType:
    tokenizer, pieces = explanation.tokenizer, explanation.pieces
    distinct = list({(piece.text, piece.added_id): piece for piece in reversed(pieces)}.values())
    drawn = sorted(distinct, key=lambda piece: piece.start)[:_PIECES_DRAWN]
    traces = [whole_trace(explanation, trace_piece(tokenizer, piece), colours, with_tree=with_trees) for piece in drawn]
    if len(distinct) > len(drawn):
        traces.append(
            say(f"…and {len(distinct) - len(drawn):,} more pieces; --format json has them all.", colours.muted)
        )
    tokens = tokenizer.tokenize(explanation.text, specials=explanation.specials, add_special=add_special)
    ids = tokens.ids
    cost = cost_of(tokenizer, explanation.text.encode(), tokens.records)
    stages = [
        *text_stages(explanation, colours),
        ("ids", say(" ".join(map(str, ids[:2000])) + " …" * (len(ids) > 2000))),
    ]
    return Group(heading(tokenizer.name, colours, cost_text(cost)), grid(stages, colours), Text(), *traces)


def _as_json(trace: Trace) -> dict[str, object]:
    piece, whole = trace.piece, [utf8(trace.piece.text).hex()]
    merging = {
        "symbols": [trace.bytes_of(symbol).hex() for symbol in trace.symbols] if piece.added_id is None else whole,
        "steps": [{"at": at, "rank": trace.shown_rank(rank)} for at, rank in trace.steps],
    }
    result = {"text": piece.text, **merging, "ids": trace.ids, "start": piece.start, "end": piece.end}
    if trace.decided_by_lookup:
        alone = [trace.id_of(symbol) for symbol in trace.symbols_after(len(trace.steps))]
        result |= {"symbols": whole, "steps": [], "lookup": True, "merging_alone": merging | {"ids": alone}}
    if trace.attempts:
        result["attempts"] = [attempt._asdict() for attempt in trace.attempts]
    if trace.edges:
        paths = trace.best_paths(len(trace.symbols))
        result["paths"] = [{"ids": [edge.id for edge in path.edges], "score": path.score} for path in paths]
    return result
