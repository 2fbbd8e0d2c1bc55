import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from inspector.cli import COMMANDS
from tests.support import oracles, sources, texts
from tests.support.command import TOKVIEW, tokview, tokview_process
from tests.support.skips import ExpectedSkip
from tests.support.terminal import Terminal

HOSTILE = "[/x] \x1b]0;title\x07\x1b[2J \u202e\x9b</text><script>alert(1)</script> `|\\| &lt; \ufffe"


def ids_of(*arguments, **options):
    result = tokview("encode", "-m", "gpt2", "--format", "ids", *arguments, **options)
    assert result.status == 0, result.err
    return [int(id) for id in result.out.strip().split(",") if id]


def test_encode_as_json():
    assert tokview("encode", "-m", "GPT2", "-m", "qwen3-8b", "47", "--format", "json").json == {
        "families": [
            {
                "name": "gpt2",
                "count": 1,
                "tokens": [{"id": 2857, "bytes": "3437", "start": 0, "end": 2, "rank": 2601}],
                "dropped": [],
                "lost": 0,
            },
            {
                "name": "qwen3",
                "count": 2,
                "tokens": [
                    {"id": 19, "bytes": "34", "start": 0, "end": 1, "rank": None},
                    {"id": 22, "bytes": "37", "start": 1, "end": 2, "rank": None},
                ],
                "dropped": [],
                "lost": 0,
            },
        ],
        "disagreements": [{"start": 0, "end": 2, "kind": "digits grouped differently"}],
    }


@pytest.mark.parametrize("text", ["a\r\nb\nc\f", "C:\\new\\table", " \0\x1b\r", "", "a\ufeff\n\n"])
def test_every_route_takes_the_text_byte_for_byte(tmp_path, text):
    expected = oracles.for_family("gpt2")[0](text)
    assert ids_of(text) == ids_of(stdin=text.encode()) == expected
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        assert ids_of("-f", tmp_path / "file") == expected


def test_bytes_that_are_not_utf8(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"\xef\xbb\xbf" + b"a" * 2_000_000 + b"caf\xe9!")
    assert tokview("encode", "-f", path).is_refusal(path, "offset 2000006", "--encoding")
    assert ids_of("--encoding", "cp1252", stdin=b"caf\xe9") == ids_of("café")
    assert tokview("encode", "a", "--encoding", "hex").is_refusal("encoding")


@pytest.mark.posix
def test_an_argument_that_is_not_utf8():
    assert tokview_process("encode", b"caf\xe9").is_refusal("offset 3", "--encoding")


def test_chat_reads_the_file_that_its_argument_names(tmp_path):
    path = tmp_path / "messages.json"
    path.write_text('[{"role": "user", "content": "Hi"}]')
    result = tokview("chat", "-m", "smollm2", path, "--format", "text")
    assert result.status == 0
    assert "<|im_start|>user\nHi<|im_end|>" in result.out


def test_a_usage_error_ends_before_the_pointer_to_help():
    assert tokview("audit", "qwen3").is_refusal("(qwen3). See `tokview audit --help`.")


def test_text_that_names_a_file_gets_a_hint():
    result = tokview("encode", "-m", "gpt2", sources.ROOT / "README.md", "--format", "ids")
    assert result.status == 0 and "-f" in result.err and len(result.out.split(",")) < 50


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("encode a --specials all", "'all' is not one of"),
        ("encode a -f b", "not both"),
        ("encode -f absent", "tokview: absent: "),
        ("encode -f .", "tokview: .: "),
        ("encode a -m .", "holds no tokenizer"),
        ("encode a --export a.png", ".svg or an .html"),
        ("audit", "name one tokenizer"),
        ("encod a", "Did you mean encode?"),
        ("vocab -m gpt2 /(/", "not a valid regex"),
        ("decode -m gpt2 --steam 1", "'--steam' is not an id"),
        ("parity -m gpt2", "give CORPUS.tsv"),
        ("train a --split (", "unclosed ("),
        ("fetch", "name a family"),
        ("learn absent.md", "tokview: absent.md: "),
        ("hello", "needs a terminal"),
    ],
)
def test_bad_usage_is_one_plain_line(arguments, cause):
    assert tokview(*arguments.split()).is_refusal(cause)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_in_its_help(command):
    assert re.search(r"Examples?:\n.*tokview", tokview(command, "--help").out)


