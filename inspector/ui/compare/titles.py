"""What the titles on the Compare screen say after their names. A narrow title sheds its last notes first."""

from inspector.display.cells import View
from inspector.display.compare.costs import brief_cost, limit_note, loss_note, summary
from inspector.display.ranks import priority_name
from inspector.display.text import plural
from inspector.ui.compare.scene import Scene

# In a narrower pane the word "tokens" would crowd out the family's name.
_WIDTH_FOR_WORDS = 32
# The rule, the dot and the spaces in `─ name · note `.
_TITLE_PUNCTUATION = 6


def joined(notes: list[str]) -> str:
    return " · ".join(note for note in notes if note)


def pane_notes(scene: Scene, family: int, width: int) -> str:
    totals = scene.live.totals
    cost = totals.costs[family]
    open_family = scene.families[family]
    first_notes = []
    if scene.has_selection:
        first_notes.append(f"{scene.selected[family]:,} selected" if scene.selected else "counting the selection…")
    if scene.look.view is View.RANKS:
        first_notes.append(priority_name(open_family.tokenizer))
    if not scene.live.is_counted:
        so_far = f"{cost.tokens:,} so far"
        if width >= _WIDTH_FOR_WORDS:
            so_far = f"counting… {so_far}"
        return joined([*first_notes, so_far, open_family.audit_note])
    notes = [scene.change_note(family), open_family.audit_note]
    if scene.limit is not None:
        notes.insert(0, limit_note(cost, scene.limit))
    if width < _WIDTH_FOR_WORDS:
        return joined([*first_notes, brief_cost(cost), *notes])
    return joined([*first_notes, summary(cost, totals.size, totals.costs, joined(notes))])


def aligned_notes(scene: Scene) -> list[str]:
    """What a pane's title would say, and the labels have no room for."""
    live = scene.live
    notes = []
    if not live.is_counted:
        notes.append(f"counting… {live.totals.size * 100 // max(len(live.buffer), 1)}%")
    elif scene.selected:
        notes.append("counts are the selection's")
    if live.is_counted and scene.limit is not None:
        notes.append(_tightest_fit(scene, scene.limit))
    for family, cost in zip(scene.families, live.totals.costs):
        if cost.lost:
            notes.append(f"{family.name}: {loss_note(cost.lost)}")
        if family.audit_note:
            notes.append(f"{family.name}: {family.audit_note}")
    return notes


def _tightest_fit(scene: Scene, limit: int) -> str:
    """How the family with the most tokens stands to the limit."""
    costs = scene.live.totals.costs
    costliest = max(range(len(costs)), key=lambda family: costs[family].tokens)
    return f"{scene.families[costliest].name}: {limit_note(costs[costliest], limit)}"


def disagreements_note(scene: Scene, noun: str) -> str:
    if len(scene.families) <= 1:
        return ""
    note = plural(scene.live.totals.disagreements, noun)
    return note if scene.live.is_counted else f"{note}…"


def text_notes(scene: Scene, split: str | None, room: int, *, is_sample: bool) -> str:
    """`room` is what the text's name leaves of its title. The name matters more than the size."""
    notes = []
    if split is not None:
        notes.append(f"split: {split or 'none'}")
    size = plural(len(scene.live.buffer), "byte")
    if is_sample:
        notes.append("type over it")
    elif len(size) + _TITLE_PUNCTUATION <= room:
        notes.append(size)
    return joined(notes)
