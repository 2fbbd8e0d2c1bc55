"""What the detail table's title says. Folded, the title is all there is, and gives the gist of the rows."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.compare.page import first_own_disagreement
from inspector.analysis.compare.subject import Subject, first_stage_that_differs
from inspector.ui.compare.detail_rows import Extract, cut_text
from inspector.ui.compare.scene import Scene

_MOST_NAMED = 2


class DetailTitle(NamedTuple):
    name: str
    # A narrow title sheds the last first.
    notes: list[str]
    colour: str


def open_title(scene: Scene, base: int, subject: Subject) -> DetailTitle:
    palette = scene.look.palette
    if not subject.disagreements:
        return DetailTitle(_place_name(scene), [f"byte {base + subject.span[0]:,}"], palette.muted)
    block = subject.block
    span = block.disagreements[subject.disagreements[0]]
    stage = first_stage_that_differs(block, span, scene.live.lineup.specials)
    notes = [block.kind(*span), f"first differs in the {stage}"]
    return DetailTitle(_disagreement_name(scene, base, subject), notes, palette.warning)


def folded_title(scene: Scene, base: int, subject: Subject, extracts: Sequence[Extract]) -> DetailTitle:
    palette = scene.look.palette
    for family, extract in zip(scene.families, extracts):
        if extract.flag:
            return DetailTitle(f"⚑ {family.name}", [extract.flag], palette.bad)
    if subject.disagreements:
        kind = subject.block.kind(*subject.block.disagreements[subject.disagreements[0]])
        notes = [kind.name.lower(), " vs ".join(_cuts(scene, extracts))]
        return DetailTitle(_disagreement_name(scene, base, subject), [": ".join(notes)], palette.warning)
    if not any(extract.ids for extract in extracts):
        return open_title(scene, base, subject)
    notes = [cut_text(scene.families[scene.active].tokenizer, extracts[scene.active], escaped=scene.look.escaped)]
    for family, extract in zip(scene.families, extracts):
        ids = extract.joined(" ", list(map(str, extract.ids)))
        notes.append(f"{family.name} {ids or '∅'}")
    return DetailTitle(_place_name(scene), list(filter(None, notes)), palette.muted)


def _place_name(scene: Scene) -> str:
    return "In the selection" if scene.has_selection else "At the cursor"


def _cuts(scene: Scene, extracts: Sequence[Extract]) -> list[str]:
    """Each way of cutting, with who cuts so: `4│7 (3 families)` and `47 (gpt2)`."""
    names_by_cut: dict[str, list[str]] = {}
    for family, extract in zip(scene.families, extracts):
        cut = cut_text(family.tokenizer, extract, escaped=scene.look.escaped)
        names_by_cut.setdefault(cut or "∅", []).append(family.name)
    cuts = []
    for cut, names in names_by_cut.items():
        who = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} families"
        cuts.append(f"{cut} ({who})")
    return cuts


def _disagreement_name(scene: Scene, base: int, subject: Subject) -> str:
    """With its place, as in "3 of 12", once the text before it is counted."""
    before = scene.live.totals_between(0, base)
    if before is None:
        return "Disagreement"
    place = before.disagreements + subject.disagreements[0] - first_own_disagreement(subject.block) + 1
    name = f"Disagreement {place:,} of {scene.live.totals.disagreements:,}"
    return name if scene.live.is_counted else f"{name}…"
