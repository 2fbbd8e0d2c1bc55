"""One tokenizer against reference ids."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.files import Case
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress


class Mismatch(NamedTuple):
    name: str
    text: str
    add_special: bool
    # The first index at which the ids differ.
    at: int
    ours: list[int]
    theirs: list[int]
    reasons: list[Reason]


class ParityCheck(NamedTuple):
    cases: int
    # A case of a corpus can have two: one with specials added, and one without.
    mismatches: list[Mismatch]

    @property
    def agrees(self) -> bool:
        return not self.mismatches

    @property
    def identical(self) -> int:
        failed = {mismatch.name for mismatch in self.mismatches}
        return self.cases - len(failed)

    @property
    def cases_by_cause(self) -> dict[Cause, int]:
        """The commonest comes first, and equals are in alphabetical order."""
        blamed = set()
        for mismatch in self.mismatches:
            for reason in mismatch.reasons:
                blamed.add((reason.cause, mismatch.name))
        counts = Counter(cause for cause, _name in sorted(blamed))
        return dict(counts.most_common())


def check_text(
    tokenizer: Tokenizer, text: str, theirs: Sequence[int], specials: Specials = "parse", *, add_special: bool = False
) -> ParityCheck:
    checker = _Checker(tokenizer, specials)
    checker.check("text", text, theirs, add_special=add_special)
    return ParityCheck(1, checker.mismatches)


def check_cases(
    tokenizer: Tokenizer, cases: Sequence[Case], specials: Specials = "parse", progress: Progress = no_progress
) -> ParityCheck:
    checker = _Checker(tokenizer, specials)
    for done, case in enumerate(cases):
        progress("checking", done, len(cases))
        checker.check(case.name, case.text, case.with_specials, add_special=True)
        checker.check(case.name, case.text, case.without_specials, add_special=False)
    return ParityCheck(len(cases), checker.mismatches)


class _Checker:
    def __init__(self, tokenizer: Tokenizer, specials: Specials) -> None:
        self._tokenizer = tokenizer
        self._specials: Specials = specials
        self._diagnoser = Diagnoser(tokenizer, specials)
        self.mismatches: list[Mismatch] = []

    def check(self, name: str, text: str, theirs: Sequence[int], *, add_special: bool) -> None:
        ours = self._tokenizer.encode(text, specials=self._specials, add_special=add_special)
        at = first_difference(ours, theirs)
        if at is None:
            return
        reasons = self._diagnoser.diagnose(text, theirs, add_special=add_special)
        self.mismatches.append(Mismatch(name, text, add_special, at, ours, list(theirs), reasons))
