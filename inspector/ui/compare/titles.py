"""What the titles on the Compare screen say after their names. A narrow title sheds its last notes first."""

from inspector.display.cells import View
from inspector.display.compare.costs import brief_cost, summary
from inspector.display.text import plural
from inspector.ui.compare.panes import Scene


def _joined(notes: list[str]) -> str:
    return " · ".join(note for note in notes if note)


def _unfinished_mark(scene: Scene) -> str:
    return "" if scene.live.is_counted else "…"


def pane_title(scene: Scene, family: int) -> str:
    totals = scene.live.totals
    cost = totals.costs[family]
    audit_note = scene.families[family].audit_note
    if not scene.live.is_counted:
        return _joined([f"counting… {cost.tokens:,} so far", audit_note])
    return summary(cost, totals.size, totals.costs, audit_note)


def aligned_title(scene: Scene) -> str:
    notes = []
    for family, cost in zip(scene.families, scene.live.totals.costs):
        notes.append(f"{family.name} {brief_cost(cost)}{_unfinished_mark(scene)}")
        notes.append(family.audit_note)
    return _joined(notes)


def text_notes(scene: Scene, split: str | None, *, is_sample: bool) -> str:
    notes = []
    if split is not None:
        notes.append(f"split: {split or 'none'}")
    if is_sample:
        notes.append("type over it")
    else:
        if len(scene.families) > 1:
            notes.append(plural(scene.live.totals.disagreements, "disagreement") + _unfinished_mark(scene))
        notes.append(plural(len(scene.live.buffer), "byte"))
    if scene.look.view is not View.TEXT:
        notes.append(scene.look.view)
    return _joined(notes)
