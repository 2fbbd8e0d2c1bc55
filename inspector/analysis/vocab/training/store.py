"""A family's scores are kept: those that tokview ships in `data/scores`, and the user's in their data folder."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec
import zstandard

from inspector.analysis.vocab.training.scores import TrainingScores
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.utok import inflate
from inspector.storage import DATA, user_folder, write_atomically

BUNDLED = DATA / "scores"
# A file of another version is passed over. Raise this when the fields or the method change, and rebuild the bundled.
_HEADER = b"tokview scores 1\n"
_DIGITS_IN_A_NAME = 24
_COMPRESSION_LEVEL = 9


def file_name(tokenizer: Tokenizer) -> str:
    """A hash of what each id stands for, so that scores never meet another vocabulary.

    The family's path, or else its name, is in it too. So `run1/final` and `run2/final` keep their own scores.
    """
    model = tokenizer.spec.model
    added = sorted((token.id, token.content) for token in tokenizer.spec.added)
    family = (tokenizer.path or tokenizer.name).encode(errors="backslashreplace")
    digest = hashlib.sha256(msgspec.msgpack.encode((family, model.byte_level, list(model.entries), added)))
    return f"{digest.hexdigest()[:_DIGITS_IN_A_NAME]}.scores"


def _users_folder() -> Path:
    return user_folder("data") / "scores"


def serialize(scores: TrainingScores) -> bytes:
    compressor = zstandard.ZstdCompressor(_COMPRESSION_LEVEL, write_checksum=True)
    return _HEADER + compressor.compress(msgspec.msgpack.encode(scores, order="deterministic"))


def stored_scores(tokenizer: Tokenizer) -> TrainingScores | None:
    name = file_name(tokenizer)
    for folder in (_users_folder(), BUNDLED):
        with suppress(OSError, TokviewError, msgspec.DecodeError):
            content = (folder / name).read_bytes()
            if content.startswith(_HEADER):
                packed, _ = inflate(content.removeprefix(_HEADER))
                return msgspec.msgpack.decode(packed, type=TrainingScores)
    return None


def remember_scores(tokenizer: Tokenizer, scores: TrainingScores) -> None:
    """In place of any that the family had."""
    path = _users_folder() / file_name(tokenizer)
    try:
        write_atomically(path, serialize(scores))
    except OSError as error:
        raise TokviewError(f"the scores cannot be remembered in {path.parent}: {error.strerror}") from None


def forget_scores(tokenizer: Tokenizer) -> None:
    """A family that ships with scores has those again."""
    path = _users_folder() / file_name(tokenizer)
    try:
        path.unlink()
    except FileNotFoundError:
        raise TokviewError(f"{tokenizer.name} remembers no scores from weights of yours") from None
    except OSError as error:
        raise TokviewError(f"cannot remove {path}: {error.strerror}") from None
