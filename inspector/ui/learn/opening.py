"""The teaching screens redo all their work for each key, so they take only the opening of a long text."""

from inspector.text.buffer import MAX_CHARACTER_BYTES, Buffer


def opening_of(buffer: Buffer, characters: int) -> str:
    return buffer.text_near(0, MAX_CHARACTER_BYTES * characters)[:characters]
