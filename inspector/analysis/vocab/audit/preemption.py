"""The proof that an added token always takes part of a slot's text, before the model can see it.

GPT-NeoX has an added token for two spaces. Wherever two spaces stand, the search for added tokens either finds that
one, or has found another that overlaps it. Both ways a token takes some of the two, so what is left for the model never
holds two spaces, and the slot for a line break and eight of them is dead.

That needs three things:

- The token is never passed over. A special one is, when specials are text, and so is a `single_word` one inside a word.
- No token that can be passed over can overlap it, for the search goes on from the end of such a token.
- No later step can make its text: lowercasing makes `ab` out of `AB`, after the search for raw tokens.

`lstrip` and `rstrip` only take more. With specials as "ordinary" there are no added tokens, and the proof says nothing.
"""

from functools import cached_property

from inspector.analysis.vocab.audit import steps
from inspector.analysis.vocab.audit.report import SlotFinding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.spec import AddedToken
from inspector.engine.tokenizer import Tokenizer


class Preemption:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._spec = tokenizer.spec
        self._verdicts: dict[AddedToken, bool] = {}

    def of(self, text: str) -> SlotFinding | None:
        for sought, token in self._never_passed_over.items():
            if sought in text and self._is_always_taken(token):
                status = Status.DUPLICATE if sought == text else Status.SPLIT_BLOCKED
                return SlotFinding(status, reason=f"added token {token.id} is cut out of the text first")
        return None

    def _sought(self, token: AddedToken) -> str:
        if token.stage == "normalized":
            return self._tokenizer.normalize(token.content)
        return token.content

    @cached_property
    def _never_passed_over(self) -> dict[str, AddedToken]:
        """By the text that is sought. The longest come first, as they do in the search."""
        tokens = {self._sought(token): token for token in self._spec.added if not _can_be_passed_over(token)}
        return {sought: tokens[sought] for sought in sorted(tokens, key=len, reverse=True) if sought}

    def _is_always_taken(self, token: AddedToken) -> bool:
        if token not in self._verdicts:
            self._verdicts[token] = not self._can_be_hidden(token) and not self._can_be_made_later(token)
        return self._verdicts[token]

    def _can_be_hidden(self, token: AddedToken) -> bool:
        sought = self._sought(token)
        for other in filter(_can_be_passed_over, self._spec.added):
            in_same_search = (other.stage == "raw") == (token.stage == "raw")
            if in_same_search and _can_start_within(sought, self._sought(other)):
                return True
        return False

    def _can_be_made_later(self, token: AddedToken) -> bool:
        sought = self._sought(token)
        if len(sought.encode()) > 1 and steps.drops_text_first(self._tokenizer):
            return True
        later = steps.rewrites_among(self._spec.splits)
        if token.stage == "raw":
            later = [*self._spec.normalizers, *later]
        if " " in sought:
            # A model that marks spaces takes a typed ▁ for one.
            return bool(later or self._spec.model.space)
        return not all(map(steps.only_writes_spaces, later))


def _can_be_passed_over(token: AddedToken) -> bool:
    return token.special or token.single_word


def _can_start_within(text: str, other: str) -> bool:
    """
    >>> _can_start_within("bc", "ab"), _can_start_within("ab", "bc")
    (True, False)
    """
    endings = (other[at:] for at in range(len(other)))
    return any(ending.startswith(text) or text.startswith(ending) for ending in endings)
