"""The screens' names and keys. `screens.py` makes the screens themselves."""

from enum import StrEnum
from typing import NamedTuple


class ScreenName(StrEnum):
    COMPARE = "compare"
    EXPLAIN = "explain"
    VOCABULARY = "vocabulary"
    DECODE = "decode"
    CHAT = "chat"
    TRAIN = "train"
    DIAL = "dial"
    LEARN = "learn"
    PARITY = "parity"
    DATA = "data"


class ScreenInfo(NamedTuple):
    title: str
    key: str
    purpose: str
    # For a narrow bar, if the title is long.
    short_title: str = ""

    @property
    def key_name(self) -> str:
        return "Esc" if self.key == "escape" else self.key.title()


SCREENS = {
    ScreenName.COMPARE: ScreenInfo("Compare", "escape", "type, and see how each family cuts it"),
    ScreenName.EXPLAIN: ScreenInfo("Explain", "f3", "step through the stages and merges of one piece"),
    ScreenName.VOCABULARY: ScreenInfo("Vocabulary", "f4", "search the slots, and see which are dead", "Vocab"),
    ScreenName.DECODE: ScreenInfo("Decode", "f5", "turn pasted ids into text"),
    ScreenName.CHAT: ScreenInfo("Chat", "f6", "see what a chat template makes of messages"),
    # Compare has F10, and terminals keep F11 for themselves.
    ScreenName.PARITY: ScreenInfo("Parity", "f12", "see where another engine's ids part, and why"),
    ScreenName.DATA: ScreenInfo("Data", "alt+q", "count a folder, or check every row of a data set"),
    ScreenName.LEARN: ScreenInfo("Learn", "f9", "take the ten-minute tour"),
    ScreenName.TRAIN: ScreenInfo("Train", "f7", "learn a BPE from your text, a merge at a time"),
    ScreenName.DIAL: ScreenInfo("Dial", "f8", "see what a bigger vocabulary buys"),
}
# The top bar has one tab for these, the first's, until one of them is shown.
TEACHING = (ScreenName.LEARN, ScreenName.TRAIN, ScreenName.DIAL)
