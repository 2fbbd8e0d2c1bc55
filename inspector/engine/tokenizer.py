"""A `Spec`, ready to run and to be asked how it works."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from inspector.engine import cuts
from inspector.engine.bulk import is_bulk
from inspector.engine.decode import StreamDecoder
from inspector.engine.loss import LossMeter
from inspector.engine.models import BpeEncoder, Encoder, encoder_for
from inspector.engine.packed_spec import packed, unpacked
from inspector.engine.pieces import Piece, PieceRecorder
from inspector.engine.pipeline import Stages, ending_in, join
from inspector.engine.records import record
from inspector.engine.spec import Spec, Specials
from inspector.engine.stages.stage import Position, Rest
from inspector.engine.tokens import Tokens, kept_ids
from inspector.engine.traces import AddedTrace, ModelTrace
from inspector.engine.vocabulary import Vocabulary
from inspector.errors import EncodingFailed, TokviewError

if TYPE_CHECKING:
    from inspector.engine.batch.pipeline import BatchPipeline

# A longer text is encoded in blocks of about this many characters, which bounds the memory that it takes.
BLOCK = 1 << 19
_SPECIALS = get_args(Specials)


class Tokenizer:
    def __init__(self, spec: Spec, name: str = "tokenizer", *, _encoder: Encoder | None = None) -> None:
        """`_encoder` is how a variant is handed the model's tables."""
        self.name = name
        # The file or folder that it was opened by, if any. Two of those may have one name.
        self.path = ""
        self.spec = spec
        # What the user should know on opening it.
        self.notes = [spec.source.note] if spec.source.note else []
        self._stages = Stages(spec)
        self._encoder = _encoder or encoder_for(spec.model)
        self.vocabulary = Vocabulary(spec, self._encoder)
        self.loss = LossMeter(partial(self.records, specials="ordinary"), self.vocabulary, spec.model.unknown_id)
        self._pipelines: dict[Specials, Rest] = {}
        # Set by `with_first_merges`. It is the one thing about a tokenizer that its Spec does not say.
        self._merges_kept: int | None = None

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name}: {self.vocabulary.size} slots>"

    def __reduce__(self) -> tuple[Callable[..., "Tokenizer"], tuple[object, ...]]:
        """A tokenizer reaches a job's process as its Spec, without its caches."""
        return _unpickled, (packed(self.spec), self.name, self.path, self.notes, self._merges_kept)

    # Encoding and decoding

    def encode(self, text: str, *, specials: Specials = "parse", add_special: bool = False) -> list[int]:
        """The ids of `text`.

        `specials` says which added tokens match in the text: all ("parse"), those not marked special ("text"), or
        none ("ordinary"). `add_special` adds what the tokenizer adds itself, such as BOS.
        """
        return kept_ids(self._all_records(text, specials, add_special=add_special))

    def tokenize(self, text: str, *, specials: Specials = "parse", add_special: bool = False) -> Tokens:
        """The same tokens as `encode`, each with its bytes and its place in the text."""
        return Tokens(self._all_records(text, specials, add_special=add_special), self.vocabulary)

    def decode(self, ids: Iterable[int]) -> str:
        stream = self.stream()
        return stream.add_tokens(ids) + stream.flush()

    def stream(self) -> StreamDecoder:
        return StreamDecoder(self.spec, self.vocabulary, self.normalize)

    def records(self, text: str, specials: Specials = "parse", *, continued: bool = False) -> bytes:
        """The records of a whole text, or of one that is `continued` from a cut."""
        if is_bulk(_checked_size(text)):
            (records,) = self.batch_records([text], specials, continued=[continued])
            return records
        return self.plain_records(text, specials, continued=continued)

    def records_of_all(
        self, texts: Sequence[str], specials: Specials = "parse", *, continued: Sequence[bool] = ()
    ) -> list[bytes]:
        """The same for each of many texts, and far quicker. `continued` is empty, or has a value for each."""
        if is_bulk(sum(map(_checked_size, texts))):
            return self.batch_records(texts, specials, continued=continued)
        return self._each_plainly(texts, specials, continued)

    # The two loops, which give the same records. They take a text on trust to have no lone surrogate.

    def plain_records(self, text: str, specials: Specials = "parse", *, continued: bool = False) -> bytes:
        if not text:
            return b""
        pipeline = self._pipelines.get(specials) or self._build_pipeline(specials)
        try:
            return pipeline.run(text, Position.MIDDLE if continued else self._stages.opening)
        except TokviewError as error:
            raise EncodingFailed(self.name, str(error)) from None

    def batch_records(
        self, texts: Sequence[str], specials: Specials = "parse", *, continued: Sequence[bool] = ()
    ) -> list[bytes]:
        _check_specials(specials)
        if self._stages.reads_half_characters:
            return self._each_plainly(texts, specials, continued)
        try:
            return self._batch.records(texts, specials, continued).as_bytes()
        except TokviewError as error:
            raise EncodingFailed(self.name, str(error)) from None

    def _each_plainly(self, texts: Sequence[str], specials: Specials, continued: Sequence[bool]) -> list[bytes]:
        each = zip(texts, continued or [False] * len(texts))
        return [self.plain_records(text, specials, continued=goes_on) for text, goes_on in each]

    # Parts of a text

    def framed(self, records: bytes, *, start: bool, end: bool) -> bytes:
        """Put the tokens that the tokenizer adds itself at the start, the end or both."""
        before = _without_width(self.spec.prefix_ids) if start else b""
        after = _without_width(self.spec.suffix_ids) if end else b""
        return b"".join([before, records, after])

    def cut_test(self, specials: Specials) -> cuts.CutTest:
        return partial(cuts.is_cut, self._stages.in_order(specials), self._encoder.keeps_apart)

    # Looking inside

    def normalize(self, text: str, *, continued: bool = False) -> str:
        """The text after the normalisers. One that is `continued` from other text gets no dummy prefix."""
        return self._stages.normalize(text, Position.MIDDLE if continued else Position.PIECE_START)

    def pieces(
        self, text: str, specials: Specials = "parse", *, by_word: bool = False, split_count: int | None = None
    ) -> list[Piece]:
        """The added tokens in a text, and the pieces that the model is handed.

        With `by_word`, a piece is also cut at the spaces that no entry spans, which changes no id.
        With a `split_count`, these are the pieces after only that many of the Spec's `splits`.
        """
        if not text:
            return []
        recorder = PieceRecorder(self._encoder.word_pattern() if by_word else None)
        pipeline = join(self._stages.in_order(specials, split_count), ending_in(recorder.encode))
        records = pipeline.run(text, self._stages.opening)
        return recorder.pieces_in(records, self.vocabulary.added)

    def trace(self, piece: Piece) -> ModelTrace:
        """How one of `pieces` becomes its ids. This takes time in proportion to the square of its length."""
        if piece.added_id is not None:
            return AddedTrace([piece.added_id], symbols=[])
        return self._encoder.trace(piece.text)

    # Variants. Each has caches of its own.

    def variant(self, *, name: str | None = None, **changes: object) -> "Tokenizer":
        """This tokenizer with other values for some fields of its Spec, as in `variant(splits=())`.

        It shares the model's tables, and so costs little, unless `model` is among the changes.
        """
        spec = replace(self.spec, **changes)
        if spec.model is self.spec.model:
            return self._relative(spec, name, self._encoder, self._merges_kept)
        model = spec.model.without_shortcuts()
        spec = replace(spec, model=model)
        return self._relative(spec, name, encoder_for(model), merges_kept=None)

    def with_first_merges(self, count: int) -> "Tokenizer":
        """This tokenizer as it was after learning `count` merges. Short of them all, it looks up no whole pieces."""
        table = self.vocabulary.merges
        if table is None or count >= len(table.ranks_in_order):
            return self
        encoder = BpeEncoder(table, limit=table.ranks_in_order[count])
        return self._relative(self.spec, self.name, encoder, count)

    def _relative(self, spec: Spec, name: str | None, encoder: Encoder, merges_kept: int | None) -> "Tokenizer":
        relative = Tokenizer(spec, name or self.name, _encoder=encoder)
        relative.path = self.path
        relative.notes = self.notes
        relative._merges_kept = merges_kept
        return relative

    # The pipeline

    def _all_records(self, text: str, specials: Specials, *, add_special: bool) -> bytes:
        # First, so that it is refused even for an empty text.
        _check_specials(specials)
        if len(text) <= BLOCK:
            records = self.records(text, specials)
        else:
            records = self._records_by_block(text, specials)
        if add_special:
            return self.framed(records, start=True, end=True)
        return records

    def _records_by_block(self, text: str, specials: Specials) -> bytes:
        # Whole, so that an error counts characters from the start of the text.
        _checked_size(text)
        records = []
        for passage in cuts.passages(self.cut_test(specials), cuts.in_chunks(text, BLOCK)):
            records.append(self.records(passage.text, specials, continued=not passage.is_first))
        return b"".join(records)

    @cached_property
    def _batch(self) -> "BatchPipeline":
        from inspector.engine.batch.pipeline import BatchPipeline

        return BatchPipeline(self._stages, self._encoder)

    def _build_pipeline(self, specials: Specials) -> Rest:
        _check_specials(specials)
        self._pipelines[specials] = join(self._stages.before_splits(specials), self._from_splits)
        return self._pipelines[specials]

    @cached_property
    def _from_splits(self) -> Rest:
        """The splits and the model. They are the same for every `specials`, so their caches are shared."""
        model = ending_in(self._encoder.encode)
        words = self._encoder.word_pattern()
        if words is None:
            return join(self._stages.splits, model)
        encode_word = model.cached.__getitem__

        def encode_by_word(piece: str) -> bytes:
            return b"".join(map(encode_word, words.findall(piece)))

        return join(self._stages.splits, ending_in(encode_by_word))


def _unpickled(packed_spec: bytes, name: str, path: str, notes: list[str], merges_kept: int | None) -> Tokenizer:
    tokenizer = Tokenizer(unpacked(packed_spec), name)
    tokenizer.path = path
    tokenizer.notes = notes
    if merges_kept is None:
        return tokenizer
    return tokenizer.with_first_merges(merges_kept)


def _without_width(ids: Iterable[int]) -> bytes:
    return b"".join(record(id, 0) for id in ids)


def _check_specials(specials: Specials) -> None:
    if specials not in _SPECIALS:
        raise TokviewError(f"specials must be 'parse', 'text' or 'ordinary', not {specials!r}")


def _checked_size(text: str) -> int:
    """In UTF-8 bytes. A text that has no UTF-8 is refused."""
    if text.isascii():
        return len(text)
    try:
        return len(text.encode())
    except UnicodeEncodeError as error:
        raise TokviewError(f"character {error.start} of the text is a lone surrogate, which has no UTF-8") from None
