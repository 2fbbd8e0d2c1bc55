"""Tries to refute the proofs: `tokenizers` encodes every short text with a small random vocabulary.

Whatever it emits must not be called dead, and it must confirm every witness.
"""

import os
from itertools import product
from random import Random

import pytest
import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers

import inspector
from inspector.analysis.vocab.audit import Status
from inspector.analysis.vocab.audit.auditor import Auditor
from inspector.progress import no_progress
from tests.support import oracles

pytestmark = pytest.mark.slow

LONGER_RUN = int(os.environ.get("TOKVIEW_TEST_EXAMPLES", "0"))
UNKNOWN = "[?]"
END = "</w>"


def texts_of(alphabet, longest):
    return ["".join(text) for length in range(1, longest + 1) for text in product(alphabet, repeat=length)]


def word(random, alphabet, longest):
    return "".join(random.choices(alphabet, k=random.randint(1, longest)))


def numbered(entries):
    return {entry: id for id, entry in enumerate(dict.fromkeys(entries))}


def reasons_that_stand(library, texts):
    """The reasons given for dead slots, once no text has refuted them."""
    path = oracles.saved(library)
    tokenizer = inspector.load(path)
    audit = Auditor(tokenizer).audit(no_progress)
    oracle = oracles.from_tokenizers(path)
    findings = [audit.finding(id, tokenizer.vocabulary) for id in range(tokenizer.vocabulary.size)]
    for id, finding in enumerate(findings):
        if finding.witness:
            assert id in oracle(finding.witness), (finding, library.to_str())
    dead = {id: finding for id, finding in enumerate(findings) if finding.status.is_dead}
    has_specials = any(token.special for token in tokenizer.spec.added)
    for specials_as_text in {False, has_specials}:
        oracle.library.encode_special_tokens = specials_as_text
        for text, encoding in zip(texts, oracle.library.encode_batch_fast(texts)):
            for id in dead.keys() & encoding.ids:
                pytest.fail(f"{text!r} gives slot {id}, {dead[id]}, in {library.to_str()}")
    return list(dead.values())


def try_to_refute(make, texts, vocabularies):
    """All the reasons in one text, so that a test can tell that its proof was put to use."""
    findings = []
    for seed in range(max(vocabularies, LONGER_RUN)):
        findings += reasons_that_stand(make(Random(seed)), texts)
    return "\n".join({f"{finding.status}: {finding.reason}" for finding in findings})


def random_merges(random, symbols, count, prefix=""):
    symbols = list(symbols)
    merges = []
    for _ in range(count):
        left = random.choice([symbol for symbol in symbols if not symbol.endswith(END)])
        right = random.choice([symbol for symbol in symbols if symbol.startswith(prefix)])
        merged = left + right.removeprefix(prefix)
        if merged not in symbols:
            symbols.append(merged)
            merges.append((left, right))
    return symbols, merges


def random_bpe(random, letters):
    options = {"ignore_merges": random.random() < 0.25}
    if random.random() < 0.7:
        options["unk_token"] = UNKNOWN
    symbols = list(letters)
    marks = random.choice(["none", "none", "end", "inside"])
    prefix = ""
    if marks == "end":
        options["end_of_word_suffix"] = END
        symbols += [letter + END for letter in letters]
    if marks == "inside":
        prefix = options["continuing_subword_prefix"] = "##"
        symbols += [prefix + letter for letter in letters]
    symbols, merges = random_merges(random, symbols, 20, prefix)
    return models.BPE(numbered([UNKNOWN, *symbols]), merges, **options)


def random_model(random, letters):
    entries = [UNKNOWN, *letters, *(word(random, letters, 3) for _ in range(25))]
    kind = random.choice(["bpe", "bpe", "unigram", "wordpiece"])
    if kind == "unigram":
        return models.Unigram([(entry, -float(random.randint(2, 6))) for entry in numbered(entries)], 0)
    if kind == "wordpiece":
        return models.WordPiece(numbered([*entries, *("##" + entry for entry in entries[1:])]), unk_token=UNKNOWN)
    return random_bpe(random, letters)


