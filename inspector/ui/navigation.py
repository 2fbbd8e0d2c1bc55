"""The screens. Each is imported when it is first shown."""

from typing import NamedTuple


class ScreenInfo(NamedTuple):
    title: str
    key: str
    purpose: str


SCREENS = {
    "compare": ScreenInfo("Compare", "escape", "type, and see how each family cuts it"),
    "explain": ScreenInfo("Explain", "f3", "step through the stages and merges of one piece"),
    "vocabulary": ScreenInfo("Vocabulary", "f4", "search the slots, and see which are dead"),
    "decode": ScreenInfo("Decode", "f5", "turn pasted ids into text"),
    "chat": ScreenInfo("Chat", "f6", "see what a chat template makes of messages"),
    "train": ScreenInfo("Train", "f7", "learn a BPE from your text, a merge at a time"),
    "dial": ScreenInfo("Dial", "f8", "see what a bigger vocabulary buys"),
    "learn": ScreenInfo("Learn", "f9", "take the ten-minute tour"),
}
