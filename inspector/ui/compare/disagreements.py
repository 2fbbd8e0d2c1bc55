"""The disagreements of a short text, in the room that its tokens leave."""

from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.lines import Lines, title_line


class DisagreementPanel(Lines):
    def update(self, scene: Scene) -> None:
        self.show([title_line("Disagreements", "", self.size.width, scene.look.palette, is_active=False)])
