from functools import cache
from itertools import product

import msgspec
import pytest
import tokenizers
from hypothesis import given

import inspector
from inspector.analysis.compare.flags import Flagger
from inspector.analysis.vocab.audit import ANY_DEAD, Status, audit_of, statuses_named, stored_audit
from inspector.analysis.vocab.audit.auditor import Auditor
from inspector.analysis.vocab.audit.store import file_name
from inspector.analysis.vocab.browse import Browser
from inspector.engine.patterns.known import PATTERNS
from inspector.engine.spec import JOINT, AddedToken, Bpe, Spec, Split, Unicode, Unigram, WordPiece
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import no_progress
from inspector.storage import DATA
from tests.support import built, families, llama_cpp, oracles, sources, texts

COLUMNS = (Status.NO_MERGE, Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY, Status.LOOKUP_ONLY, Status.CONTEXT_ONLY)
# Measured independently. The last figure is all slots that hold part of a character, live or dead.
KNOWN_COUNTS = {
    "qwen3.5": (201, 2, 0, 0, 0, 931),
    "qwen3": (0, 1661, 248, 0, 0, 1435),
    "deepseek-v3": (0, 0, 0, 0, 0, 1457),
    "glm-5": (0, 267, 0, 893, 0, 1082),
    "llama3": (0, 0, 0, 588, 0, 1339),
    "llama4": (0, 0, 0, 0, 7, 1815),
    "o200k": (0, 0, 0, 0, 12, 1549),
    "kimi-k2": (0, 0, 0, 0, 2, 1159),
    "cl100k": (0, 0, 0, 0, 0, 760),
}


@cache
def audited(name):
    return audit_of(families.tokenizer(name))


def is_text(data):
    return data.decode(errors="ignore").encode() == data


def fresh_audit(tokenizer):
    return Auditor(tokenizer).audit(no_progress)


@pytest.mark.slow
@pytest.mark.parametrize("name", KNOWN_COUNTS)
def test_counts_come_out(name):
    audit = audited(name)
    vocabulary = families.tokenizer(name).vocabulary
    unusual = audit.ids_with_any(set(Status) - {Status.REACHABLE, Status.INVALID_UTF8})
    whole = [audit.status(id) for id in unusual if is_text(vocabulary.bytes_of(id))]
    fragments = len(unusual) - len(whole)
    assert (*map(whole.count, COLUMNS), fragments) == KNOWN_COUNTS[name]
    assert audit.count(Status.INVALID_UTF8) == 13
    assert audit.count(Status.UNKNOWN) == 0
    assert audit.ids_with(Status.SENTINEL) == ([0, 1, 2] if name == "deepseek-v3" else [])


def assert_witnesses_hold(tokenizer, audit, oracle, modes, statuses=tuple(Status)):
    for id in audit.ids_with_any(statuses):
        finding = audit.finding(id, tokenizer.vocabulary)
        assert (finding.witness is None) == (finding.status.is_dead or finding.status is Status.UNKNOWN)
        # mistral-common and sentencepiece never take a control token from text.
        if finding.witness and ("parse" in modes or not tokenizer.vocabulary.is_special(id)):
            assert id in oracle(finding.witness, modes[0]), finding


@pytest.mark.slow
@pytest.mark.parametrize("name", sources.BUNDLED)
class TestBundled:
    def test_every_witness_gives_its_slot_in_the_reference_library(self, name):
        assert_witnesses_hold(sources.load(name), audited(name), *oracles.for_family(name))

    def test_the_reference_library_never_emits_a_dead_slot(self, name):
        vocabulary = sources.load(name).vocabulary
        oracle, modes = oracles.for_family(name)
        dead = set(audited(name).ids_with_any(statuses_named([ANY_DEAD])))
        spellings = [vocabulary.bytes_of(id).decode(errors="ignore") for id in dead]
        tempting = [form % text for text in spellings for form in ("%s", " %s", "a%s", "%sa", "\n%s\n")]
        for text in (*tempting, texts.source_code(), *texts.languages().values()):
            assert dead.isdisjoint(oracle(text, modes[0])), text

        @given(texts.mixed_text())
        def check(text):
            assert dead.isdisjoint(oracle(text, modes[0]))

        check()

    def test_the_shipped_audit_is_current(self, name, home):
        """`home` is empty, so that an audit which another test has cached cannot stand in for it."""
        tokenizer = sources.load(name)
        shipped = stored_audit(tokenizer.spec)
        assert shipped is not None, "run data/scripts/build_packs.py"
        assert shipped.count(Status.UNKNOWN) == 0
        assert msgspec.structs.asdict(shipped) == msgspec.structs.asdict(fresh_audit(tokenizer))


