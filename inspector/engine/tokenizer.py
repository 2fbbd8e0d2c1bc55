"""A `Spec`, ready to run."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import get_args

import msgspec

from inspector.engine import cuts
from inspector.engine.decode import StreamDecoder
from inspector.engine.loss import LossMeter
from inspector.engine.models import Encoder, encoder_for
from inspector.engine.pipeline import Stages, ending_in, join
from inspector.engine.records import record
from inspector.engine.spec import Spec, Specials
from inspector.engine.stages.stage import Position, Rest
from inspector.engine.tokens import Tokens, kept_ids
from inspector.engine.vocabulary import Vocabulary
from inspector.errors import EncodingFailed, TokviewError

_BLOCK = 16_384


class Tokenizer:
    def __init__(self, spec: Spec, name: str = "tokenizer", encoder: Encoder | None = None) -> None:
        self.name = name
        self.spec = spec
        # What the user should know on opening it.
        self.notes = [spec.source.note] if spec.source.note else []
        self.stages = Stages(spec)
        self.encoder = encoder or encoder_for(spec.model)
        self.vocabulary = Vocabulary(spec, self.encoder)
        self.loss = LossMeter(partial(self.records, specials="ordinary"), self.vocabulary, spec.model.unknown_id)
        self._pipelines: dict[Specials, Rest] = {}

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self.vocabulary.size} slots>"

    def __reduce__(self) -> tuple[Callable[..., "Tokenizer"], tuple[object, ...]]:
        """A tokenizer reaches a job's process as its Spec, without its caches."""
        return _unpickled, (msgspec.msgpack.encode(self.spec), self.name, self.notes)

    def encode(self, text: str, *, specials: Specials = "parse", add_special: bool = False) -> list[int]:
        """The ids of `text`.

        `specials` says which added tokens match in the text: all ("parse"), those not marked special ("text"), or
        none ("ordinary"). `add_special` adds what the tokenizer adds itself, such as BOS.
        """
        return kept_ids(self._all_records(text, specials, add_special))

    def tokenize(self, text: str, *, specials: Specials = "parse", add_special: bool = False) -> Tokens:
        """The same tokens as `encode`, each with its bytes and its place in the text."""
        return Tokens(self._all_records(text, specials, add_special), self.vocabulary)

    def decode(self, ids: Iterable[int]) -> str:
        stream = self.stream()
        return stream.add_tokens(ids) + stream.flush()

    def stream(self) -> StreamDecoder:
        return StreamDecoder(self.spec, self.vocabulary, self.stages.normalize)

    def records(self, text: str, specials: Specials = "parse", *, continued: bool = False) -> bytes:
        """The records of a whole text, or of one that is `continued` from a cut."""
        if not text:
            return b""
        pipeline = self._pipelines.get(specials) or self._pipeline(specials)
        try:
            return pipeline.run(text, Position.MIDDLE if continued else self.stages.opening)
        except TokviewError as error:
            raise EncodingFailed(self.name, str(error)) from None

    def framed(self, records: bytes, *, start: bool, end: bool) -> bytes:
        """Put the tokens that the tokenizer adds itself at the start, the end or both."""
        before = [record(id, 0) for id in self.spec.prefix_ids if start]
        return b"".join([*before, records, *(record(id, 0) for id in self.spec.suffix_ids if end)])

    def cut_test(self, specials: Specials) -> cuts.CutTest:
        stages = [*self.stages.before_splits(specials), *self.stages.splits]
        return partial(cuts.is_cut, stages, self.encoder.keeps_apart)

    def _all_records(self, text: str, specials: Specials, add_special: bool) -> bytes:
        if specials not in self._pipelines:
            self._pipeline(specials)
        if not text.isascii():
            _refuse_surrogates(text)
        if len(text) <= _BLOCK:
            records = self.records(text, specials)
        else:
            # Small blocks keep the lists of pieces in the processor's cache, and most of them are pure ASCII.
            parts = enumerate(cuts.blocks(self.cut_test(specials), [text], _BLOCK))
            records = b"".join([self.records(block, specials, continued=index > 0) for index, block in parts])
        return self.framed(records, start=True, end=True) if add_special else records

    def _pipeline(self, specials: Specials) -> Rest:
        if specials not in get_args(Specials):
            raise TokviewError(f"specials must be 'parse', 'text' or 'ordinary', not {specials!r}")
        self._pipelines[specials] = join(self.stages.before_splits(specials), self._from_splits)
        return self._pipelines[specials]

    @cached_property
    def _from_splits(self) -> Rest:
        by_piece = ending_in(self.encoder.encode)
        if words := self.encoder.word_pattern():
            by_word = by_piece.cached.__getitem__
            by_piece = ending_in(lambda piece: b"".join(map(by_word, words.findall(piece))))
        return join(self.stages.splits, by_piece)


def _unpickled(packed_spec: bytes, name: str, notes: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(msgspec.msgpack.decode(packed_spec, type=Spec), name)
    tokenizer.notes = notes
    return tokenizer


def _refuse_surrogates(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise TokviewError(f"character {error.start} of the text is a lone surrogate, which has no UTF-8") from None
