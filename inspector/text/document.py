"""A text being edited, and the file that it came from, if any."""

import re

from inspector.text.buffer import Buffer, Change
from inspector.text.text_file import Encoding, OpenedFile, TextFile

_BYTES_READ_FOR_LINE_ENDS = 1 << 20
_BARE_LINE_FEED = re.compile(r"(?<!\r)\n")
# A text in no file that is no longer than this is soon typed again.
_PASSING_TEXT_BYTES = 200


class Document:
    def __init__(self, text: str, place: str) -> None:
        # Where the user finds it, such as on Chat.
        self.place = place
        self.buffer = Buffer(text)
        # Whether it is anything but an untouched sample.
        self.is_own = False
        self.file: TextFile | None = None
        # Whether Enter types CR and LF.
        self.keeps_crlf = False
        # The text as the file has it or, with no file, as it was put here for the user.
        self.saved_data = self.buffer.utf8()
        self._is_edited: bool | None = False
        # Whether a long text is on its way to the disk.
        self.is_being_saved = False
        # The buffer's undo depth just after the app itself put another text in it.
        self._depth_of_replacement: int | None = None
        self.forget_listeners()

    def forget_listeners(self) -> None:
        self.buffer.listeners = [self._follow]

    def _follow(self, _change: Change) -> None:
        self.is_own = True
        self._is_edited = None
        if self._depth_of_replacement and self.buffer.undo_depth < self._depth_of_replacement:
            self._depth_of_replacement = None

    @property
    def is_edited(self) -> bool:
        if self._is_edited is None:
            self._is_edited = not self.buffer.holds(self.saved_data)
        return self._is_edited

    def snapshot(self) -> bytes:
        """The text as it is now. If that is as it was saved, nothing is copied."""
        return self.buffer.utf8() if self.is_edited else self.saved_data

    @property
    def holds_work(self) -> bool:
        """Whether quitting should ask. Trying a sentence and leaving must not bring a question every time."""
        return self.is_edited and (self.file is not None or len(self.buffer) > _PASSING_TEXT_BYTES)

    @property
    def is_replaced(self) -> bool:
        """By an example, or by a text from another screen, which is unlikely to be meant for the file."""
        return self._depth_of_replacement is not None

    def note_replacement(self) -> None:
        if not self.file:
            self.saved_data = self.buffer.utf8()
            self._is_edited = False
        elif self.is_edited and not self.is_replaced:
            self._depth_of_replacement = self.buffer.undo_depth

    def forget_replacement(self) -> None:
        """The text is the file's own again."""
        self._depth_of_replacement = None

    def with_own_line_ends(self, text: str) -> str:
        return _BARE_LINE_FEED.sub("\r\n", text) if self.keeps_crlf else text

    def title(self, without_file: str) -> str:
        if not self.file:
            return without_file
        if self.is_edited:
            return f"{self.file.path.name} ●"
        return self.file.path.name

    def belong_to(self, file: TextFile, data: bytes) -> None:
        """The file now holds this text. The buffer may have been edited while it was written."""
        self.file = file
        self.is_own = True
        self.saved_data = data
        self._is_edited = None
        self._depth_of_replacement = None
        line_ends = self.saved_data.count(b"\n", 0, _BYTES_READ_FOR_LINE_ENDS)
        with_cr = self.saved_data.count(b"\r\n", 0, _BYTES_READ_FOR_LINE_ENDS)
        if line_ends:
            self.keeps_crlf = with_cr > line_ends - with_cr

    def open(self, opened: OpenedFile) -> None:
        """Undo must not bring one file's text back under another's name."""
        self.buffer.load(opened.data, removed=self.snapshot())
        self.keeps_crlf = False
        self.belong_to(opened.file, opened.data)
        self._is_edited = False

    @property
    def encoding(self) -> Encoding:
        return self.file.encoding if self.file else Encoding()
