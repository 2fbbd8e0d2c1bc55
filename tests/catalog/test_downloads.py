"""The real download code, against a server on loopback."""

import json
import signal
import subprocess
import threading
import time
from functools import partial

import pytest

from tests.support import built, oracles, sources
from tests.support.command import tokview_process as tokview
from tests.support.server import Server
from tests.support.terminal import TOKVIEW

TEXT = "Hello, 俱乐部 王 12345 }\n///"
O200K = "/encodings/o200k_base.tiktoken"


@pytest.fixture
def server(home, monkeypatch):
    with Server() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("TOKVIEW_MIRROR", running.url)
        yield running


def glm5_tokenizer_json():
    ranks = sources.ranks("glm-5")
    merges = [list(map(oracles.spelled, pair)) for entry in ranks if (pair := oracles.last_merge(ranks, entry))]
    split = {"type": "Split", "pattern": {"Regex": sources.rules("glm-5")["splits"][0]}, "behavior": "Isolated"}
    steps = [split, {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}]
    model = {
        "vocab": {oracles.spelled(entry): rank for entry, rank in ranks.items()},
        "merges": merges,
        "ignore_merges": True,
    }
    return json.dumps({"model": model, "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}).encode()


def serve(server, family):
    if family == "o200k":
        server.routes[O200K] = sources.rank_file(sources.ranks(family))
    elif family == "kimi-k2":
        config = {
            "added_tokens_decoder": {"163584": {"content": "[BOS]", "special": True}},
            "auto_map": {"AutoTokenizer": ["evil.Code"]},
        }
        files = {
            "tiktoken.model": sources.rank_file(sources.ranks(family)),
            "tokenizer_config.json": json.dumps(config).encode(),
        }
        server.add_repo("moonshotai/Kimi-K2-Instruct", files)
    else:
        repo, content = {
            "deepseek-v3": ("deepseek-ai/DeepSeek-V3", lambda: sources.packaged(family).read_bytes()),
            "qwen3.5": ("Qwen/Qwen3.5-9B", lambda: oracles.qwen_tokenizer_json(family).read_bytes()),
            "glm-5": ("zai-org/GLM-5", glm5_tokenizer_json),
        }[family]
        server.add_repo(repo, {"tokenizer.json": content()})


def ids(name, text=TEXT):
    result = tokview("encode", "-m", name, text, "--format", "ids")
    assert (result.status, result.err) == (0, "")
    return list(map(int, result.out.split(",")))


def leftovers(home):
    return [path.name for path in (home / "tokview").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("family", "alias"),
    [
        ("deepseek-v3", "DeepSeek-R1"),
        ("qwen3.5", "qwen3.6"),
        ("kimi-k2", "kimi"),
        ("glm-5", "GLM-5"),
        ("o200k", "gpt-4o"),
    ],
)
def test_naming_a_family_downloads_it_once(server, home, family, alias):
    serve(server, family)
    assert ids(alias) == oracles.for_family(family)[0](TEXT)
    asked = len(server.requests)
    assert all("token" in path or "chat_template" in path for path, _ in server.requests)
    assert ids(family) == oracles.for_family(family)[0](TEXT) and len(server.requests) == asked
    assert leftovers(home) == [f"{family}.pack"]
    if family == "kimi-k2":
        assert ids(family, "[BOS]<|reserved_token_163839|>") == [163584, 163839]


def test_any_repo_with_a_token_that_goes_to_the_hub_alone(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    path = built.built_path("llama2")
    with Server() as storage:
        storage.routes["/blob"] = path.read_bytes()
        server.add_repo("someone/model", {"tokenizer.json": (302, {"Location": f"{storage.url}/blob"}, b"")})
        assert ids("someone/model") == oracles.from_tokenizers(path)(TEXT)
    assert {token for _, token in server.requests} == {"Bearer secret"} and storage.requests == [("/blob", None)]
    assert "someone/model" in tokview("families").out


def test_a_repo_in_the_older_layout(server):
    server.add_repo(
        "someone/old", {name: sources.hub_file("gpt2", name).read_bytes() for name in ("vocab.json", "merges.txt")}
    )
    assert ids("someone/old") == oracles.for_family("gpt2")[0](TEXT)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, {"X-Error-Code": "GatedRepo"}, b""), ["gated", "HF_TOKEN"]),
        ((404, {"X-Error-Code": "RepoNotFound"}, b""), ["no such repo"]),
        ((404, {"X-Error-Code": "EntryNotFound"}, b""), ["no tokenizer.json", "--from"]),
        ((503, {}, b""), ["503", "later"]),
        (b"<html>Sign in to the wifi</html>", ["corrupt", "web page", "try again"]),
        (b'{"model": {"vocab": {"a": 0}, "merges": []}}', ["corrupt", "fingerprint"]),
        ((200, {"Content-Length": 999}, b"{"), ["broke off"]),
        (lambda _: time.sleep(6) or b"", ["cannot reach", "timed out"]),
    ],
)
def test_each_failure_has_its_own_message_and_leaves_nothing(server, home, answer, words):
    server.add_repo("zai-org/GLM-5", {"tokenizer.json": answer})
    assert tokview("fetch", "glm-5").is_refusal("glm-5", *words)
    assert leftovers(home) == []


