"""Makes a screen from its name. Each is imported when it is first shown, which keeps the start quick."""

from pkgutil import resolve_name

from inspector.ui.navigation import ScreenName
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session

_CLASSES = {
    ScreenName.COMPARE: "inspector.ui.compare.screen:CompareScreen",
    ScreenName.EXPLAIN: "inspector.ui.explain:ExplainScreen",
    ScreenName.VOCABULARY: "inspector.ui.vocab.screen:VocabularyScreen",
    ScreenName.DECODE: "inspector.ui.decode:DecodeScreen",
    ScreenName.CHAT: "inspector.ui.chat.screen:ChatScreen",
    ScreenName.PARITY: "inspector.ui.parity:ParityScreen",
    ScreenName.DATA: "inspector.ui.data.screen:DataScreen",
    ScreenName.LEARN: "inspector.ui.learn.tour:LearnScreen",
    ScreenName.TRAIN: "inspector.ui.learn.train:TrainScreen",
    ScreenName.DIAL: "inspector.ui.learn.dial:DialScreen",
}


def new_screen(name: ScreenName, session: Session) -> ToolScreen:
    screen_class: type[ToolScreen] = resolve_name(_CLASSES[name])
    return screen_class(session)