def test_an_audit_is_shipped_for_each_bundled_family_and_no_other():
    shipped = {path.name for path in (DATA / "audits").iterdir()}
    assert shipped == {file_name(sources.load(name).spec) for name in sources.BUNDLED}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["o200k", "llama3", "deepseek-v3"])
def test_the_harder_witnesses_of_other_families(name):
    statuses = (Status.FRAGMENT, Status.CONTEXT_ONLY, Status.LOOKUP_ONLY, Status.SPECIAL, Status.SENTINEL)
    assert_witnesses_hold(families.tokenizer(name), audited(name), *oracles.for_family(name), statuses)


def assert_all_is_decided(tokenizer, oracle, modes):
    audit = fresh_audit(tokenizer)
    assert audit.ids_with(Status.UNKNOWN) == []
    assert_witnesses_hold(tokenizer, audit, oracle, modes)
    dead = set(audit.ids_with_any(statuses_named([ANY_DEAD])))
    spellings = [tokenizer.vocabulary.bytes_of(id).decode(errors="ignore") for id in dead]
    tempting = [f"{text} a{text}a\n{text.upper()}!" for text in spellings]
    for text in (*spellings, *tempting, *texts.AWKWARD):
        assert dead.isdisjoint(oracle(text, modes[0])), text
    return audit


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt-neox.json", "clip/tokenizer.json", "marian/tokenizer.json"])
def test_no_slot_of_an_unseen_vocabulary_is_unknown(name):
    path = sources.model(name)
    assert_all_is_decided(inspector.load(path), oracles.from_tokenizers(path), ["parse"])


@pytest.mark.slow
@pytest.mark.slow
@pytest.mark.parametrize("name", ["bert-bge", "llama-spm", "deepseek-coder"])
def test_llama_cpp_bears_out_the_verdicts_on_a_gguf(name):
    path = sources.reference(f"gguf/ggml-vocab-{name}.gguf")
    encode = llama_cpp.from_llama_cpp(path)
    tokenizer = inspector.load(path)
    audit = audit_of(tokenizer)
    dead = set(audit.ids_with_any(statuses_named([ANY_DEAD])))
    assert dead
    neighbours = ["", " ", "\n", "a", "1", "!", "▁", "中", "\u0298", "\u0301", "\u200b"]
    for id in range(tokenizer.vocabulary.size):
        if id not in dead:
            assert id in encode(audit.finding(id, tokenizer.vocabulary).witness)
            continue
        text = tokenizer.vocabulary.bytes_of(id).decode(errors="ignore")
        for before, after in product(neighbours, repeat=2):
            assert dead.isdisjoint(encode(before + text + after))


def test_a_fallback_byte_is_a_duplicate_of_an_added_token():
    path = sources.model("yi.model")
    oracle = oracles.from_sentencepiece(path)
    audit = assert_all_is_decided(inspector.load(path), oracle, ["text"])
    assert audit.status(oracle.library.piece_to_id("<0x30>")) is Status.DUPLICATE


@pytest.mark.slow
@pytest.mark.parametrize(("normalized", "status"), [(True, Status.SPLIT_BLOCKED), (False, Status.CONTEXT_ONLY)])
def test_an_added_token_inside_words(normalized, status):
    """`ht` is cut out of `light`. But if it is sought before lowercasing, `LIGHT` gets past it."""
    library = tokenizers.Tokenizer.from_file(str(sources.hub_file("bert")))
    library.add_tokens([tokenizers.AddedToken("ht", normalized=normalized)])
    path = oracles.saved(library)
    audit = assert_all_is_decided(inspector.load(path), oracles.from_tokenizers(path), ["parse"])
    assert audit.status(library.token_to_id("light")) is status


