"""The examples in the README and the docs are what the program prints."""

import doctest
import re
import shlex

import pytest

from inspector.analysis.learn.lessons import read_lesson, with_figures
from tests.support import sources
from tests.support.command import tokview

PAGES = {
    path: path.read_text("utf-8")
    for path in (sources.ROOT / "README.md", *sorted((sources.ROOT / "docs").glob("*.md")))
}
SESSIONS = [
    found for text in PAGES.values() for found in re.findall(r"```console\n\$ tokview (.*?)\n(.*?)```", text, re.DOTALL)
]


@pytest.mark.parametrize(("command", "output"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_shell_examples(command, output):
    assert tokview(*shlex.split(command)).out == output


@pytest.mark.parametrize("page", [path for path, text in PAGES.items() if ">>>" in text], ids=lambda path: path.name)
def test_python_examples(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_example_lesson_opens(tmp_path):
    (path := tmp_path / "lesson.md").write_text(
        re.search(r"```markdown\n(.*?)```", "".join(PAGES.values()), re.DOTALL)[1]
    )
    assert with_figures(read_lesson(path).body, sources.load) == "`hello` is 1 token."


def test_links_lead_somewhere():
    links = [
        page.parent / target for page, text in PAGES.items() for target in re.findall(r"\]\((?!http)([^)#]+)", text)
    ]
    assert links and [link for link in links if not link.exists()] == []
