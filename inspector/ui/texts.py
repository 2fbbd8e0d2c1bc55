"""The text of each screen's editor. It is kept apart from the screens, so that it survives whatever befalls them."""

from inspector.text.buffer import Buffer
from inspector.text.document import Document
from inspector.ui.navigation import SCREENS, ScreenName


class Texts:
    def __init__(self) -> None:
        self.documents: dict[ScreenName, Document] = {}

    def buffer_for(self, screen: ScreenName, sample: str) -> Buffer:
        if screen not in self.documents:
            self.documents[screen] = Document(sample, SCREENS[screen].title)
        return self.documents[screen].buffer

    def give(self, screen: ScreenName, text: str) -> None:
        self.buffer_for(screen, text)
        self.documents[screen].is_own = True

    def document_of(self, buffer: Buffer) -> Document:
        return next(document for document in self.documents.values() if document.buffer is buffer)

    def is_own(self, screen: ScreenName) -> bool:
        return screen in self.documents and self.documents[screen].is_own

    def has_users_work(self, screen: ScreenName) -> bool:
        """A file or an edit, which merely going to the screen must not replace."""
        document = self.documents.get(screen)
        return document is not None and (document.file is not None or document.is_edited)

    def own(self) -> dict[ScreenName, Buffer]:
        return {screen: document.buffer for screen, document in self.documents.items() if document.is_own}

    def unsaved_work(self) -> list[Document]:
        return [document for document in self.documents.values() if document.holds_work]

    def forget_screens(self) -> None:
        """The widgets of an app that has ended must not go on following the buffers."""
        for document in self.documents.values():
            document.forget_listeners()
