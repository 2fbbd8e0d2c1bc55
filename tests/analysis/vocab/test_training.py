"""Under-trained tokens, in made weights whose untrained rows are known."""

import json
import pickle
import shlex
import subprocess
import sys

import numpy as np
import pytest

from inspector.analysis.vocab.training import stored_scores
from inspector.cli.inputs import Named
from inspector.storage import user_folder
from tests.support import sources, weights
from tests.support.command import tokview, tokview_process
from tests.support.weights import END_OF_TEXT, GPT2_SLOTS, PLANTED, UNTRAINED

pytestmark = pytest.mark.slow
REPO = "someone/model"
SHIPPED_MODEL = "openai-community/gpt2"


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path / "tokview"))


def audit(source, family="gpt2", run=tokview):
    named = ["-m", str(family)] if family else []
    return run("audit", *named, "--weights", str(source), "--format", "json")


def found(source, family="gpt2", run=tokview):
    result = audit(source, family, run)
    assert result.status == 0, result.err
    return result.json["weights"]


def ids_of(slots):
    return sorted(slot["id"] for slot in slots)


def bare(folder, matrix, name="wte.weight"):
    return weights.safetensors_file(folder / "bare" / "made.safetensors", {name: matrix})


def remembered_model(family="gpt2"):
    return tokview("audit", "-m", family, "--format", "json").json.get("weights", {}).get("model")


# The score


@pytest.mark.parametrize("number_type", ["F32", "F16", "BF16"])
def test_tied_scores_are_distances_from_the_untrained_rows(tmp_path, number_type):
    matrix = weights.with_alike_rows([*UNTRAINED, END_OF_TEXT])
    stored = {"F32": matrix, "F16": matrix.astype(np.float16), "BF16": weights.as_bf16(matrix)}[number_type]
    path = tmp_path / "made.safetensors"
    path.write_bytes(weights.safetensors_head("wte.weight", number_type, matrix.shape, stored.nbytes) + stored.data)
    printed = tokview("audit", "-m", "gpt2", "--weights", path, "--format", "jsonl").out
    slots = list(map(json.loads, printed.splitlines()))

    mean = matrix[weights.INVALID_UTF8].mean(axis=0)
    distances = 1 - matrix @ mean / np.linalg.norm(matrix, axis=1) / np.linalg.norm(mean)
    assert np.allclose([slot["training"] for slot in slots], distances / np.median(distances), atol=0.005)
    assert [slot["id"] for slot in slots if slot["under_trained"]] == sorted(UNTRAINED)
    assert slots[END_OF_TEXT]["training"] < 0.1
    assert {slots[id]["status"] for id in PLANTED} == {"reachable"}


def test_sharded_untied_weights_are_scored_by_length(tmp_path):
    folder = weights.sharded_folder(tmp_path / "model", weights.with_short_rows(), weights.trained())
    for source in (folder, folder / "model.safetensors.index.json", folder / "model-00003-of-00003.safetensors"):
        result = found(source)
        assert (result["tied"], result["measure"], result["tensor"]) == (False, "length", "model.embed_tokens.weight")
        assert ids_of(result["candidates"]) == sorted(UNTRAINED)


def test_untied_weights_without_decay_are_scored_by_their_output_layer(tmp_path):
    result = found(weights.sharded_folder(tmp_path / "model", weights.trained(), weights.with_alike_rows()))
    assert (result["tied"], result["measure"], result["tensor"]) == (False, "direction", "lm_head.weight")
    assert ids_of(result["candidates"]) == sorted(UNTRAINED)


def test_an_output_layer_that_is_a_copy_is_tied(tmp_path):
    matrix = weights.with_alike_rows()
    assert found(weights.sharded_folder(tmp_path / "model", matrix, matrix))["tied"]