def random_split(random):
    pattern = Regex(random.choice(["a", "[ab]+", "a+|b", "[ab]{1,2}| ", "b ?"]))
    behavior = random.choice(["isolated", "removed", "removed", "merged_with_next", "merged_with_previous"])
    return pre_tokenizers.Split(pattern, behavior, invert=random.random() < 0.5)


def with_random_steps(random):
    marks_spaces = random.random() < 0.4
    letters = random.choice(["abA", "abA", "aA"]) + ("▁" if marks_spaces else " ")
    library = Tokenizer(random_model(random, letters))
    rewrites = [
        normalizers.Lowercase(),
        normalizers.Strip(),
        normalizers.Replace("?", ""),
        normalizers.Replace("aa", "b"),
        normalizers.Replace(Regex(" {2,}"), "▁"),
    ]
    library.normalizer = normalizers.Sequence(random.sample(rewrites, random.randint(0, 2)))
    splits = [random_split(random) for _ in range(random.randint(0, 1))]
    if marks_spaces:
        scheme = random.choice(["always", "first", "never"])
        splits.append(pre_tokenizers.Metaspace(prepend_scheme=scheme, split=random.random() < 0.7))
    library.pre_tokenizer = pre_tokenizers.Sequence(splits)
    return library


def with_added_tokens(random):
    library = with_random_steps(random)
    sought = set()
    for _ in range(random.randint(1, 3)):
        flags = {flag: random.random() < 0.25 for flag in ("special", "single_word", "lstrip", "rstrip")}
        content = random.choice("ab") + word(random, "abA ", 2)[1:]
        # Of two tokens that are normalised to one text, `tokenizers` takes either, by chance.
        normalized = library.normalizer.normalize_str(content)
        if normalized not in sought:
            library.add_tokens([AddedToken(content, normalized=random.random() < 0.5, **flags)])
        sought.add(normalized)
    return library


def test_splits_and_normalisers():
    reasons = try_to_refute(with_random_steps, texts_of("abA ▁?", 4), 40)
    assert Status.SPLIT_BLOCKED in reasons and Status.NORMALIZED_AWAY in reasons


def test_what_added_tokens_take():
    assert "is cut out of the text first" in try_to_refute(with_added_tokens, texts_of("abA ▁?", 4), 40)


@pytest.mark.parametrize(
    ("other", "witness", "specials"),
    [(AddedToken("xa", single_word=True), "xabb", "parse"), (AddedToken("xa", special=True), "xabb", "text")],
)
def test_a_token_that_is_passed_over_hides_the_one_that_overlaps_it(other, witness, specials):
    ids = numbered(["x", "a", "b", "ab", "abb"])
    library = Tokenizer(models.BPE(ids | {UNKNOWN: len(ids)}, [("a", "b"), ("ab", "b")], unk_token=UNKNOWN))
    library.add_tokens([AddedToken("ab", normalized=other.normalized), other])
    path = oracles.saved(library)
    assert ids["abb"] in oracles.from_tokenizers(path)(witness, specials)
    assert not Auditor(inspector.load(path)).status(ids["abb"]).is_dead


def test_a_dropped_character_gets_a_slot_past_an_added_token():
    ids = numbered(["a", "b", "ab", "abb"])
    library = Tokenizer(models.BPE(ids, [("a", "b"), ("ab", "b")]))
    library.add_tokens(["bb"])
    path = oracles.saved(library)
    assert oracles.from_tokenizers(path)("ab?b") == [ids["abb"]]
    assert Auditor(inspector.load(path)).status(ids["abb"]) is Status.CONTEXT_ONLY


