"""Ids to text, one id at a time."""

import codecs
from collections.abc import Callable, Iterable

from inspector.engine.spec import Spec
from inspector.engine.vocabulary import Vocabulary

# Tidying takes the space out of each of these.
_UNTIDY = (b" .", b" ?", b" !", b" ,", b" n't", b" 'm", b" 's", b" 've", b" 're")


class StreamDecoder:
    """Holds back the bytes of an unfinished character until the id that completes it arrives."""

    def __init__(self, spec: Spec, vocabulary: Vocabulary, normalize: Callable[[str], str]) -> None:
        self._normalize = normalize
        self._model = spec.model
        self._decoding = spec.decoding
        self._vocabulary = vocabulary
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._previous: int | None = None

    @property
    def held(self) -> bytes:
        unfinished, _ = self._utf8.getstate()
        return unfinished

    def next_bytes(self, id: int) -> bytes:
        """The bytes that this id adds to the text, with any space that decoding puts in or takes out."""
        data = self._vocabulary.bytes_of(id)
        token = self._vocabulary.added.get(id)
        if token and token.stage == "normalized":
            # It matched as normalised text, which can include the space before it.
            data = self._vocabulary.unmarked(self._normalize(token.content)) or data
        if self._previous is None:
            data = self._at_start(id, data)
        elif self._needs_a_space(self._previous, id):
            data = b" " + data
        self._previous = id
        if self._decoding.tidy_punctuation:
            for untidy in _UNTIDY:
                data = data.replace(untidy, untidy[1:])
        return data

    def _at_start(self, id: int, data: bytes) -> bytes:
        if self._decoding.spaces_between and self._continues_a_word(id):
            # With no word before it, `##ing` keeps its mark.
            return self._vocabulary.spelling(id).encode()
        if self._decoding.strip == "all" and id not in self._vocabulary.added:
            return data.replace(b" ", b"")
        if self._decoding.strip == "one":
            return data.removeprefix(b" ")
        return data

    def _needs_a_space(self, previous: int, id: int) -> bool:
        if self._decoding.spaces_between and not self._continues_a_word(id):
            return True
        mark = self._model.word_end
        return mark != "" and self._vocabulary.entry(previous).endswith(mark)

    def _continues_a_word(self, id: int) -> bool:
        mark = self._model.continuing
        return mark != "" and self._vocabulary.entry(id).startswith(mark)

    def add_token(self, id: int) -> str:
        """The text that this id completes."""
        return self._utf8.decode(self.next_bytes(id))

    def add_tokens(self, ids: Iterable[int]) -> str:
        return self._utf8.decode(b"".join(map(self.next_bytes, ids)))

    def flush(self) -> str:
        """Give up on an unfinished character: what is held comes out as U+FFFD."""
        return self._utf8.decode(b"", final=True)

    def reset(self) -> None:
        self._utf8.reset()
        self._previous = None