@pytest.mark.slow
@pytest.mark.parametrize("name", built.RECIPES)
def test_audits_of_every_component_hold_up(name):
    tokenizer = sources.load(built.built_path(name))
    oracle = oracles.from_tokenizers(built.built_path(name))
    audit = fresh_audit(tokenizer)
    assert_witnesses_hold(tokenizer, audit, oracle, ["parse"])
    emitted = {id for text in (*built.CORPUS, *texts.AWKWARD) for id in oracle(text)}
    assert [id for id in emitted if audit.status(id).is_dead] == []


def small_bpe(lookup):
    def latin(text):
        return text.encode().decode("latin-1")

    pairs = [
        ("a", "b"),
        ("b", "c"),
        ("a", "bc"),
        ("1", "2"),
        ("\xcc", "\x81"),
        ("e", "\xcc\x81"),
        ("q", "zz"),
        ("\xc3", "\xa9"),
        ("'", "x"),
    ]
    entries = [chr(byte) for byte in range(256) if byte != 4] + [a + b for a, b in pairs if a != "q"]
    entries += ["xy", "", "dup", "<s>", "dup", latin("\u0301x")]
    model = Bpe(entries=entries, merges=[a + JOINT + b for a, b in pairs], byte_level=True, lookup=lookup)
    added = AddedToken(entries.index("<s>"), "<s>"), AddedToken(len(entries), "<|reserved_1|>")
    splits = (Split(PATTERNS["qwen3"]),)
    return Tokenizer(Spec(model=model, added=added, normalizers=(Unicode("NFC"),), splits=splits))


def statuses_by_entry(tokenizer):
    """Of twins, the first."""
    audit = fresh_audit(tokenizer)
    statuses = {}
    for id, entry in enumerate(tokenizer.spec.model.entries):
        statuses.setdefault(entry, audit.status(id))
    return statuses


def test_each_status_in_a_hand_built_bpe():
    found = statuses_by_entry(small_bpe("never"))
    expected = {
        "ab": Status.REACHABLE,
        "\xc3": Status.FRAGMENT,
        "<s>": Status.SENTINEL,
        "xy": Status.NO_MERGE,
        "abc": Status.SHADOWED,
        "12": Status.SPLIT_BLOCKED,
        "e\xcc\x81": Status.NORMALIZED_AWAY,
        "\xc0": Status.INVALID_UTF8,
        "dup": Status.DUPLICATE,
        "": Status.EMPTY,
    }
    assert {entry: found[entry] for entry in expected} == expected
    assert statuses_by_entry(small_bpe("always"))["xy"] == Status.LOOKUP_ONLY


def test_placeholders_and_faulty_merges_in_a_hand_built_bpe():
    tokenizer = small_bpe("never")
    audit = fresh_audit(tokenizer)
    last = audit.finding(tokenizer.vocabulary.size - 1, tokenizer.vocabulary)
    assert last == (Status.SPECIAL, "<|reserved_1|>", "a reserved placeholder")
    assert audit.bytes_without_slot == [4]
    assert audit.merges_naming_missing_tokens == [6]
    assert audit.merges_that_never_fire == [2, 3, 5]


def test_a_slot_with_no_witness_and_no_proof_is_unknown_not_dead():
    """`'s` always wins at the start of `'so`, but no proof follows the order of a pattern's branches."""
    entries = [*map(chr, range(256)), "'s", "'so"]
    spec = Spec(model=Bpe(entries=entries, byte_level=True), splits=(Split(PATTERNS["qwen3"]),))
    status = statuses_by_entry(Tokenizer(spec))["'so"]
    assert status is Status.UNKNOWN and not status.is_dead