@pytest.mark.parametrize("number_type", ["Q8_0", "Q4_0", "BF16"])
def test_a_gguf_brings_its_own_tokenizer(tmp_path, number_type):
    path = weights.gguf_file(tmp_path / "made.gguf", {"token_embd.weight": weights.with_alike_rows()}, number_type)
    result = audit(path, family=None).json
    assert result["name"] == result["weights"]["model"] == "made.gguf"
    assert ids_of(result["weights"]["candidates"]) == sorted(UNTRAINED)


def test_a_split_untied_gguf_with_named_padding_fits_the_family(tmp_path):
    rows = GPT2_SLOTS + 47
    tensors = {"token_embd.weight": weights.trained(rows), "output.weight": weights.with_alike_rows(rows=rows)}
    weights.gguf_file(tmp_path / "made.gguf", tensors, padding=47, split_max_tensors=1)
    assert len(list(tmp_path.glob("made-*.gguf"))) == 3
    result = found(tmp_path)
    assert (result["tensor"], result["padding_rows"], result["vocabulary_checked"]) == ("output.weight", 47, True)
    assert ids_of(result["candidates"]) == sorted(UNTRAINED)


def test_without_invalid_utf8_slots_the_reference_is_padding_or_else_duplicates(tmp_path):
    size = sources.load("smollm2").vocabulary.size
    padded = weights.with_alike_rows([*PLANTED, *range(size, size + 64)], rows=size + 64)
    result = found(bare(tmp_path, padded), "smollm2")
    assert (result["reference"], result["padding_rows"], ids_of(result["candidates"])) == ("padding", 64, PLANTED)

    alike = list(range(5000, 45000, 4000))
    padded_with_zeros = weights.with_alike_rows(alike, rows=size + 64)
    padded_with_zeros[size:] = 0
    result = found(bare(tmp_path, padded_with_zeros), "smollm2")
    assert (result["reference"], ids_of(result["candidates"])) == ("duplicates", alike)


def test_placeholders_are_a_reference_and_stay_apart(tmp_path):
    vocabulary = sources.load("mistral-v3").vocabulary
    placeholders = [id for id, token in vocabulary.added.items() if token.content.startswith("[control_")]
    matrix = weights.with_alike_rows([*placeholders, 20000], rows=vocabulary.size)
    matrix[list(vocabulary.fallback_bytes)] = 0
    result = found(bare(tmp_path, matrix), "mistral-v3")
    assert (result["reference"], ids_of(result["low_added_tokens"])) == ("placeholders", sorted(placeholders))
    assert ids_of(result["candidates"]) == sorted([*vocabulary.fallback_bytes, 20000])


@pytest.mark.parametrize(
    ("family", "matrix"),
    [
        ("gpt2", weights.trained),
        ("gpt2", lambda: weights.with_alike_rows(list(range(1000, 1020)))),
        ("gpt2", lambda: np.ones((GPT2_SLOTS, 8), np.float32)),
        ("gpt2", lambda: np.zeros((GPT2_SLOTS, 8), np.float32)),
        ("smollm2", lambda: weights.trained(49152)),
    ],
    ids=["random", "other rows alike", "all the same", "zeros", "random with no known rows"],
)
def test_with_no_sound_reference_there_is_no_score(tmp_path, family, matrix):
    result = audit(bare(tmp_path, matrix()), family)
    assert result.status == 0 and result.json["weights"] is None
    assert "no score, for want of a sound reference" in result.err
    assert not (user_folder("data") / "scores").exists()


# Refusals


@pytest.mark.parametrize("rows", [GPT2_SLOTS - 1, 49152, GPT2_SLOTS + 1001, 151936])
def test_weights_with_the_wrong_number_of_rows_are_refused(tmp_path, rows):
    assert audit(bare(tmp_path, weights.trained(rows))).is_refusal("do not fit gpt2", f"{rows:,} rows", "50,257")


