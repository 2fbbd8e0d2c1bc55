"""Any repo opens as its folder would, through huggingface_hub, against a server on loopback."""

import socket
import subprocess
import sys
import time

import pytest
from llama_models.llama3.tokenizer import Tokenizer as LlamaTokenizer

from inspector.catalog.hub.address import HubAddress, parse_address
from inspector.formats.pack import serialize
from tests.support import built, llama_cpp, makers, oracles, sources
from tests.support.command import tokview_process as tokview
from tests.support.server import Server, closed_port

pytestmark = pytest.mark.slow

TEXT = "Hello, 俱乐部 王 12345 }\n///"
REPO = "someone/model"
LISTING = f"/api/models/{REPO}/tree/main"
FILE = f"/{REPO}/resolve/main/tokenizer.json"
HI = '[{"role": "user", "content": "Hi"}]'


def encode(name, *options):
    return tokview("encode", "-m", name, TEXT, "--format", "ids", *options)


def ids(name, *options):
    result = encode(name, *options)
    assert result.status == 0, result.err
    return list(map(int, result.out.split(",")))


def expected(recipe):
    return oracles.from_tokenizers(built.built_path(recipe))(TEXT)


def files_of(recipe):
    return {"tokenizer.json": built.built_path(recipe)}


def rendered(name):
    return tokview("chat", "-m", name, HI, "--format", "text").out


def download_as_another_program_would(file):
    script = f"import huggingface_hub; huggingface_hub.hf_hub_download({REPO!r}, {file!r})"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("a/b@v1.0", HubAddress("a/b", "v1.0")),
        ("a/b@refs/pr/3", HubAddress("a/b", "refs/pr/3")),
        ("a/b@main", HubAddress("a/b")),
        ("a/b:Q8_0", HubAddress("a/b", quantisation="Q8_0")),
        ("hf.co/a/b:Q8_0", HubAddress("a/b", quantisation="Q8_0")),
        ("hf.co/a/b:latest", HubAddress("a/b")),
        ("https://huggingface.co/a/b/", HubAddress("a/b")),
        ("https://huggingface.co/gpt2/tree/main", HubAddress("gpt2")),
        ("huggingface.co/a/b/tree/refs%2Fpr%2F3", HubAddress("a/b", "refs/pr/3")),
        ("https://huggingface.co/a/b/resolve/v2/x/m.gguf?download=true", HubAddress("a/b", "v2", "x/m.gguf")),
        ("hf://a/b@v2/tokenizer", HubAddress("a/b", "v2", "tokenizer")),
        ("a/b@../../x", None),
        ("a/b/c", None),
        ("https://example.org/a/b", None),
    ],
)
def test_addresses(name, address):
    assert parse_address(name) == address


def test_only_the_tokenizers_files_are_downloaded_and_only_once(server):
    others = {"model.safetensors": b"weights", "evil.py": b"", "tokenizer.model": b"", "vocab.json": b""}
    server.add_repo(REPO, files_of("llama2") | others | {"tokenizer_config.json": {}})
    assert ids(REPO) == expected("llama2")
    assert server.downloaded() == {"tokenizer.json", "tokenizer_config.json"}
    server.requests.clear()
    assert ids(REPO.upper()) == ids(f"https://huggingface.co/{REPO}") == expected("llama2")
    assert server.requests == [] and REPO in tokview("families").out


def test_revisions_subfolders_and_files(server):
    server.add_repo(REPO, files_of("llama2") | {"second/tokenizer.json": built.built_path("clip")})
    commit = server.add_repo(REPO, files_of("NFC"), "v1")
    assert ids(REPO) == expected("llama2")
    assert ids(f"{REPO}@v1") == ids(f"{REPO}@{commit}") == ids(f"hf.co/{REPO}/tree/v1") == expected("NFC")
    assert ids(f"hf.co/{REPO}/tree/main/second") == expected("clip")
    assert ids(f"https://huggingface.co/{REPO}/blob/main/second/tokenizer.json") == expected("clip")
    assert ids(REPO) == expected("llama2")
    assert encode(f"{REPO}@v2").is_refusal("no branch, tag or commit", "v2")
    assert encode(f"hf.co/{REPO}/tree/main/third").is_refusal("no file or folder third")


def test_every_layout_that_a_folder_can_have(server):
    server.add_repo("a/pipeline", {"tokenizer/tokenizer.json": built.built_path("clip"), "unet/config.json": {}})
    server.add_repo("a/mistral", {"tokenizer.model.v3": sources.packaged("mistral-v3")})
    server.add_repo("a/old", {name: sources.hub_file("gpt2", name) for name in ("vocab.json", "merges.txt")})
    server.add_repo("a/pictures", {"config.json": {}})
    assert ids("a/pipeline") == expected("clip")
    assert ids("a/mistral") == oracles.for_family("mistral-v3")[0](TEXT)
    assert ids("a/old") == oracles.for_family("gpt2")[0](TEXT)
    assert encode("a/pictures").is_refusal("holds no tokenizer")