def test_a_changed_rank_file_is_refused(server):
    server.routes[O200K] = sources.rank_file(sources.ranks("o200k"))[:-200].rpartition(b"\n")[0]
    assert tokview("fetch", "o200k").is_refusal("corrupt", "checksum")


def test_no_connection(home):
    assert tokview("encode", "-m", "o200k", "a").is_refusal("cannot reach", "offline", "--from")


def test_nothing_is_asked_for_unless_a_missing_family_is_named(server, monkeypatch):
    for arguments in (["families"], ["encode", "a"], ["probe"], ["decode", "1"]):
        assert tokview(*arguments).status == 0
    assert tokview("encode", "-m", "models/typo.gguf", "a").is_refusal("no such file")
    assert tokview("encode", "-m", "deepsek", "a").is_refusal("Did you mean deepseek")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert tokview("fetch", "o200k").is_refusal("offline mode")
    assert server.requests == []


def test_interrupted_and_doubled_downloads(server, home):
    arrived, content = threading.Event(), sources.rank_file(sources.ranks("o200k"))
    server.routes[O200K] = lambda _: arrived.set() or time.sleep(2) or content
    # A shell's background job, such as CI, inherits an ignored SIGINT.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*TOKVIEW, "fetch", "o200k"], stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as interrupted:
        assert arrived.wait(30)
        interrupted.send_signal(signal.SIGINT)
        assert (interrupted.wait(), interrupted.stderr.read(), leftovers(home)) == (130, b"", [])
    server.routes[O200K] = content
    assert [twin.wait() for twin in [subprocess.Popen([*TOKVIEW, "fetch", "o200k"]) for _ in range(2)]] == [0, 0]
    assert leftovers(home) == ["o200k.pack"] and ids("o200k") == oracles.for_family("o200k")[0](TEXT)


def test_from_a_local_copy_and_replacing_a_damaged_pack(home):
    assert tokview("fetch", "o200k", "--from", sources.utok("cl100k")).is_refusal("not those of o200k")
    assert tokview("fetch", "cl100k", "--from", sources.utok("cl100k")).status == 0
    assert ids("gpt-4") == oracles.for_family("cl100k")[0](TEXT)
    pack = next(home.rglob("cl100k.pack"))
    pack.write_bytes(pack.read_bytes()[:-50])
    assert tokview("encode", "-m", "cl100k", "a").is_refusal("damaged", "tokview fetch cl100k")


def test_llama_comes_from_metas_package_where_that_is_installed(home):
    assert ids("llama-3.1", " Việt") == [101798]
