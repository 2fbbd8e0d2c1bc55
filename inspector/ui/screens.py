"""Makes a screen from its name. Each is imported when it is first shown, which keeps the start quick."""

from inspector.ui.navigation import ScreenName
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session


def new_screen(name: ScreenName, session: Session) -> ToolScreen:
    match name:
        case ScreenName.COMPARE:
            from inspector.ui.compare.screen import CompareScreen

            return CompareScreen(session)
        case ScreenName.EXPLAIN:
            from inspector.ui.explain import ExplainScreen

            return ExplainScreen(session)
        case ScreenName.VOCABULARY:
            from inspector.ui.vocab.screen import VocabularyScreen

            return VocabularyScreen(session)
        case ScreenName.DECODE:
            from inspector.ui.decode import DecodeScreen

            return DecodeScreen(session)
        case ScreenName.CHAT:
            from inspector.ui.chat.screen import ChatScreen

            return ChatScreen(session)
        case ScreenName.TRAIN:
            from inspector.ui.learn.train import TrainScreen

            return TrainScreen(session)
        case ScreenName.DIAL:
            from inspector.ui.learn.dial import DialScreen

            return DialScreen(session)
        case ScreenName.LEARN:
            from inspector.ui.learn.tour import LearnScreen

            return LearnScreen(session)
        case ScreenName.PARITY:
            from inspector.ui.parity import ParityScreen

            return ParityScreen(session)
