"""Every piece's trace as plain data. Symbols are in hex, since they need not be whole characters."""

from inspector.analysis.explain.trace import Explanation, Trace, trace_piece
from inspector.engine.records import utf8
from inspector.engine.traces import AddedTrace, MatchTrace, MergeTrace, PathTrace

Fields = dict[str, object]


def pieces_as_json(explanation: Explanation, *, add_special: bool) -> list[Fields]:
    tokenizer = explanation.tokenizer
    # A piece that comes again has the same trace, and shares its lists.
    traced: dict[tuple[str, int | None], Fields] = {}
    pieces = []
    for piece in explanation.pieces:
        key = (piece.text, piece.added_id)
        if key not in traced:
            traced[key] = _trace_fields(trace_piece(tokenizer, piece))
        pieces.append(traced[key] | {"start": piece.start, "end": piece.end})
    if add_special and tokenizer.spec.prefix_ids:
        pieces.insert(0, _without_text(tokenizer.spec.prefix_ids))
    if add_special and tokenizer.spec.suffix_ids:
        pieces.append(_without_text(tokenizer.spec.suffix_ids))
    return pieces


def _without_text(ids: tuple[int, ...]) -> Fields:
    return {"text": "", "symbols": [], "steps": [], "ids": list(ids)}


def _trace_fields(trace: Trace) -> Fields:
    piece = trace.piece
    work = trace.work
    symbols = [data.hex() for data in trace.bytes_after(0)]
    as_one_symbol = [utf8(piece.text).hex()]
    fields: Fields = {
        "text": piece.text,
        "symbols": symbols,
        "steps": [],
        "ids": work.ids,
    }
    match work:
        case AddedTrace():
            fields["symbols"] = as_one_symbol
        case MergeTrace(decided_by_lookup=True):
            fields["symbols"] = as_one_symbol
            fields["lookup"] = True
            fields["merging_alone"] = {"symbols": symbols, "steps": _merge_fields(work), "ids": work.merged_ids}
        case MergeTrace():
            fields["steps"] = _merge_fields(work)
        case MatchTrace() if work.attempts:
            fields["attempts"] = [attempt._asdict() for attempt in work.attempts]
        case PathTrace():
            fields["paths"] = _path_fields(work)
    return fields


def _merge_fields(work: MergeTrace) -> list[Fields]:
    return [{"at": made.at, "rank": made.rank} for made in work.merges]


def _path_fields(work: PathTrace) -> list[Fields]:
    paths: list[Fields] = []
    for path in work.best_paths(len(work.symbols)):
        paths.append({"ids": [edge.id for edge in path.edges], "score": path.score})
    return paths
