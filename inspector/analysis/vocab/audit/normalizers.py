"""Proofs that a text never comes out of the normalisers."""

from functools import cached_property
from itertools import pairwise

from inspector.analysis.vocab.audit import steps
from inspector.analysis.vocab.audit.report import SlotFinding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.normalizing import INERT, characters_written, rewritten, written_by_rules
from inspector.engine.spec import Charsmap, Prepend, Replace, Rewrite, Strip, Unicode
from inspector.engine.tokenizer import Tokenizer

# Some normalisers rewrite even `!`.
_LIKELY_INERT = (INERT, "0", "\u2603")


class NormalizerProver:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._spec = tokenizer.spec
        self._steps = tokenizer.spec.normalizers

    def of(self, text: str, *, continues: bool = False) -> SlotFinding | None:
        """The normalisers rewrite the text, and cannot make it out of any other.

        NFC turns `e` + U+0301 into `é`, so a slot that holds those two is dead.
        """
        later_rewrites = steps.rewrites_among(self._spec.splits)
        seen = steps.text_before(later_rewrites, text)
        if seen is None or (" " in seen and self._spec.model.space):
            return None
        # A slot that continues a word is also lost if a space is put in front of it, as BERT does with 中.
        needs_neighbour = continues and not later_rewrites
        wanted = self._inert + seen if needs_neighbour else seen
        if wanted in self._between_inerts(seen) or self._might_be_written(seen):
            return None
        return SlotFinding(Status.NORMALIZED_AWAY, reason=f"the normaliser rewrites it first, to “{self.inside(text)}”")

    def inside(self, text: str) -> str:
        """What becomes of a text in the middle of another, where nothing is stripped from its ends."""
        return self._between_inerts(text)[1:-1]

    def _between_inerts(self, text: str) -> str:
        return self._tokenizer.normalize(self._inert + text + self._inert, continued=True)

    @cached_property
    def _inert(self) -> str:
        for char in _LIKELY_INERT:
            if self._tokenizer.normalize(char * 2, continued=True) == char * 2:
                return char
        return INERT

    def _might_be_written(self, text: str) -> bool:
        """Whether the normalisers might put out a text, although they would rewrite it if it went in.

        A step that replaces `aa` by `a` rewrites `aa`, and yet makes it out of `aaaa`.
        """
        # Any part of a text in a Unicode form is in that form. So what a last form rewrites never comes out.
        last = self._steps[-1]
        if isinstance(last, Unicode) and rewritten(last, text) != text:
            return False
        if any(self._rules_keep_apart(left, right) for left, right in pairwise(text)):
            return False
        # One character that never comes out is proof enough: after lowercasing there is no `A`.
        changed = [char for char in text if self._changes_alone(char)]
        if changed:
            return self._ever_written.issuperset(changed)
        # What is left can be proved only if the steps do no more than put spaces around the text's characters, and none
        # of them could make those characters out of others.
        is_only_spaced = self.inside(text).replace(" ", "") == text.replace(" ", "")
        return not is_only_spaced or any(map(_makes_new_text, self._steps))

    def _changes_alone(self, char: str) -> bool:
        """Spaces that are put around it do not count."""
        return self.inside(char).strip(" ") != char.strip(" ")

    @cached_property
    def _ever_written(self) -> set[str]:
        return characters_written(self._steps)

    def _rules_keep_apart(self, left: str, right: str) -> bool:
        """Whether SentencePiece's rules never put out these two side by side, and no later step brings them together.

        A character that has a rule never passes as it is, so it comes out only as part of what some rule writes. If the
        rule for `,` writes `P,` and no other writes a comma, then `P` stands before every comma, and `),` is dead.
        """
        for at, step in enumerate(self._steps):
            if not isinstance(step, Charsmap) or rewritten(step, right) == right:
                continue
            if any(_may_join(later, left, right) for later in self._steps[at + 1 :]):
                continue
            written = self._written_by_rules[at]
            if not any(text.startswith(right) or left + right in text for text in written):
                return True
        return False

    @cached_property
    def _written_by_rules(self) -> dict[int, set[str]]:
        """By the place of the step."""
        return {at: written_by_rules(step) for at, step in enumerate(self._steps) if isinstance(step, Charsmap)}


def _may_join(step: Rewrite, left: str, right: str) -> bool:
    """Whether a step might make neighbours of two characters: by writing one, or by deleting what is between them."""
    match step:
        case Strip():
            return False
        case Prepend(text=written) | Replace(content=written):
            return not written or left in written or right in written
        case _:
            return True


def _makes_new_text(step: Rewrite) -> bool:
    match step:
        case Charsmap() | Replace() | Unicode(form="NFKC" | "NFKD"):
            return True
        case _:
            return False
