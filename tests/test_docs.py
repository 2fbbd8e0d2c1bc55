"""The examples in the README and the docs are what the program prints."""

import doctest
import re
import shlex

import pytest

from inspector.analysis.learn.lessons import read_lesson, with_figures
from tests.support import sources
from tests.support.command import tokview

PATHS = sorted([*sources.ROOT.glob("*.md"), *sources.ROOT.glob("docs/*.md")])
PAGES = {path: path.read_text("utf-8") for path in PATHS}
ALL_TEXT = "".join(PAGES.values())
SESSIONS = re.findall(r"```console\n\$ tokview (.*?)\n(.*?)```", ALL_TEXT, re.DOTALL)


@pytest.mark.parametrize(("command", "output"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_shell_examples(command, output):
    assert tokview(*shlex.split(command)).out == output


@pytest.mark.parametrize("page", [path for path, text in PAGES.items() if ">>>" in text], ids=lambda path: path.name)
def test_python_examples(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried and not failed


def test_the_example_lesson_opens(tmp_path):
    path = tmp_path / "lesson.md"
    path.write_text(re.search(r"```markdown\n(.*?)```", ALL_TEXT, re.DOTALL)[1], "utf-8")
    assert with_figures(read_lesson(path).body, sources.load) == "`hello` is 1 token."


def test_links_lead_somewhere():
    links = []
    for page, text in PAGES.items():
        links += [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    assert links
    assert [link for link in links if not link.exists()] == []


def anchors_of(text):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_sections_lead_somewhere():
    broken = []
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", text):
            linked = page.parent / target if target else page
            if anchor not in anchors_of(linked.read_text("utf-8")):
                broken.append(f"{page.name}: {target}#{anchor}")
    assert broken == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^uv run .*pytest$", PAGES[sources.ROOT / "README.md"], re.MULTILINE)
    assert command in (sources.ROOT / ".ci/run").read_text("utf-8").splitlines()