def test_other_kinds_of_model():
    unigram = Unigram(entries=["a", "b", "ab", "ba"], scores=[-1.0, -1.0, -1.5, -3.0], unknown_score=-13)
    found = statuses_by_entry(Tokenizer(Spec(model=unigram)))
    assert found["ab"] == Status.REACHABLE
    assert found["ba"] == Status.SHADOWED
    wordpiece = WordPiece(entries=["a", "##ing"], continuing="##")
    assert statuses_by_entry(Tokenizer(Spec(model=wordpiece)))["##ing"] == Status.CONTEXT_ONLY


@pytest.mark.parametrize("byte_level", [True, False])
def test_a_bpe_that_marks_the_inside_of_words_shows_no_mark_of_its_own(byte_level):
    entries = ["a", "b", "##a", "##b", "ab", "ba"]
    merges = [f"a{JOINT}##b"]
    model = Bpe(entries=entries, merges=merges, continuing="##", byte_level=byte_level)
    tokenizer = Tokenizer(Spec(model=model))
    assert fresh_audit(tokenizer).reasons[entries.index("ba")] == "no merge makes it; merging stops at “b” + “a”"
    assert Browser(tokenizer).slot(entries.index("ab")).parents == (b"a", b"b")


def test_smollm2_has_no_slot_for_21_bytes():
    assert len(audited("smollm2").bytes_without_slot) == 21


def test_an_audit_is_cached_and_a_damaged_cache_is_redone(home):
    tokenizer = inspector.load(built.built_path("NFC"))
    assert stored_audit(tokenizer.spec) is None
    statuses = audit_of(tokenizer).statuses
    assert stored_audit(tokenizer.spec).statuses == statuses
    next(home.rglob("*.audit")).write_bytes(b"damaged")
    assert audit_of(tokenizer).statuses == statuses


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "flag", "explanation"),
    [
        ("qwen3.5", "去俱乐部", (3, 12, 104328), "slot 104328 spells this, but no merge makes it"),
        ("llama3", "a Việt", (1, 8, 101798), "slot 101798 is reached only by whole-piece lookup"),
    ],
)
def test_flags(name, text, flag, explanation):
    tokenizer = families.tokenizer(name)
    flagger = Flagger(tokenizer, audited(name))
    assert flagger.flags(text, tokenizer.records(text)) == [flag]
    assert flagger.explanation(flag[2]) == explanation
    assert flagger.examples()
    assert all(flagger.flags(example, tokenizer.records(example)) for example in flagger.examples())


def replacing(old, new):
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


LOWERCASE = {"type": "Lowercase"}


@pytest.mark.parametrize(
    ("normalizers", "merges", "added", "slot", "witness"),
    [
        ([replacing("aa", "a"), {"type": "NFC"}], [["a", "a"]], [], "aa", "aaaa"),
        ([LOWERCASE, {"type": "NFKC"}], [], [], "A", "𝐀"),
        ([LOWERCASE, replacing("ab", "X")], [], [], "X", "ab"),
        ([{"type": "NFC"}, LOWERCASE], [["j", "\u030c"]], [], "j\u030c", "J\u030c"),
        ([LOWERCASE], [["b", "c"], ["a", "bc"]], ["ab"], "abc", "ABC"),
    ],
)
def test_a_slot_that_normalisers_make_out_of_other_text_is_not_dead(normalizers, merges, added, slot, witness):
    entries = dict.fromkeys([*"!abcjx\u030c", *map("".join, merges), slot])
    ids = {entry: id for id, entry in enumerate(entries)}
    flags = dict.fromkeys(["special", "normalized", "single_word", "lstrip", "rstrip"], False)
    document = {
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "added_tokens": [{"id": id, "content": content, **flags} for id, content in enumerate(added, len(ids))],
        "model": {"type": "BPE", "vocab": ids, "merges": merges},
    }
    path = oracles.saved(document)
    assert ids[slot] in oracles.from_tokenizers(path)(witness)
    assert not Auditor(inspector.load(path)).audit(no_progress).status(ids[slot]).is_dead