def test_weights_of_the_right_size_from_another_vocabulary_are_refused(tmp_path):
    folder = weights.model_folder(tmp_path / "model", weights.with_alike_rows())
    document = json.loads((folder / "tokenizer.json").read_bytes())
    entries = document["model"]["vocab"]
    entries["Ġworld"], entries["Ġcat"] = entries["Ġcat"], entries["Ġworld"]
    (folder / "tokenizer.json").write_text(json.dumps(document))
    for source in (folder, folder / "model.safetensors"):
        assert audit(source).is_refusal("do not fit gpt2", "id 995 is ' cat'", "' world'")


def test_a_gguf_nearby_is_not_taken_for_the_models_tokenizer(tmp_path):
    size = sources.load("smollm2").vocabulary.size
    path = bare(tmp_path, weights.with_short_rows(list(range(1000, 1010)), rows=size))
    weights.gguf_file(path.with_name("other.gguf"), {})
    result = found(path, "smollm2")
    assert (result["vocabulary_checked"], result["reference"]) == (False, "shortest")


def test_a_model_may_lack_rows_for_its_own_last_added_tokens(tmp_path):
    folder = weights.model_folder(tmp_path / "model", weights.with_alike_rows())
    document = json.loads((folder / "tokenizer.json").read_bytes())
    document["added_tokens"].append(document["added_tokens"][0] | {"id": GPT2_SLOTS, "content": "<image>"})
    (folder / "tokenizer.json").write_text(json.dumps(document))
    last = tokview("audit", "--weights", folder, "--format", "jsonl").out.splitlines()[-1]
    assert json.loads(last).items() >= {"id": GPT2_SLOTS, "training": None, "under_trained": False}.items()


@pytest.mark.parametrize("name", ["pytorch_model.bin", "model.pt", "consolidated.00.pth"])
def test_a_pickle_is_refused_by_name(tmp_path, name):
    (tmp_path / name).write_bytes(pickle.dumps({"wte.weight": [1.0]}))
    for source in (tmp_path, tmp_path / name):
        assert audit(source).is_refusal(name, "pickle", "never loads")


def head(number_type="F32", shape=(GPT2_SLOTS, 2), size=GPT2_SLOTS * 8, name="wte.weight"):
    return weights.safetensors_head(name, number_type, shape, size)


