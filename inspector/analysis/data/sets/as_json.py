"""A data set's rows and summary, for scripts."""

from collections.abc import Sequence

from inspector.analysis.data.sets.layouts import SIDES, Layout, Shape
from inspector.analysis.data.sets.results import Flaw, Measure, RowResult
from inspector.analysis.data.sets.summary import Bin, DataSummary, FlawGroup

Json = dict[str, object]


def row_as_json(result: RowResult, names: Sequence[str], shape: Shape) -> Json:
    longest = [result.longest(family) for family in range(len(names))]
    row = {
        "row": result.row,
        **_figures(names, longest),
        "problems": [_problem(problem, names) for problem in result.problems],
        "notes": list(dict.fromkeys(note.detail for note in result.notes)),
        "line": result.line,
    }
    if shape.layout is Layout.PREFERENCE:
        for index, side in enumerate(SIDES):
            row[side] = _figures(names, [measures[index] if measures else None for measures in result.measures])
    return row


def _figures(names: Sequence[str], measures: Sequence[Measure | None]) -> Json:
    figures: dict[str, dict[str, int | None]] = {key: dict.fromkeys(names) for key in ("tokens", "trained", "lost")}
    for name, measure in zip(names, measures):
        if measure:
            figures["tokens"][name] = measure.tokens
            figures["trained"][name] = measure.trained
            figures["lost"][name] = measure.lost
    return dict(figures)


def _problem(problem: Flaw, names: Sequence[str]) -> Json:
    family = None if problem.family is None else names[problem.family]
    return {"family": family, "kind": problem.kind, "detail": problem.detail}


def summary_as_json(summary: DataSummary, shape: Shape, bins: Sequence[Bin]) -> Json:
    return {
        "layout": shape.layout,
        "fields": shape.keys,
        "templated": shape.is_chat,
        "left_out": sorted(summary.unused_sizes),
        "rows": summary.rows,
        "rows_with_problems": summary.rows_with_problems,
        "families": [_family(summary, family, bins) for family in range(len(summary.names))],
        "problems": [{"kind": problem.kind} | _group(problem, summary) for problem in summary.problems],
        "notes": [_group(note, summary) for note in summary.notes],
    }


def _family(summary: DataSummary, family: int, bins: Sequence[Bin]) -> Json:
    lengths = summary.lengths[family]
    return {
        "name": summary.names[family],
        "rows": lengths.rows,
        "tokens": lengths.total,
        "lost": lengths.lost,
        "ratio_to_best": summary.ratio_to_best(family),
        "p50": lengths.percentile(50),
        "p95": lengths.percentile(95),
        "max": lengths.longest,
        "trained": lengths.trained,
        "trained_share": lengths.trained_share,
        "limit": summary.limits[family],
        "over_limit": summary.over_limit(family),
        "reply_cut_off": summary.cut_off(family),
        "histogram": [{"start": each.start, "end": each.end, "rows": each.rows[family]} for each in bins],
    }


def _group(group: FlawGroup, summary: DataSummary) -> Json:
    by_family = {name: group.by_family[family] for family, name in enumerate(summary.names)}
    if group.by_family[None]:
        by_family = dict.fromkeys(summary.names, len(group.rows))
    _, first_detail = next(iter(group.causes.values()))
    return {"detail": first_detail, "rows": group.rows.tolist(), "families": by_family}