def test_version_and_completion(monkeypatch):
    assert re.fullmatch(r"tokview \d+\.\d+\.\d+\n", tokview("--version").out)
    assert "_TOKVIEW_COMPLETE" in tokview("completion", "bash").out
    for name, value in {
        "_TOKVIEW_COMPLETE": "bash_complete",
        "COMP_WORDS": "tokview encode -m smol",
        "COMP_CWORD": "3",
    }.items():
        monkeypatch.setenv(name, value)
    assert "plain,smollm2" in tokview_process().out


def test_explain_as_json_replays_to_the_ids():
    vocab = oracles.for_family("gpt2")[0].library.get_vocab()
    pieces = tokview("explain", "-m", "gpt2", " lowest 猫<|endoftext|>", "--format", "json").json["pieces"]
    assert [piece["text"] for piece in pieces] == [" lowest", " 猫", "<|endoftext|>"]
    for piece in pieces:
        symbols = list(map(bytes.fromhex, piece["symbols"]))
        for step in piece["steps"]:
            symbols[step["at"]] += symbols.pop(step["at"] + 1)
            assert vocab[oracles.spelled(symbols[step["at"]])] == step["rank"] + 256
        assert [vocab[oracles.spelled(symbol)] for symbol in symbols] == piece["ids"]


def test_explain_says_when_lookup_decides():
    assert "whole-piece lookup comes first" in tokview("explain", "-m", sources.packaged("llama3"), " Việt").out


def test_audit_and_vocab():
    slots = [json.loads(line) for line in tokview("audit", "-m", "gpt2", "--format", "jsonl").out.splitlines()]
    assert len(slots) == 50257
    assert slots[995] == {
        "id": 995,
        "bytes": b" world".hex(),
        "status": "reachable",
        "dead": False,
        "witness": " world",
        "reason": None,
        "training": pytest.approx(1.5, abs=0.1),
        "under_trained": False,
    }
    assert (
        len(tokview("audit", "-m", "gpt2", "--status", "dead").out.splitlines())
        == sum(slot["dead"] for slot in slots)
        == 13
    )
    assert tokview("vocab", "-m", "qwen3", "æĺ¯", "--format", "json").json["slots"][0]["text"] == "是"
    assert "keep their ids: yes" in tokview("vocab", "-m", "gpt2", "-m", sources.hub_file("gpt2")).out


def test_decode_and_train():
    assert tokview("decode", "-m", "gpt2", "15496", "995").out == "Hello world\n"
    assert tokview("decode", "-m", "gpt2", "64,201,198", "--format", "text").out == "a\r\n"
    assert "-100: ignored label" in tokview("decode", "-m", "gpt2", "-100", "995").out
    learned = tokview("train", "aaabdaaabac", "--merges", 3, "--split", "none", "--format", "json").json["merges"]
    assert [merge["text"] for merge in learned] == ["aa", "aaa", "aaab"]


def test_decode_spells_the_unknown_token_by_its_name():
    assert tokview("decode", "-m", "mistral-v3", "0", "--format", "text").out == "<unk>"


def test_a_byte_order_mark_is_left_out_unless_the_encoding_is_named():
    oracle = oracles.for_family("gpt2")[0]
    assert ids_of(stdin=b"\xef\xbb\xbfa") == oracle("a")
    assert ids_of("--encoding", "utf-8", stdin=b"\xef\xbb\xbfa") == oracle("\ufeffa")


