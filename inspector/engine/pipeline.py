"""Turns a Spec's steps into stages, and joins stages into one function from text to records."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile

from inspector.engine.memo import Memo
from inspector.engine.spec import (
    AddedToken,
    Charsmap,
    Prepend,
    Replace,
    Rewrite,
    Spec,
    Specials,
    Split,
    Step,
    Strip,
    Translate,
    Unicode,
)
from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.rewrite import Prepender, Replacer, Rewriter, Stripper, Translator
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position, Rest, Stage
from inspector.engine.stages.unicode_forms import UnicodeNormalizer


def rewriter_for(step: Rewrite) -> Rewriter:
    match step:
        case Unicode():
            return UnicodeNormalizer(step)
        case Translate():
            return Translator(step)
        case Replace():
            return Replacer(step)
        case Prepend():
            return Prepender(step)
        case Strip():
            return Stripper(step)
        case Charsmap():
            from inspector.engine.stages.charsmap import CharsmapNormalizer

            return CharsmapNormalizer(step)


def ending_in(encode_piece: Callable[[str], bytes]) -> Rest:
    """Splits leave empty pieces between their matches, and a model is never handed one."""

    def encode(piece: str) -> bytes:
        return encode_piece(piece) if piece else b""

    cached = Memo(encode)
    return Rest(lambda text, _: cached[text], cached)


def join(stages: Sequence[Stage], rest: Rest) -> Rest:
    """Built from the back: each stage is given all that follows it, with a cache in front."""
    for stage in reversed(stages):
        run = partial(stage.run, rest=rest)
        rest = Rest(run, Memo(partial(_run_piece, run)))
    return rest


def _run_piece(run: Callable[[str, Position], bytes], text: str) -> bytes:
    return run(text, Position.PIECE_START) if text else b""


def _splitting_stage(step: Step) -> Splitter | Rewriter:
    if isinstance(step, Split):
        return Splitter(step)
    return rewriter_for(step)


def _marks_text_start(step: Step) -> bool:
    return isinstance(step, Prepend) and step.only_at_start


def _splits_bytes(step: Step) -> bool:
    return isinstance(step, Split) and step.on_spelling


class Stages:
    """In order: raw added tokens, normalisers, added tokens in normalised text, splits."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._normalizers = [rewriter_for(step) for step in spec.normalizers]
        self.splits = [_splitting_stage(step) for step in spec.splits]
        # Telling the start of the text from other starts bypasses the cache, so it is done only where it matters.
        self.opening = Position.PIECE_START
        if any(map(_marks_text_start, (*spec.normalizers, *spec.splits))):
            self.opening = Position.TEXT_START
        self._before_splits: dict[Specials, list[Stage]] = {"ordinary": [*self._normalizers]}

    @property
    def reads_half_characters(self) -> bool:
        """Whether a split can cut a character, and hand it to something that takes text. The batch loop cannot."""
        from_first = list(dropwhile(lambda step: not _splits_bytes(step), self._spec.splits))
        stays_with_bytes = all(map(_splits_bytes, from_first)) and self._spec.model.byte_level
        return bool(from_first) and not stays_with_bytes

    def normalize(self, text: str, position: Position = Position.PIECE_START) -> str:
        for normalizer in self._normalizers:
            if text:
                text, _ = normalizer.rewrite(text, position)
        return text

    def in_order(self, specials: Specials, split_count: int | None = None) -> list[Stage]:
        """All that comes before the model, or else only up to some number of the splits."""
        return [*self.before_splits(specials), *self.splits[:split_count]]

    def before_splits(self, specials: Specials) -> list[Stage]:
        if specials not in self._before_splits:
            raw, late = self._added_tokens_by_text()
            self._before_splits[specials] = [
                *self._matching(raw, specials),
                *self._normalizers,
                *self._matching(late, specials),
            ]
        return self._before_splits[specials]

    def _added_tokens_by_text(self) -> tuple[dict[str, AddedToken], dict[str, AddedToken]]:
        """Those that are sought before the normalisers, and those after. Of two with one text, the later one wins."""
        raw = {}
        late = {}
        for token in self._spec.added:
            if token.stage == "raw":
                raw[token.content] = token
            elif token.stage == "normalized":
                late[self.normalize(token.content)] = token
            else:
                late[token.content] = token
        late.pop("", None)
        return raw, late

    def _matching(self, tokens: dict[str, AddedToken], specials: Specials) -> list[Stage]:
        if not tokens:
            return []
        return [AddedTokens(tokens, parse_special=specials == "parse", longest_first=self._spec.longest_added_first)]