def test_templates_in_files_of_their_own(server):
    templates = {
        "tokenizer_config.json": {"chat_template": "config"},
        "chat_template.json": {"chat_template": "processor"},
        "additional_chat_templates/tool_use.jinja": b"tools",
    }
    server.add_repo(REPO, files_of("NFC") | templates)
    assert rendered(REPO) == "processor"
    assert tokview("chat", "-m", REPO, f'{{"messages": {HI}, "tools": []}}', "--format", "text").out == "tools"


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_of_a_gguf_only_the_metadata_is_read(server, knows_ranges):
    server.knows_ranges = knows_ranges
    keys = llama_cpp.keys_of_tokenizer_json(sources.hub_file("gpt2")) | {"pre": "gpt-2", "padding": "x" * 2_000_000}
    model = llama_cpp.write_gguf(keys).read_bytes() + bytes(30_000_000)
    other = llama_cpp.write_gguf(llama_cpp.keys_of_tokenizer_json(built.built_path("NFC")) | {"pre": "gpt-2"})
    files = {"a-mmproj-f16.gguf": b"", "Q4_K_M/m-Q4_K_M-00002-of-00002.gguf": b"", "m-Q2_K.gguf": other}
    server.add_repo(REPO, files | {"Q4_K_M/m-Q4_K_M-00001-of-00002.gguf": model})
    assert ids(REPO) == oracles.for_family("gpt2")[0](TEXT)
    assert server.bytes_sent < 5_000_000 or not knows_ranges
    assert ids(f"{REPO}:q2_k") == expected("NFC")
    assert encode(f"{REPO}:Q9").is_refusal("no GGUF file with Q9")


def test_a_mirror_that_lists_no_files(server):
    server.add_repo(REPO, files_of("NFC") | {"chat_template.jinja": b"template"})
    server.routes[LISTING] = 404, {}, b""
    assert ids(REPO) == expected("NFC") and rendered(REPO) == "template"


