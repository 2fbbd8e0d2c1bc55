"""Ids to text, one id at a time."""

import codecs
from collections.abc import Callable, Iterable

from inspector.engine.spec import Spec
from inspector.engine.vocabulary import Vocabulary

_UNTIDY = (" .", " ?", " !", " ,", " n't", " 'm", " 's", " 've", " 're")


class StreamDecoder:
    """Holds back the bytes of an unfinished character until the id that completes it arrives."""

    def __init__(self, spec: Spec, vocabulary: Vocabulary, normalize: Callable[[str], str]) -> None:
        self._normalize = normalize
        self._spec = spec
        self._vocabulary = vocabulary
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._previous: int | None = None

    @property
    def held(self) -> bytes:
        return self._utf8.getstate()[0]

    def next_bytes(self, id: int) -> bytes:
        """The bytes that this id adds to the text, with any space that decoding puts in or takes out."""
        model, decoding, entry = self._spec.model, self._spec.decoding, self._vocabulary.entry
        data = self._vocabulary.bytes_of(id)
        if (token := self._vocabulary.added.get(id)) and token.stage == "normalized":
            # It matched as normalised text, which can include the space before it.
            data = self._vocabulary.unmarked(self._normalize(token.content)) or data
        previous, self._previous = self._previous, id
        continues = bool(model.continuing) and entry(id).startswith(model.continuing)
        if previous is None:
            if decoding.spaces_between and continues:
                data = self._vocabulary.spelling(id).encode()
            elif decoding.strip == "all" and id not in self._vocabulary.added:
                data = data.replace(b" ", b"")
            elif decoding.strip == "one":
                data = data.removeprefix(b" ")
        elif (decoding.spaces_between and not continues) or (
            model.word_end and entry(previous).endswith(model.word_end)
        ):
            data = b" " + data
        if decoding.tidy_punctuation:
            for untidy in map(str.encode, _UNTIDY):
                data = data.replace(untidy, untidy[1:])
        return data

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
