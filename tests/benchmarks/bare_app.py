"""The baseline: a Textual app with one TextArea and no tokenizer."""

import sys
from pathlib import Path

from textual.app import App
from textual.widgets import TextArea


class Bare(App):
    def compose(self):
        area = TextArea(Path(sys.argv[1]).read_text("utf-8"))
        area.cursor_blink = False
        yield area


Bare().run()
