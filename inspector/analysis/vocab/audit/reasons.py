"""Proofs that a slot is dead. Each gives a finding only when it holds for every text."""

from functools import cached_property
from itertools import pairwise

from inspector.analysis.vocab.audit.report import Finding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.models import BpeEncoder, UnigramEncoder
from inspector.engine.spec import JOINT, Charsmap, Prepend, Replace, Split, Unicode
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position
from inspector.engine.tokenizer import Tokenizer

# A character that no normaliser changes or joins to its neighbours.
_INERT = "!"


class Prover:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._encoder = tokenizer.encoder
        self._spec = tokenizer.spec

    @cached_property
    def merge_results(self) -> list[str]:
        """What each merge makes, in order of rank."""
        model = self._encoder.model
        pairs = (merge.partition(JOINT) for merge in getattr(model, "merges", None) or ())
        return [left + right.removeprefix(model.continuing) for left, _, right in pairs]

    @cached_property
    def _made_by_a_merge(self) -> set[str]:
        return set(self.merge_results)

    @cached_property
    def sees_space_marks(self) -> bool:
        """Whether a step writes ▁ for a space. The proofs read a slot's ▁ as a space, so they would not hold."""
        mark, steps = self._spec.model.space, (*self._spec.normalizers, *self._spec.splits)
        return bool(mark) and any(isinstance(step, Replace) and step.content == mark for step in steps)

    def _listed(self, symbols: list[str]) -> str:
        vocabulary = self._tokenizer.vocabulary
        shown = (vocabulary.bytes_of_entry(symbol).decode(errors="backslashreplace") for symbol in symbols[:8])
        return " + ".join(f"“{text}”" for text in shown) + (" + …" if len(symbols) > 8 else "")

    def by_model(self, id: int, entry: str) -> Finding | None:
        """The model does not give the entry for the entry's own spelling, so it gives it for none."""
        encoder = self._encoder
        if isinstance(encoder, UnigramEncoder) and len(path := encoder.best_path(entry)) > 1:
            better = [encoder.model.entries[part] if part is not None else "?" for part, _ in path]
            return Finding(Status.SHADOWED, reason=f"the path {self._listed(better)} always scores higher")
        if not isinstance(encoder, BpeEncoder):
            return None
        if len(symbols := encoder.merge(encoder.entry_symbols(entry))) == 1:
            return None
        # In a rank file a token's merge is the last step of merging its own bytes, so here there is none.
        halves = ((entry[:at], entry[at:]) for at in range(1, len(entry)) if encoder.model.scores)
        if entry in self._made_by_a_merge or any(a in encoder.ids and b in encoder.ids for a, b in halves):
            reason = f"a merge makes it, but earlier ones always win and stop at {self._listed(symbols)}"
            return Finding(Status.SHADOWED, reason=reason)
        return Finding(Status.NO_MERGE, reason=f"no merge makes it; merging stops at {self._listed(symbols)}")

    def by_split(self, text: str, *, continues: bool) -> Finding | None:
        """A slot that `continues` a word needs some character before it in its piece."""
        steps = self._spec.splits
        for at, splitter in enumerate(self._tokenizer.stages.splits):
            later = [step for step in steps[at:] if not isinstance(step, Split)]
            # A later step may put a space in front; what else it might do is not worth following.
            spaces_only = all(isinstance(s, Prepend | Replace) and self._writes_a_space(s) for s in later)
            if isinstance(splitter, Splitter) and not splitter.step.on_spelling and spaces_only:
                inner = text.removeprefix(" ") if later else text
                if not (later and " " in inner) and self._always_cuts(splitter, inner, continues):
                    return Finding(Status.SPLIT_BLOCKED)
        return None

    @staticmethod
    def _writes_a_space(step: Prepend | Replace) -> bool:
        return (step.text if isinstance(step, Prepend) else step.content) == " "

    @staticmethod
    def _always_cuts(splitter: Splitter, text: str, continues: bool) -> bool:
        step, shape = splitter.step, splitter.shape
        if any(splitter.keeps_apart(a, b) and splitter.always_cuts(a, b) for a, b in pairwise(text)):
            return True
        if step.behavior not in ("isolate", "remove") or not any(shape.always_matches[char] for char in text):
            return False
        is_removed = step.behavior == "remove" and not step.invert
        return is_removed or not shape.could_hold(text, after_something=continues)

    def _normalized(self, text: str) -> str:
        return self._tokenizer.stages.normalize(text, Position.MIDDLE)

    @cached_property
    def _producible(self) -> set[str]:
        """Every character that comes out of the normalisers for some character that goes in."""
        return set(
            self._normalized(_INERT.join(map(chr, (*range(0xD800), *range(0xE000, 0x20000), *range(0x2F800, 0x2FB00)))))
        )

    def by_normalizer(self, text: str, *, continues: bool) -> Finding | None:
        steps, result = self._spec.normalizers, self._normalized(_INERT + text + _INERT)
        if _INERT * continues + text in result:
            return None
        # Any part of a text in a Unicode form is in that form. Other steps can make what they would also rewrite.
        if not isinstance(steps[-1], Unicode):
            changed = [
                char for char in text if self._normalized(_INERT + char + _INERT)[1:-1].strip(" ") != char.strip(" ")
            ]
            depends_on_context = any(isinstance(step, Charsmap | Replace) for step in steps)
            if self._producible.issuperset(changed) if changed else depends_on_context:
                return None
        return Finding(Status.NORMALIZED_AWAY, reason=f"the normaliser rewrites it first, to “{result[1:-1]}”")