BAD_FILES = {
    "empty": (b"", "neither"),
    "a renamed pickle": (pickle.dumps(list(range(100))), "neither"),
    "a pointer": (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "not JSON": ((4).to_bytes(8, "little") + b"\xff{[,", "corrupt"),
    "cut short": (head() + bytes(100), "cut short"),
    "a wrong shape": (head(size=12) + bytes(12), "corrupt"),
    "no columns": (head(shape=(GPT2_SLOTS, 0), size=0), "× 0"),
    "another type": (head("F8_E4M3", size=GPT2_SLOTS * 2) + bytes(GPT2_SLOTS * 2), "F8_E4M3"),
    "no embeddings": (head(name="h.0.mlp.weight") + bytes(GPT2_SLOTS * 8), "no tensor of token embeddings"),
    "not numbers": (head() + b"\xff" * (GPT2_SLOTS * 8), "not numbers"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_refused(tmp_path, kind):
    content, words = BAD_FILES[kind]
    (tmp_path / "model.safetensors").write_bytes(content)
    assert audit(tmp_path).is_refusal(words)


def test_a_bad_index_is_refused(tmp_path):
    index = tmp_path / "model.safetensors.index.json"
    for shard, words in {"gone.safetensors": "is missing", "../model.safetensors": "not beside it", 3: "index"}.items():
        index.write_text(json.dumps({"weight_map": {"wte.weight": shard}}))
        assert audit(tmp_path).is_refusal(words)


def test_a_source_that_is_no_model_is_refused(tmp_path):
    assert audit(tmp_path).is_refusal("holds no weights")
    assert audit(tmp_path / "model.safetensors").is_refusal("no such file")
    assert audit("gpt2").is_refusal("is a tokenizer")
    assert audit(bare(tmp_path, weights.trained()), family=None).is_refusal("with -m")


# Remembering


def test_a_family_remembers_replaces_and_forgets_its_scores(tmp_path):
    assert remembered_model() == SHIPPED_MODEL
    for name in ("first", "second"):
        found(weights.model_folder(tmp_path / name, weights.with_alike_rows()))
        assert remembered_model() == name
    ranked = tokview("vocab", "-m", "gpt2", "--sort", "training", "--limit", "17", "--format", "json").json["slots"]
    assert ids_of(ranked[:-1]) == sorted(UNTRAINED)
    assert [slot["under_trained"] for slot in ranked[-2:]] == [True, False]

    assert tokview("audit", "-m", "gpt2", "--forget-weights").status == 0
    assert remembered_model() == SHIPPED_MODEL
    assert tokview("audit", "-m", "gpt2", "--forget-weights").is_refusal("remembers no scores")
    assert tokview("vocab", "-m", "t5", "--sort", "training").is_refusal("no scores", "--weights")


def test_scores_stay_with_their_family_and_its_vocabulary(tmp_path):
    folder = weights.model_folder(tmp_path / "model", weights.with_alike_rows())
    assert remembered_model(folder) is None
    found(folder, family=None)
    assert (remembered_model(folder), remembered_model("gpt2")) == ("model", SHIPPED_MODEL)
    (folder / "tokenizer.json").write_bytes(sources.hub_file("roberta").read_bytes())
    assert remembered_model(folder) is None


def test_the_command_that_the_audit_suggests_runs_as_printed(tmp_path):
    folder = weights.model_folder(tmp_path / "my model", weights.with_alike_rows())
    printed = tokview("audit", "--weights", folder / "model.safetensors").out
    suggested = printed.partition("To rank every slot: tokview ")[2]
    assert "strawberry" in tokview(*shlex.split(suggested)).out


def test_two_checkpoints_of_one_name_keep_their_own_scores(tmp_path, monkeypatch):
    first = weights.model_folder(tmp_path / "run1" / "final", weights.with_alike_rows())
    second = weights.model_folder(tmp_path / "run2" / "final", weights.with_alike_rows(weights.INVALID_UTF8))
    found(first, family=None)
    assert remembered_model(second) is None
    found(second, family=None)

    monkeypatch.chdir(tmp_path / "run2")
    # Opened together they are renamed, and in the app they go to another process.
    both = Named(["../run1/final", "final"]).load()
    copies = [pickle.loads(pickle.dumps(tokenizer.variant(splits=()))) for tokenizer in both]
    assert [sorted(stored_scores(copy).candidates) for copy in copies] == [sorted(UNTRAINED), weights.INVALID_UTF8]


def put_in_ollama(store, blob):
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{blob}"}
    manifest = store / "manifests/registry.ollama.ai/library/tiny/latest"
    manifest.parent.mkdir(parents=True, exist_ok=True)
    manifest.write_text(json.dumps({"layers": [layer]}))
    (store / "blobs").mkdir(exist_ok=True)
    weights.gguf_file(store / "blobs" / f"sha256-{blob}", {"token_embd.weight": weights.with_alike_rows()})


def test_an_ollama_model_keeps_its_scores_until_it_is_pulled_anew(tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "ollama"))
    put_in_ollama(tmp_path / "ollama", "abc")
    assert ids_of(found("ollama:tiny", family=None)["candidates"]) == sorted(UNTRAINED)
    assert remembered_model("ollama:tiny:latest") == "ollama:tiny:latest"
    put_in_ollama(tmp_path / "ollama", "def")
    assert remembered_model("ollama:tiny") is None


def test_a_damaged_or_later_file_of_scores_is_passed_over(tmp_path):
    found(bare(tmp_path, weights.with_alike_rows()))
    [path] = (user_folder("data") / "scores").iterdir()
    content = path.read_bytes()
    for changed in (content[:-9], content.replace(b"scores 1\n", b"scores 2\n", 1)):
        path.write_bytes(changed)
        assert stored_scores(sources.load("gpt2")).model == SHIPPED_MODEL


def test_stored_scores_need_no_numpy():
    script = (
        "import sys, inspector, inspector.ui.audits, inspector.ui.vocab.screen, inspector.cli.vocab.audit as audit;"
        "assert audit.stored_scores(inspector.load('gpt2')) and 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


# The hub


def serve(server, folder):
    server.add_repo(REPO, {path.name: path for path in folder.iterdir()})


def with_large_layers(folder, matrix):
    layers = {"a.0.weight": weights.trained(100_000), "z.0.weight": weights.trained(100_000)}
    return weights.safetensors_file(folder / "model.safetensors", layers | {"model.wte.weight": matrix}).parent


def test_of_a_repo_only_the_tensor_is_fetched_after_its_size_is_shown(tmp_path, server):
    matrix = weights.with_alike_rows()
    serve(server, with_large_layers(tmp_path / "model", matrix))
    result = audit(REPO, run=tokview_process)
    assert f"downloading 12.9 MB of {REPO}" in result.err
    assert ids_of(result.json["weights"]["candidates"]) == sorted(UNTRAINED)
    assert matrix.nbytes < server.bytes_sent < matrix.nbytes + 10_000


def test_an_untied_repos_output_layer_is_fetched_only_if_needed(tmp_path, server):
    inputs = weights.with_short_rows()
    serve(server, weights.sharded_folder(tmp_path / "model", inputs, weights.trained()))
    assert ids_of(found(REPO, run=tokview_process)["candidates"]) == sorted(UNTRAINED)
    assert server.bytes_sent < inputs.nbytes + 10_000


def test_a_repo_of_ggufs_on_its_own_tokenizer(tmp_path, server):
    tensors = {"token_embd.weight": weights.with_alike_rows()}
    path = weights.gguf_file(tmp_path / "made-Q4_0.gguf", tensors, "Q4_0")
    server.add_repo(REPO, {path.name: path, "made-Q8_0.gguf": b"not this one"})
    result = found(f"{REPO}:Q4_0", family=None, run=tokview_process)
    assert result["vocabulary_checked"] and ids_of(result["candidates"]) == sorted(UNTRAINED)


def test_a_repo_is_refused_before_its_tensor_is_fetched(tmp_path, server):
    serve(server, weights.model_folder(tmp_path / "model", weights.with_alike_rows(), tokenizer="roberta"))
    result = audit(REPO, run=tokview_process)
    assert result.status == 2 and "do not fit gpt2: id 4 is '.'" in result.err
    assert server.bytes_sent < 2_000_000

    server.knows_ranges = False
    assert audit(REPO, run=tokview_process).is_refusal("sends only whole files")

    server.add_repo("someone/old", {"pytorch_model.bin": b"a pickle"})
    assert audit("someone/old", run=tokview_process).is_refusal("pytorch_model.bin", "pickle")
    assert "pytorch_model.bin" not in server.downloaded()


def test_no_download_is_announced_for_weights_of_the_wrong_size(tmp_path, server):
    server.add_repo(REPO, {"model.safetensors": bare(tmp_path, weights.trained(100))})
    result = audit(REPO, run=tokview_process)
    assert result.is_refusal("do not fit") and "downloading" not in result.err


def test_a_repo_that_changes_meanwhile_is_refused(tmp_path, server):
    serve(server, bare(tmp_path, weights.with_alike_rows()).parent)
    path = f"/{REPO}/resolve/main/made.safetensors"
    status, headers, content = server.routes[path]
    server.fail_once(path, (status, headers | {"X-Repo-Commit": "0" * 40}, content))
    assert audit(REPO, run=tokview_process).is_refusal("changed during the download")
