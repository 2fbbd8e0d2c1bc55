"""The lines under the list, about one slot of the active family."""

from rich.segment import Segment

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.training import TrainingScores
from inspector.display.escape import label, one_line
from inspector.display.palette import Palette
from inspector.display.ranks import priority_notes
from inspector.display.training import score_verdict
from inspector.display.vocab import evidence, marked_score_text, status_colour, status_name
from inspector.engine.tokenizer import Tokenizer
from inspector.ui.session import Session
from inspector.ui.widgets.lines import Line, title_line

_IDS_LISTED = 4


def slot_description(session: Session, id: int, width: int) -> list[Line]:
    family = session.active
    palette = session.palette
    if family.scores and id in family.scores.padding:
        return _padding_description(family.scores, id, width, palette)
    spelling = label(family.tokenizer.vocabulary.spelling(id))
    notes = [f"stored as {spelling}", *priority_notes(family.tokenizer, id)]
    title = title_line(f"Slot {id}", " · ".join(notes), width, palette, is_active=False)
    if not family.flagger:
        return [title, [Segment(one_line(family.why_no_audit), palette.on_base(palette.muted))]]
    lines = [title, _verdict(family.tokenizer, family.flagger.audit, id, palette)]
    if family.scores:
        lines.append(_score_line(family.scores, id, palette))
    return [*lines, _elsewhere(session, id)]


def _padding_description(scores: TrainingScores, id: int, width: int, palette: Palette) -> list[Line]:
    meaning = f"{scores.model} has {len(scores.steps):,} rows for {scores.slot_count:,} slots"
    return [
        title_line(f"Row {id}", "past the vocabulary: no token has this id", width, palette, is_active=False),
        [Segment("padding  ", palette.on_base(palette.muted, bold=True)), Segment(one_line(meaning), palette.base)],
    ]


def _score_line(scores: TrainingScores, id: int, palette: Palette) -> Line:
    colour = palette.warning if scores.is_candidate(id) else palette.muted
    return [
        Segment("training  ", palette.on_base(palette.muted)),
        Segment(f"{marked_score_text(scores, id)}  ", palette.on_base(colour, bold=True)),
        Segment(one_line(score_verdict(scores, id)), palette.base),
    ]


def _verdict(tokenizer: Tokenizer, audit: Audit, id: int, palette: Palette) -> Line:
    status = audit.status(id)
    why = evidence(tokenizer, audit, id)
    # For the others, the evidence already says what the status means.
    if not status.is_dead and status is not Status.UNKNOWN:
        why = f"{status.meaning}; {why}"
    status_style = palette.on_base(status_colour(status, palette), bold=True)
    return [Segment(f"{status_name(status)}  ", status_style), Segment(one_line(why), palette.base)]


def _elsewhere(session: Session, id: int) -> Line:
    """What the other open families make of the same bytes."""
    data = session.active.tokenizer.vocabulary.bytes_of(id)
    others = [family for family in session.families if family is not session.active]
    if not others:
        return []
    answers = [f"{family.name} {_same_bytes(family.tokenizer, data)}" for family in others]
    palette = session.palette
    return [
        Segment("elsewhere  ", palette.on_base(palette.muted)),
        Segment(one_line(" · ".join(answers)), palette.base),
    ]


def _same_bytes(tokenizer: Tokenizer, data: bytes) -> str:
    """The slot that has these bytes, or else the tokens that they become."""
    if (id := tokenizer.vocabulary.slot_of(data)) is not None:
        return f"has {id}"
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return "has none"
    ids = tokenizer.encode(text)
    listed = "+".join(map(str, ids[:_IDS_LISTED]))
    if len(ids) > _IDS_LISTED:
        listed += "…"
    return f"gives {listed}"
