"""Turns a Spec's steps into stages, and joins stages into one function from text to records."""

from collections.abc import Callable, Sequence
from functools import partial

from inspector.engine.memo import Memo
from inspector.engine.spec import Charsmap, Prepend, Replace, Rewrite, Spec, Specials, Split, Strip, Translate, Unicode
from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.charsmap import CharsmapNormalizer
from inspector.engine.stages.rewrite import Prepender, Replacer, Rewriter, Stripper, Translator
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position, Rest, Stage
from inspector.engine.stages.unicode_forms import UnicodeNormalizer


def _rewriter(step: Rewrite) -> Rewriter:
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
            return CharsmapNormalizer(step)


def ending_in(encode_piece: Callable[[str], bytes]) -> Rest:
    """Splits leave empty pieces between their matches, and a model is never handed one."""

    def encode(piece: str) -> bytes:
        return encode_piece(piece) if piece else b""

    cached = Memo(encode)
    return Rest(lambda text, _: cached[text], cached)


def join(stages: Sequence[Stage], rest: Rest) -> Rest:
    for stage in reversed(stages):
        run = partial(stage.run, rest=rest)
        rest = Rest(run, Memo(partial(_run_piece, run)))
    return rest


def _run_piece(run: Callable[[str, Position], bytes], text: str) -> bytes:
    return run(text, Position.PIECE_START) if text else b""


class Stages:
    """In order: raw added tokens, normalisers, added tokens in normalised text, splits."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self.normalizers = [_rewriter(step) for step in spec.normalizers]
        self.splits = [Splitter(step) if isinstance(step, Split) else _rewriter(step) for step in spec.splits]
        marks_start = any(isinstance(s, Prepend) and s.only_at_start for s in (*spec.normalizers, *spec.splits))
        # Telling the start of the text from other starts bypasses the cache, so it is done only where it matters.
        self.opening = Position.TEXT_START if marks_start else Position.PIECE_START
        self._heads: dict[Specials, list[Stage]] = {"ordinary": [*self.normalizers]}

    def normalize(self, text: str, position: Position = Position.PIECE_START) -> str:
        for normalizer in self.normalizers:
            text = normalizer.rewrite(text, position)[0] if text else ""
        return text

    def before_splits(self, specials: Specials) -> list[Stage]:
        if specials not in self._heads:
            # With two tokens of one content, the later one wins.
            raw = {token.content: token for token in self._spec.added if token.stage == "raw"}
            late = {
                self.normalize(token.content) if token.stage == "normalized" else token.content: token
                for token in self._spec.added
                if token.stage != "raw"
            }
            late.pop("", None)
            matcher = partial(
                AddedTokens, parse_special=specials == "parse", longest_first=self._spec.longest_added_first
            )
            self._heads[specials] = [*([matcher(raw)] if raw else []), *self.normalizers]
            self._heads[specials] += [matcher(late)] if late else []
        return self._heads[specials]
