"""The plain description of a tokenizer. Every file format is read into this, and packs store it.

These fields are part of the pack format: a new one needs a default, and none may change its meaning.
"""

from collections.abc import Sequence
from typing import Literal, Self

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

Dialect = Literal["oniguruma", "tiktoken", "llama.cpp"]
Specials = Literal["parse", "text", "ordinary"]
SplitBehavior = Literal["isolate", "remove", "join-previous", "join-next", "join-runs"]

# Stands between the halves of a merge. It is a noncharacter, which no vocabulary merges.
JOINT = "\uffff"
# The format of a vocabulary that was learned from the user's text, and so is never cached.
TRAINED = "trained"
# The format of a GGUF file starts with this, and goes on to name its kind of vocabulary.
GGUF = "GGUF"
MAX_SLOTS = 2_000_000


class Pattern(Struct, frozen=True):
    source: str
    dialect: Dialect = "oniguruma"


class Unicode(Struct, frozen=True, tag=True):
    form: Literal["NFC", "NFD", "NFKC", "NFKD"]


class Translate(Struct, frozen=True, tag=True):
    """Rewrite a character at a time, by a table in `data/unicode.json`."""

    table: str


class Replace(Struct, frozen=True, tag=True):
    pattern: Pattern
    content: str


class Prepend(Struct, frozen=True, tag=True):
    text: str
    unless_present: bool = False
    only_at_start: bool = False


class Strip(Struct, frozen=True, tag=True):
    left: bool
    right: bool
    only_spaces: bool = False


class Charsmap(Struct, frozen=True, tag=True):
    """SentencePiece's compiled rules, which `tokenizers` applies by grapheme and everyone else by longest match."""

    blob: bytes
    by_grapheme: bool
    keep: tuple[str, ...] = ()


class Split(Struct, frozen=True, tag=True):
    pattern: Pattern
    behavior: SplitBehavior = "isolate"
    invert: bool = False
    # Match against `Ġworld`, not ` world`: the split stood after a ByteLevel step.
    on_spelling: bool = False


Rewrite = Unicode | Translate | Replace | Prepend | Strip | Charsmap
Step = Rewrite | Split


class AddedToken(Struct, frozen=True, array_like=True):
    id: int
    content: str
    special: bool = True
    # "normalized" content is normalised and then sought in normalised text; "verbatim" is sought there as is.
    stage: Literal["raw", "normalized", "verbatim"] = "raw"
    lstrip: bool = False
    rstrip: bool = False
    single_word: bool = False
    # llama.cpp strips only what C calls a space.
    ascii_spaces: bool = False


class BaseModel(Struct, frozen=True, kw_only=True):
    # Indexed by id; "" is a gap. A byte-level entry has one character, U+00 to U+FF, for each byte.
    # From a pack, these and the merges are `Strings`.
    entries: Sequence[str]
    byte_level: bool = False
    scores: list[float] = []
    # Ids that the model never emits for their own spelling, such as control tokens.
    reserved: frozenset[int] = frozenset()
    # How the entries mark a space (▁), the inside of a word (##) and its end (</w>).
    space: str = ""
    continuing: str = ""
    word_end: str = ""
    # Text with no entry becomes <0xXX> tokens if it can, else the unknown token, else it is dropped.
    byte_fallback: bool = False
    unknown_id: int | None = None
    fuse_unknown: bool = False
    # Worked out for a pack; see numbering.py.
    columns: bytes = b""
    # Likewise; see `PieceEncoder.word_joiners`.
    word_joiners: str | None = None

    def without_shortcuts(self) -> Self:
        """Without what was worked out from the other fields, which need not hold once one of those has changed."""
        return replace(self, columns=b"", word_joiners=None)


class Bpe(BaseModel, frozen=True, kw_only=True, tag=True):
    """Priority comes from `merges` (left + JOINT + right), else from `scores`, else from the ids, as in a rank file."""

    merges: Sequence[str] | None = None
    rank_offset: int = 0
    lookup: Literal["never", "always", "newlines"] = "never"
    drop_before_merging: bool = False
    # Ids that merging their own spelling does not reach; None until that has been worked out.
    unmergeable: frozenset[int] | None = None
    # Worked out for a pack; see entries.py.
    entry_order: bytes = b""
    merge_order: bytes = b""

    def without_shortcuts(self) -> Self:
        return replace(super().without_shortcuts(), unmergeable=None, entry_order=b"", merge_order=b"")


class Unigram(BaseModel, frozen=True, kw_only=True, tag=True):
    unknown_score: float
    single_precision: bool = False


class WordPiece(BaseModel, frozen=True, kw_only=True, tag=True):
    max_length: int | None = 100


class WordLevel(BaseModel, frozen=True, kw_only=True, tag=True):
    pass


Model = Bpe | Unigram | WordPiece | WordLevel


class Decoding(Struct, frozen=True):
    # The spaces that the first token loses, which undoes a dummy prefix.
    strip: Literal["none", "one", "all"] = "none"
    spaces_between: bool = False
    tidy_punctuation: bool = False


class Source(Struct, frozen=True):
    format: str = ""
    origin: str = ""
    sha256: str = ""
    # What the user should know on opening it.
    note: str = ""
    # The same, for whoever renders its chat template.
    template_note: str = ""
    # The commit of the hub repo that it came from.
    revision: str = ""
    # The user's --like and --pattern, where the file took its rules from them.
    like: str | None = None
    pattern: str | None = None

    @property
    def is_gguf(self) -> bool:
        return self.format.startswith(GGUF)


class Rival(Struct, frozen=True, kw_only=True):
    """What a version of transformers makes of the same folder, where that is not what the files say."""

    name: str
    normalizers: tuple[Rewrite, ...]
    splits: tuple[Step, ...]
    prefix_ids: tuple[int, ...]
    suffix_ids: tuple[int, ...]
    # Each is None if it is the same.
    merges: Sequence[str] | None = None
    scores: list[float] | None = None


class Spec(Struct, frozen=True, kw_only=True):
    model: Model
    added: tuple[AddedToken, ...] = ()
    # llama.cpp takes the longest added token anywhere first; the others take the leftmost.
    longest_added_first: bool = False
    normalizers: tuple[Rewrite, ...] = ()
    splits: tuple[Step, ...] = ()
    # What `add_special` puts around the text.
    prefix_ids: tuple[int, ...] = ()
    suffix_ids: tuple[int, ...] = ()
    decoding: Decoding = Decoding()
    # The text of "bos_token", "eos_token" and the like, as chat templates name them.
    roles: dict[str, str] = {}
    chat_templates: dict[str, str] = {}
    # The most tokens that the model takes. While it is unset, it is in no pack and no hash.
    context_length: int | UnsetType = UNSET
    source: Source = Source()
    rivals: tuple[Rival, ...] = ()
    # The model's `vocab_size`, often rounded up past the last slot. While unset, it is in no pack and no hash.
    embedding_rows: int | UnsetType = UNSET

    def role_ids(self, role: str) -> tuple[int, ...]:
        """The id of the added token with a role such as "bos_token", or no id if there is none."""
        for token in self.added:
            if token.content == self.roles.get(role):
                return (token.id,)
        return ()
