"""One tokenizer against reference ids."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.decode.paste import Paste
from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.files import Case
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.analysis.parity.rows import pair_rows
from inspector.analysis.parity.windows import Window
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress

# A diagnosis encodes its text some dozens of times, and a few mistakes explain any number of cases.
_CASES_DIAGNOSED = 100
# Texts are diagnosed whole until this many characters are spent, and after that only the short ones.
_CHARACTERS_DIAGNOSED = 100_000
_SHORT_TEXT = 500


class Mismatch(NamedTuple):
    name: str
    text: str
    add_special: bool
    # The first index at which the ids differ.
    at: int
    ours: list[int]
    theirs: list[int]
    # Empty unless it was diagnosed.
    reasons: Sequence[Reason] = ()
    # Whether a diagnosis was tried. One of a long case can fail.
    is_sampled: bool = False
    # For a long case, the part that the reasons are about.
    window: Window | None = None


class ParityCheck(NamedTuple):
    cases: int
    # A case of a corpus can have two: one with specials added, and one without.
    mismatches: list[Mismatch]
    # How pasted ids were read.
    notes: Sequence[str] = ()

    @property
    def agrees(self) -> bool:
        return not self.mismatches

    @property
    def identical(self) -> int:
        failed = {mismatch.name for mismatch in self.mismatches}
        return self.cases - len(failed)

    @property
    def undiagnosed(self) -> int:
        """The cases that differ, and for which no cause is given."""
        diagnosed = {mismatch.name for mismatch in self.mismatches if mismatch.reasons}
        return self.cases - self.identical - len(diagnosed)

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
    checker.diagnose_sample(no_progress)
    return ParityCheck(1, checker.mismatches)


def check_paste(
    tokenizer: Tokenizer, text: str, paste: Paste, specials: Specials = "parse", *, add_special: bool = False
) -> ParityCheck:
    """Each row of the pasted ids is a case."""
    encode = partial(tokenizer.encode, specials=specials, add_special=add_special)
    rows, notes = pair_rows(text, paste, encode)
    checker = _Checker(tokenizer, specials)
    for row in rows:
        checker.check(row.name, row.text, row.ids, add_special=add_special)
    checker.diagnose_sample(no_progress)
    return ParityCheck(len(rows), checker.mismatches, notes)


def check_cases(
    tokenizer: Tokenizer, cases: Sequence[Case], specials: Specials = "parse", progress: Progress = no_progress
) -> ParityCheck:
    """Every case is checked, and a sample of those that fail is diagnosed."""
    checker = _Checker(tokenizer, specials)
    for done, case in enumerate(cases):
        progress("checking", done, len(cases))
        checker.check(case.name, case.text, case.with_specials, add_special=True)
        checker.check(case.name, case.text, case.without_specials, add_special=False)
    checker.diagnose_sample(progress)
    return ParityCheck(len(cases), checker.mismatches)


class _Checker:
    def __init__(self, tokenizer: Tokenizer, specials: Specials) -> None:
        self._tokenizer = tokenizer
        self._specials: Specials = specials
        self._diagnoser = Diagnoser(tokenizer, specials)
        self._characters_left = _CHARACTERS_DIAGNOSED
        self.mismatches: list[Mismatch] = []

    def check(self, name: str, text: str, theirs: Sequence[int], *, add_special: bool) -> None:
        ours = self._tokenizer.encode(text, specials=self._specials, add_special=add_special)
        at = first_difference(ours, theirs)
        if at is not None:
            self.mismatches.append(Mismatch(name, text, add_special, at, ours, list(theirs)))

    def diagnose_sample(self, progress: Progress) -> None:
        failed = list(dict.fromkeys(mismatch.name for mismatch in self.mismatches))
        sample = set(_evenly_spaced(failed, _CASES_DIAGNOSED))
        places = [at for at, mismatch in enumerate(self.mismatches) if mismatch.name in sample]
        for done, at in enumerate(places):
            progress("diagnosing", done, len(places))
            self.mismatches[at] = self._diagnosed(self.mismatches[at])

    def _diagnosed(self, mismatch: Mismatch) -> Mismatch:
        text = mismatch.text
        if len(text) > max(self._characters_left, _SHORT_TEXT):
            reasons, window = self._diagnoser.diagnose_in_part(text, mismatch.theirs, add_special=mismatch.add_special)
            return mismatch._replace(reasons=reasons, is_sampled=True, window=window)
        self._characters_left -= len(text)
        reasons = self._diagnoser.diagnose(text, mismatch.theirs, add_special=mismatch.add_special)
        return mismatch._replace(reasons=reasons, is_sampled=True)


def _evenly_spaced(names: list[str], most: int) -> list[str]:
    """A corpus tends to keep like cases together, so its first ones would show only some of the causes.

    >>> _evenly_spaced(list("abcdefg"), 3)
    ['a', 'd', 'g']
    """
    if len(names) <= most:
        return names
    return [names[step * (len(names) - 1) // (most - 1)] for step in range(most)]
