"""The text of each screen's editor. It is kept apart from the screens, so that it survives whatever befalls them."""

from inspector.text.buffer import Buffer
from inspector.ui.navigation import ScreenName


class Texts:
    def __init__(self) -> None:
        self._buffers: dict[ScreenName, Buffer] = {}
        # The screens whose text is anything but their untouched sample.
        self._own: set[ScreenName] = set()

    def buffer_for(self, screen: ScreenName, sample: str) -> Buffer:
        if screen not in self._buffers:
            self._buffers[screen] = Buffer(sample)
            self._watch(screen)
        return self._buffers[screen]

    def give(self, screen: ScreenName, text: str) -> None:
        self.buffer_for(screen, text)
        self._own.add(screen)

    def is_own(self, screen: ScreenName) -> bool:
        return screen in self._own

    def own(self) -> dict[ScreenName, Buffer]:
        return {screen: buffer for screen, buffer in self._buffers.items() if self.is_own(screen)}

    def forget_screens(self) -> None:
        """The widgets of an app that has ended must not go on following the buffers."""
        for screen in self._buffers:
            self._watch(screen)

    def _watch(self, screen: ScreenName) -> None:
        self._buffers[screen].listeners = [lambda _change: self._own.add(screen)]