def test_the_token_goes_to_the_hub_alone(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    server.add_repo(REPO, files_of("llama2"))
    _, headers, content = server.routes[FILE]
    with Server() as storage:
        storage.routes["/blob"] = content
        location = storage.url.replace("127.0.0.1", "localhost") + "/blob"
        linked = {"Location": location, "X-Linked-Etag": headers["ETag"], "X-Linked-Size": len(content)}
        server.routes[FILE] = 302, headers | linked, b""
        monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
        assert ids(REPO) == expected("llama2")
    assert {request.token for request in server.requests} == {"Bearer secret"}
    assert {request.token for request in storage.requests} == {None}


def test_a_token_that_was_pasted_with_curly_quotes(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "“secret”")
    assert encode(REPO).is_refusal("HF_TOKEN")


def test_no_token_is_sent_if_the_user_has_said_so(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    server.add_repo(REPO, files_of("NFC"))
    assert ids(REPO) == expected("NFC")
    assert {request.token for request in server.requests} == {None}


def test_a_slow_reply_and_a_rate_limit_are_waited_for(server):
    server.add_repo(REPO, files_of("NFC"))
    listing = server.routes[LISTING]
    server.routes[LISTING] = lambda _: time.sleep(4) or listing
    server.fail_once(FILE, (429, {"Retry-After": 0}, b""))
    result = encode(REPO)
    assert (result.status, result.err) == (0, "")
    server.routes[LISTING] = listing
    server.fail_once(LISTING, (429, {"Retry-After": 0}, b""))
    assert tokview("fetch", REPO).status == 0


def test_proxies(server, monkeypatch):
    server.add_repo(REPO, files_of("NFC"))
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.setenv("HF_ENDPOINT", closed_port())
    monkeypatch.setenv("ALL_PROXY", closed_port().replace("http", "socks5"))
    assert encode(REPO).is_refusal("cannot reach")
    # The server looks only at a request's path, so it is its own proxy.
    monkeypatch.setenv("ALL_PROXY", server.url)
    assert ids(REPO) == expected("NFC")


def test_a_network_that_swallows_connections_is_offline(home, monkeypatch):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as deaf, socket.create_connection(deaf.getsockname()):
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert encode(REPO).is_refusal("cannot reach", "offline")


@pytest.mark.parametrize(
    ("path", "answer", "words"),
    [
        (FILE, (401, {"X-Error-Code": "GatedRepo"}, b""), ["gated", "HF_TOKEN"]),
        (LISTING, (401, {}, b""), ["401", "private"]),
        (LISTING, (404, {"X-Error-Code": "RepoNotFound"}, b""), ["no such repo"]),
        (LISTING, (503, {"Retry-After": 0}, b""), ["503", "later"]),
        (FILE, (403, {}, b""), ["403"]),
        (LISTING, b"<html>Sign in to the wifi</html>", ["does not answer as the hub does"]),
        (LISTING, b'{"error": "x"}', ["does not answer as the hub does"]),
        (FILE, b"<html>Sign in to the wifi</html>", ["does not answer as the hub does"]),
        (LISTING, b'[{"type": "file", "path": "tokenizer.json", "size": 900000000}]', ["too big"]),
    ],
)
def test_each_failure_has_its_own_message_and_leaves_no_pack(server, home, path, answer, words):
    server.add_repo(REPO, files_of("NFC"))
    server.routes[path] = answer
    assert encode(REPO).is_refusal(REPO, *words)
    assert list(home.rglob("*.pack")) == []


def test_a_cache_with_only_tokenizer_json_does_not_hide_the_template(server, monkeypatch):
    server.add_repo(REPO, files_of("NFC") | {"tokenizer_config.json": {"chat_template": "own"}})
    download_as_another_program_would("tokenizer.json")
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_OFFLINE", "1")
        assert ids(REPO) == expected("NFC") and "may lack files" in encode(REPO).err
    server.requests.clear()
    assert rendered(REPO) == "own"
    assert server.downloaded() == {"tokenizer_config.json"}


def test_a_cached_config_does_not_hide_a_template_file(server):
    templates = {"tokenizer_config.json": {"chat_template": "old"}, "chat_template.jinja": b"own"}
    server.add_repo(REPO, files_of("NFC") | templates)
    for file in ("tokenizer.json", "tokenizer_config.json"):
        download_as_another_program_would(file)
    assert rendered(REPO) == "own"


def test_a_whole_cached_snapshot_needs_no_network(server):
    files = files_of("NFC") | {"tokenizer_config.json": {"chat_template": "own"}, ".gitattributes": b""}
    server.add_repo(REPO, files)
    for file in files:
        download_as_another_program_would(file)
    server.requests.clear()
    assert rendered(REPO) == "own" and server.requests == []


def test_a_commit_in_the_cache_is_not_taken_for_the_main_branch(server):
    config = {"tokenizer_config.json": {"chat_template": "own"}}
    old = server.add_repo(REPO, files_of("NFC") | config)
    assert ids(f"{REPO}@{old}") == expected("NFC")
    server.add_repo(REPO, files_of("clip") | config)
    assert ids(REPO) == expected("clip")


def test_a_cached_conversion_does_not_hide_tekken_json(server):
    config = {"chat_template": "own", "added_tokens_decoder": {"20": {"content": "<SPECIAL_20>"}}}
    server.add_repo(
        REPO, files_of("NFC") | {"tokenizer_config.json": config, "tekken.json": sources.packaged("tekken")}
    )
    for file in ("tokenizer.json", "tokenizer_config.json"):
        download_as_another_program_would(file)
    assert ids(REPO) == oracles.for_family("tekken")[0](TEXT)


def test_a_newer_snapshot_overtakes_our_pack(server):
    server.add_repo(REPO, files_of("NFC"))
    assert ids(REPO) == expected("NFC")
    server.add_repo(REPO, files_of("clip"))
    assert ids(REPO) == expected("NFC")
    download_as_another_program_would("tokenizer.json")
    assert ids(REPO) == expected("clip")


def test_a_pack_from_the_first_release_opens_with_no_network(home):
    pack = home / "tokview/data/hub/someone--model.pack"
    pack.parent.mkdir(parents=True)
    pack.write_bytes((sources.ROOT / "tests/formats/version_1/NFC.pack").read_bytes())
    assert encode(REPO) == encode(pack)
    pack.write_bytes(serialize(sources.load("mistral-v3").spec, 1))
    assert ids(REPO) == oracles.for_family("mistral-v3")[0](TEXT) and f"tokview fetch {REPO}" in encode(REPO).err


def test_a_second_like_is_honoured(server):
    table = {entry: rank for entry, rank in sources.ranks("llama3").items() if rank < 30_000}
    server.add_repo(REPO, {"tokenizer.model": sources.rank_file(table)})
    assert encode(REPO).is_refusal("--like")
    by_family = {}
    for family, pattern in {"llama3": LlamaTokenizer.pat_str, "qwen3": makers.RULES["qwen3"]()["splits"][0]}.items():
        by_family[family] = oracles.from_tiktoken(table, pattern, {})(TEXT)
        assert ids(REPO, "--like", family) == by_family[family]
    assert by_family["llama3"] != by_family["qwen3"] == ids(REPO)
    assert "--like qwen3" in encode(REPO).err


@pytest.mark.parametrize(("name", "variable"), [(REPO, "HF_HUB_ETAG_TIMEOUT"), ("o200k", "HF_HUB_DOWNLOAD_TIMEOUT")])
def test_a_timeout_that_is_no_whole_number_is_refused_by_name(home, monkeypatch, name, variable):
    monkeypatch.setenv(variable, "2.5")
    assert encode(name).is_refusal(variable, "2.5", "whole number")
