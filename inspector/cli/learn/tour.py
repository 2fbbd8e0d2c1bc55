from pathlib import Path

import click

from inspector.analysis.learn.lessons import read_lessons
from inspector.cli import options
from inspector.cli.app import launch, new_session
from inspector.cli.inputs import Named
from inspector.ui.navigation import ScreenName


@click.command("learn")
@click.argument("lessons", type=options.PATH, required=False)
def command(lessons: Path | None) -> int:
    """Take a ten-minute tour of tokenization, or open your own lesson file or folder.

    \b
    Examples:
      tokview learn
      tokview learn my-lessons/
    """
    own = read_lessons(lessons) if lessons else None
    session = new_session(None, Named())
    session.lessons = own
    return launch(session, ScreenName.LEARN)
