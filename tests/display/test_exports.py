"""Exports are small, have the app's shades, and keep a user's text as text."""

import html
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from markdown_it import MarkdownIt
from rich.segment import Segment
from rich.style import Style

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.summary import summarise
from inspector.display.compare.markdown import as_markdown, summary_as_markdown
from inspector.display.export.html import as_html
from inspector.display.export.svg import as_svg
from inspector.display.palette import LIGHT
from tests.support import sources, texts
from tests.support.command import tokview
from tests.support.sources import load

FOUR = sources.BUNDLED[:4]
MARKUP = "<b>47</b> [a](b) ![c](d) **e** &amp; {0} \\| `` |\n```\n# f\n~~~\n│⟦"


def compared(text, names=FOUR):
    return compare(list(map(load, names)), text)


@pytest.mark.parametrize(
    ("view", "captions"), [("ids", "2857 41236"), ("bytes", "34 37  20 73 74"), ("ranks", "2601 40980")]
)
def test_encode_puts_captions_under_their_tokens(view, captions):
    _, tokens, under, *_ = tokview("encode", "-m", "gpt2", "47 strawberry", "--view", view).out.splitlines()
    assert under.startswith(captions)
    assert tokens.index("·strawberry") == re.search(r"41236|20 73|40980", under).start()


@pytest.mark.parametrize(
    "options", ["--view ids --format json", "--summary --format ids", "--summary --aligned", "--summary --view ids"]
)
def test_an_option_that_would_do_nothing_is_refused(options):
    assert tokview("encode", "a", *options.split()).is_refusal("applies to nothing")


@pytest.mark.parametrize("name", ["out.svg", "out.html"])
def test_an_export_has_the_shades_of_the_app(tmp_path, name):
    tokview("encode", "-m", "gpt2,qwen3", "47 cats sat", "--export", tmp_path / name)
    content = (tmp_path / name).read_text("utf-8")
    assert all(colour in content for colour in (*LIGHT.quiet[:2], *LIGHT.strong[:2]))
    assert not any(colour in content for colour in LIGHT.tokens)


@pytest.mark.slow
def test_exports_are_small(tmp_path):
    text = texts.source_code()[:5600]
    for name, most_bytes in (("out.svg", 300_000), ("out.html", 160_000)):
        assert tokview("encode", "-m", ",".join(FOUR), "--export", tmp_path / name, stdin=text.encode()).status == 0
        assert (tmp_path / name).stat().st_size < most_bytes
    comparison = compared(text)
    written = tokview("encode", "-m", ",".join(FOUR), "--format", "markdown", stdin=text.encode()).out
    assert written == as_markdown(comparison)
    assert len(written.encode()) < 25_000
    assert len(summary_as_markdown(summarise(comparison)).encode()) < 2000


def test_a_line_keeps_its_text_and_its_columns():
    line = [Segment("  a <b> "), Segment("&{0}", Style(color="red")), Segment(" 猫 z ")]
    svg_texts = ElementTree.fromstring(as_svg([line], LIGHT)).iterfind("{*}text")
    assert {"".join(text.itertext()): text.get("x") for text in svg_texts} == {"a <b> &{0}    z": "32", "猫": "131"}
    body = re.search("<pre>(.*)</pre>", as_html([line], LIGHT))[1]
    assert html.unescape(re.sub("<.*?>", "", body)) == "  a <b> &{0} 猫 z "


@given(texts.mixed_text())
def test_text_stays_text_in_markdown(text):
    comparison = compared(text + MARKUP + " cat" * 150, ["qwen3", "gpt2", "bert"])
    for markdown in (as_markdown(comparison), summary_as_markdown(summarise(comparison))):
        page = MarkdownIt("commonmark").enable("table").render(markdown)
        tags = set(re.findall(r"<(\w+)", page))
        assert tags <= {"p", "strong", "table", "thead", "tbody", "tr", "th", "td", "code", "pre"}
        assert page.count("<table>") == 2
        assert "<td></td>" not in page.rpartition("<table>")[2]


def test_compact_markdown_has_the_text_once_and_each_disagreement_once():
    markdown = as_markdown(compared("47 cats sat\n47 │" + " cat" * 150, ["gpt2", "qwen3", "smollm2"]))
    assert "⟦47⟧·cats│·sat│↵\n⟦47⟧" in markdown
    assert "‹U+2502›" in markdown
    assert markdown.count("|2|`47`|`4│7`|=|") == 1


def test_a_summary_says_what_it_leaves_out():
    numbers = " ".join(map(str, range(10, 30)))
    summary = tokview("encode", "-m", "gpt2,qwen3", numbers, "--summary").out
    assert "20 disagreements" in summary
    assert "Not listed: 12 disagreements." in summary


def test_markdown_keeps_a_long_line_whole_and_says_what_it_leaves_out():
    line = "猫" * 30_000
    markdown = as_markdown(compared(f"{line}\n{' '.join(map(str, range(10, 30)))}", ["gpt2", "bert", "qwen3"]))
    assert re.sub("[│⟦⟧]", "", markdown).count(f"\n{line}↵\n") == 1
    assert "Not listed: " in markdown


def test_a_look_that_first_appears_late_in_a_long_page_is_in_its_style_sheet():
    lines = [[Segment("a" * 100)]] * 50_000 + [[Segment("late", Style(color="#123456"))]]
    head, body = as_html(lines, LIGHT).split("<pre>")
    assert "pre a{color:#123456" in head
    assert body.startswith(("a" * 100 + "\n") * 50_000 + "<a>late</a></pre>")
