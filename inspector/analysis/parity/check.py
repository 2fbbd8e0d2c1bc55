"""One tokenizer against reference ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspector.analysis.decode.decoding import first_difference
from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.files import Case
from inspector.analysis.parity.mistakes import Reason
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer


class Mismatch(NamedTuple):
    name: str
    text: str
    add_special: bool
    at: int
    ours: list[int]
    theirs: list[int]
    reasons: list[Reason]


class Checker:
    def __init__(self, tokenizer: Tokenizer, specials: Specials = "parse") -> None:
        self._tokenizer = tokenizer
        self._specials: Specials = specials
        self._diagnoser = Diagnoser(tokenizer, specials)

    def check(self, name: str, text: str, theirs: Sequence[int], *, add_special: bool) -> Mismatch | None:
        ours = self._tokenizer.encode(text, specials=self._specials, add_special=add_special)
        if (at := first_difference(ours, theirs)) is None:
            return None
        reasons = self._diagnoser.diagnose(text, theirs, add_special=add_special)
        return Mismatch(name, text, add_special, at, ours, list(theirs), reasons)

    def check_all(self, cases: Iterable[Case]) -> list[Mismatch]:
        results = (
            self.check(case.name, case.text, theirs, add_special=add_special)
            for case in cases
            for add_special, theirs in ((True, case.with_specials), (False, case.without_specials))
        )
        return [mismatch for mismatch in results if mismatch]