HOSTILE_NAME = "[red]\x1b[2J.json"
HOSTILE_CHAT = json.dumps([{"role": HOSTILE, "content": HOSTILE}])
HOSTILE_IDS = "215,58,17,41,195"  # ESC [ 2 J BEL, in gpt2.
# What tokview itself sends: colours, and a progress bar's moves.
OWN_SEQUENCES = re.compile(r"\x1b\[[\d;]*m|\x1b\[\?25[lh]|\x1b\[(1A|2K)")


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["encode", HOSTILE, "-m", HOSTILE_NAME, "-m", "gpt2", "--view", "text"], 0, "[/x]·␛]0;title␇␛[2J"),
        (["encode", HOSTILE, "-m", HOSTILE_NAME, "-m", "gpt2", "--summary"], 0, "␛[2J"),
        (["encode", HOSTILE, "--aligned"], 0, "title ␇"),
        (["explain", HOSTILE, "-m", "t5", "-m", "bert", "-m", "gpt2"], 0, "‹U+202E›‹U+009B›"),
        (["decode", HOSTILE_IDS, "--stream"], 0, "␛[2J␇"),
        (["decode", HOSTILE_IDS, "-m", "gpt2", "--format", "text"], 0, "␛[2J␇"),
        (["vocab", "-m", HOSTILE_NAME], 0, "[/x]·␛]0;"),
        (["audit", "-m", HOSTILE_NAME, "--status", "dead"], 0, "[/x]·␛]0;title␇␛[2J"),
        (["count", HOSTILE_NAME], 0, "[red]␛[2J.json"),
        (["probe", "-m", HOSTILE_NAME], 0, "[red]␛"),
        (["train", HOSTILE], 0, "·␛]"),
        (["parity", "-m", "gpt2", HOSTILE, "--ids", "215"], 1, "[/x]·␛]0;title␇␛[2J"),
        (["chat", "-m", "smollm2", HOSTILE_CHAT], 1, "title│␇│␛"),
        (["encode", "a", "-m", HOSTILE], 2, "[/x] ␛]0;title␇␛[2J"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_hostile_text_is_shown_and_never_reaches_a_terminal_as_a_command(tmp_path, arguments, status, shown):
    tokenizer = {"model": {"vocab": {HOSTILE[:-1]: 0}, "merges": []}}
    (tmp_path / HOSTILE_NAME).write_text(json.dumps(tokenizer))
    with Terminal([*TOKVIEW, *arguments], cwd=tmp_path) as terminal:
        assert terminal.exit_status(60) == status, terminal.text
        output = OWN_SEQUENCES.sub("", terminal.output.decode())
    assert shown in output
    assert "Traceback" not in output
    assert not re.search("[\x1b\x07\x9b\u202e]", output)


@pytest.mark.parametrize("command", ["encode", "explain"])
def test_text_stays_text_in_exports(tmp_path, command):
    for name in ("out.svg", "out.html"):
        assert tokview(command, "-m", "gpt2", HOSTILE + "猫", "--export", tmp_path / name).status == 0
    svg = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert {element.tag.partition("}")[2] for element in svg.iter()} == {"svg", "rect", "path", "text", "tspan"}
    assert "script" in "".join(svg.itertext())
    html = (tmp_path / "out.html").read_text("utf-8")
    tags = set(re.findall(r"<(\w+)", html))
    assert tags == {"html", "head", "meta", "title", "style", "body", "pre", "span", *"abiu"}
    assert not re.search(r"<[abiu] ", html)
    assert "http" not in html


@pytest.mark.parametrize("text", [HOSTILE, *texts.AWKWARD])
def test_text_stays_text_in_markdown(text):
    markdown = tokview("encode", "-m", "qwen3", "--format", "markdown", stdin=f"{text}``` \\|".encode()).out
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert set(re.findall(r"<(\w+)", html)) == {"table", "thead", "tbody", "tr", "th", "td", "code"}
    token_count = int(re.search(r"\| (\d+) \|", markdown)[1])
    assert html.count("<td") == 4
    assert html.count("<code>") == 1 + token_count


@pytest.mark.posix
def test_a_closed_pipe_is_quiet():
    command = [*TOKVIEW, "audit", "-m", "gpt2", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as piped:
        piped.stdout.readline()
        piped.stdout.close()
        assert (piped.stderr.read(), piped.wait()) == (b"", 141)


def test_a_full_disk_is_one_plain_line():
    full_disk = Path("/dev/full")
    if not full_disk.exists():
        raise ExpectedSkip("this system has no /dev/full")
    with full_disk.open("w") as full:
        done = subprocess.run([*TOKVIEW, "encode", "a"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "tokview: No space left on device\n")