def with_compiled_rules(random):
    rules = {word(random, "abA,", 2): word(random, "aabbPP,", 3) for _ in range(2)}
    rules[","] = random.choice(["P,", "P,", ",P", ",,"])
    changes = [(old, new) for old, new in rules.items() if old != new]
    compiled = sentencepiece.SentencePieceNormalizer(norm_map=changes).serialized_normalizer_spec()
    charsmap = sentencepiece_model_pb2.NormalizerSpec.FromString(compiled).precompiled_charsmap
    later = random.choice([normalizers.Strip(), normalizers.Replace("P", ""), normalizers.Replace("P", "a")])
    entries = [UNKNOWN, *texts_of("abP,", 2)]
    library = Tokenizer(models.Unigram([(entry, -1.0) for entry in entries], 0))
    library.normalizer = normalizers.Sequence([normalizers.Precompiled(charsmap), later])
    return library


def test_neighbours_that_compiled_rules_keep_apart():
    reasons = try_to_refute(with_compiled_rules, texts_of("abAP,\u0301", 4), 8)
    # What becomes of the slot `,,`, which only this proof shows to be dead.
    assert "“P,P,”" in reasons or "“a,a,”" in reasons


# The lead byte d0 starts capitals and small letters, and cd starts marks, of which NFC rewrites some, and letters.
COMPLETED = [chr(code) for code in (*range(0x400, 0x440), *range(0x340, 0x380))]
CASED_WORDS = r"\p{Lu}*\p{Ll}+|\p{Lu}+|\P{L}"
FRAGMENT_PATTERNS = (CASED_WORDS, CASED_WORDS, r"\p{L}+|\P{L}+", r"[a-z]+|[^a-z]", r"\p{L}")


def with_fragments(random):
    mark = random.choice(["", END])
    lead = oracles.spelled(random.choice([b"\xd0", b"\xcd"]))
    continuations = [oracles.spelled(bytes([byte])) for byte in range(0x80, 0xC0)]
    forms = list(dict.fromkeys(["", mark]))
    # Some completions are merged with the fragment: those of the small letters, or all, or all but one.
    merged = random.choice([continuations[48:], continuations, random.sample(continuations, 63)])
    fragment = random.choice([lead, "a" + lead, "a" + lead])
    merges = [("a", lead), (random.choice(continuations), "a" + mark), ("a", lead + mark)]
    merges += [(fragment, byte + form) for byte in merged for form in forms]
    # And some neighbours reach into the next character.
    merges.insert(random.randint(0, len(merges)), (random.choice(continuations), lead))
    merges.insert(0, (random.choice(merged), random.choice([lead, "!" + mark, "a" + mark])))
    bytes_with_slots = sorted(pre_tokenizers.ByteLevel.alphabet())
    entries = [byte + form for byte in bytes_with_slots for form in forms] + list(map("".join, merges))
    options = {"end_of_word_suffix": mark} if mark else {}
    library = Tokenizer(models.BPE(numbered(entries), list(dict.fromkeys(merges)), **options))
    if random.random() < 0.5:
        library.normalizer = normalizers.NFC()
    split = pre_tokenizers.Split(Regex(random.choice(FRAGMENT_PATTERNS)), "isolated")
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    library.pre_tokenizer = pre_tokenizers.Sequence([split, to_bytes])
    return library


def completed_texts():
    return list(map("".join, product(["", "a", "Ж", "ж", "!"], COMPLETED, ["", "a", "Ж", "ж", "!", "\u0341"])))


def test_the_proof_alone_spares_a_live_fragment(monkeypatch):
    """With no search for a witness, which keeps most live fragments from ever meeting the proof."""
    monkeypatch.setattr(Auditor, "_first_witness", lambda *_: None)
    for seed in range(max(20, LONGER_RUN)):
        library = with_fragments(Random(seed))
        auditor = Auditor(inspector.load(oracles.saved(library)))
        emitted = {id for encoding in library.encode_batch_fast(completed_texts()) for id in encoding.ids}
        for fragment in (b"\xd0", b"a\xd0", b"\xcd", b"a\xcd"):
            id = library.token_to_id(oracles.spelled(fragment))
            assert id not in emitted or not auditor.status(id).is_dead, (seed, fragment)


def test_every_completion_of_a_fragment():
    reasons = try_to_refute(with_fragments, completed_texts(), 20)
    assert "no piece holds the result" in reasons
    assert "is merged with it, or is never in one piece" in reasons
    assert "ends a word in the middle of a character" in reasons
