"""Proofs that a slot is dead. Each gives a finding only when it holds for every text, and otherwise None.

For a slot to be emitted, its text has to come out of the normalisers, escape the added tokens, lie within one piece,
and then be chosen by the model. Each proof shows that one of these can never happen.
"""

from collections.abc import Sequence
from functools import cached_property

from inspector.analysis.vocab.audit.report import SlotFinding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.normalizing import INERT, characters_written, rewritten
from inspector.engine.spec import AddedToken, Charsmap, Prepend, Replace, Rewrite, Split, Unicode
from inspector.engine.splitting import never_leaves_whole
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.common import UNMARK_SPACES

_SYMBOLS_QUOTED = 8


class Prover:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = tokenizer.vocabulary
        self._spec = tokenizer.spec

    # The model

    def by_model(self, entry: str) -> SlotFinding | None:
        """If the model does not give an entry for the entry's own spelling, it gives it for no text.

        BPE: say `abc` alone ends as `ab` + `c`. To come out of `xabcy` whole, it must be built by merges that stay
        within its edges. Those come in the same order as without `x` and `y`, so they too end at `ab` + `c`.

        Unigram: say `a` + `b` scores higher than `ab`. Then any path through `ab` is beaten by the same path through
        `a` + `b`.

        This is about merging and scoring only. The caller allows for a model that looks whole pieces up first.
        """
        parts = self._vocabulary.parts_of_entry(entry)
        if len(parts) == 1:
            return None
        quoted = self._quoted(parts)
        if not self._vocabulary.has_merges:
            return SlotFinding(Status.SHADOWED, reason=f"the path {quoted} always scores higher")
        if self._has_a_merge(entry):
            reason = f"a merge makes it, but earlier ones always win and stop at {quoted}"
            return SlotFinding(Status.SHADOWED, reason=reason)
        return SlotFinding(Status.NO_MERGE, reason=f"no merge makes it; merging stops at {quoted}")

    def _has_a_merge(self, entry: str) -> bool:
        if entry in self._made_by_listed_merges:
            return True
        # In a rank file a token's merge is the last one of merging its own bytes, so here there is none.
        if not self._spec.model.scores:
            return False
        # With scores, any two entries that spell a third one merge.
        known = self._vocabulary.entry_ids
        halves = [(entry[:at], entry[at:]) for at in range(1, len(entry))]
        return any(left in known and right in known for left, right in halves)

    @cached_property
    def _made_by_listed_merges(self) -> set[str]:
        merges = self._vocabulary.merges
        return set(merges.listed_results()) if merges else set()

    def _quoted(self, symbols: Sequence[str | None]) -> str:
        quoted = []
        for symbol in symbols[:_SYMBOLS_QUOTED]:
            data = self._vocabulary.bytes_of_symbol(symbol or "?")
            quoted.append(f"“{data.decode(errors='backslashreplace')}”")
        if len(symbols) > _SYMBOLS_QUOTED:
            quoted.append("…")
        return " + ".join(quoted)

    # The stages before the model

    def before_model(self, text: str, *, continues: bool = False) -> SlotFinding | None:
        """No piece ever holds the text. A slot that `continues` a word needs a character before it in its piece."""
        if " " in text and self._writes_space_marks:
            return None
        if finding := self._by_normalizer(text, continues=continues):
            return finding
        # Where bytes are dropped before merging, the halves of a slot need not be neighbours in the text.
        if len(text) > 1 and self._drops_bytes_first:
            return None
        return self._by_split(text, continues=continues)

    @cached_property
    def _writes_space_marks(self) -> bool:
        """Whether a step writes ▁ for a space. The proofs read a slot's ▁ as a space, so they would not hold."""
        mark = self._spec.model.space
        if not mark:
            return False
        steps = (*self._spec.normalizers, *self._spec.splits)
        return any(isinstance(step, Replace) and step.content == mark for step in steps)

    @cached_property
    def _drops_bytes_first(self) -> bool:
        merges = self._vocabulary.merges
        return bool(merges and merges.model.drop_before_merging and self._vocabulary.bytes_without_slot)

    def _by_split(self, text: str, *, continues: bool) -> SlotFinding | None:
        """No token crosses the edge of a piece, so it is enough that one split always cuts through the text.

        Qwen cuts out each digit alone, so a slot `12` would be dead.
        """
        steps = self._spec.splits
        for at, step in enumerate(steps):
            if not isinstance(step, Split) or step.on_spelling:
                continue
            later_rewrites = [later for later in steps[at:] if not isinstance(later, Split)]
            seen = _text_before(later_rewrites, text)
            if seen is not None and never_leaves_whole(step, seen, after_something=continues):
                return SlotFinding(Status.SPLIT_BLOCKED)
        return None

    def _by_normalizer(self, text: str, *, continues: bool) -> SlotFinding | None:
        """The normalisers rewrite the text, and cannot make it out of any other.

        NFC turns `e` + U+0301 into `é`, so a slot that holds those two is dead.
        """
        result = self._normalized_inside(text)
        # A slot that continues a word is also lost if a space is put in front of it, as BERT does with 中.
        wanted = INERT + text if continues else text
        if wanted in result or self._might_be_written(text):
            return None
        return SlotFinding(Status.NORMALIZED_AWAY, reason=f"the normaliser rewrites it first, to “{result[1:-1]}”")

    def _might_be_written(self, text: str) -> bool:
        """Whether the normalisers might put out a text, although they would rewrite it if it went in.

        A step that replaces `aa` by `a` rewrites `aa`, and yet makes it out of `aaaa`.
        """
        steps = self._spec.normalizers
        # Any part of a text in a Unicode form is in that form. So what a last form rewrites never comes out.
        last = steps[-1]
        if isinstance(last, Unicode) and rewritten(last, text) != text:
            return False
        # One character that never comes out is proof enough: after lowercasing there is no `A`.
        changed = [char for char in text if self._changes_alone(char)]
        if changed:
            return self._ever_written.issuperset(changed)
        # What is left can be proved only if the steps do no more than put spaces around the text's characters, and none
        # of them could make those characters out of others.
        is_only_spaced = self._normalized_inside(text)[1:-1].replace(" ", "") == text.replace(" ", "")
        return not is_only_spaced or any(map(_makes_new_text, steps))

    def _changes_alone(self, char: str) -> bool:
        """Spaces that are put around it do not count."""
        result = self._normalized_inside(char)[1:-1]
        return result.strip(" ") != char.strip(" ")

    def _normalized_inside(self, text: str) -> str:
        """With an inert character on each side, so that nothing is stripped from its ends."""
        return self._tokenizer.normalize(INERT + text + INERT, continued=True)

    @cached_property
    def _ever_written(self) -> set[str]:
        return characters_written(self._spec.normalizers)

    def by_added_token(self, text: str) -> SlotFinding | None:
        """The text holds an added token that is always matched, and so never reaches the model in one piece."""
        for token in self._vocabulary.added.values():
            if token.content in text and self._always_matches(token):
                status = Status.DUPLICATE if token.content == text else Status.SPLIT_BLOCKED
                return SlotFinding(status, reason=f"added token {token.id} is cut out of the text first")
        return None

    def _always_matches(self, token: AddedToken) -> bool:
        if token.special or token.single_word or token.stage == "normalized":
            return False
        if token.stage == "verbatim":
            return True
        # It is sought before the normalisers run, so they must not be able to make it: lowercasing makes `ab` of `AB`.
        steps = self._spec.normalizers
        only_writes_spaces = all(step == UNMARK_SPACES or step == Prepend(" ") for step in steps)
        return not steps or (only_writes_spaces and " " not in token.content)


def _makes_new_text(step: Rewrite) -> bool:
    match step:
        case Charsmap() | Replace() | Unicode(form="NFKC" | "NFKD"):
            return True
        case _:
            return False


def _text_before(rewrites: Sequence[Rewrite], text: str) -> str | None:
    """The part of a slot's text that must have been in the piece before some rewrites, or None if that is not known.

    They may have put a space in front; what else they might do is not worth following.
    """
    if not rewrites:
        return text
    rest = text.removeprefix(" ")
    if " " in rest or not all(map(_writes_a_space, rewrites)):
        return None
    return rest


def _writes_a_space(step: Rewrite) -> bool:
    match step:
        case Prepend(text=" ") | Replace(content=" "):
            return True
        case _:
            return False
