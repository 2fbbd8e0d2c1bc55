# /// script
# requires-python = "==3.13.*"
# dependencies = ["tokenizers>=0.23,<0.24", "regex", "unicodedata2"]
# ///
"""Rebuilds data/unicode.json by asking `tokenizers` about every character.

llama.cpp builds its tables from Unicode 15.1, which is the version in Python 3.13.
Run it with `uv run data/scripts/build_unicode.py`.
"""

import json
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import regex
import unicodedata2
from tokenizers import Regex, normalizers, pre_tokenizers

SURROGATES = range(0xD800, 0xE000)
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1) if code not in SURROGATES]
ALL_TEXT = "".join(CHARACTERS)
LAST_OF_THE_BASIC_PLANE = "\uffff"
# The marks with the highest and the lowest combining class. Normalising sorts any other mark between them.
HIGHEST_MARK = "\u0345"
LOWEST_MARK = "\u0334"
CATEGORIES = sorted({unicodedata.category(char) for char in CHARACTERS})
NEVER_ASSIGNED = "\uffff"
LLAMA_CPP_IDEOGRAPHS = regex.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)


def ranges(chars):
    """
    >>> ranges("abcx")
    [[97, 99], [120, 120]]
    """
    codes = set(map(ord, chars))
    firsts = sorted(code for code in codes if code - 1 not in codes)
    lasts = sorted(code for code in codes if code + 1 not in codes)
    return [[first, last] for first, last in zip(firsts, lasts)]


def table(rewrite):
    """Rows of a first character, a last one and their replacement, in which NUL stands for the character itself."""
    by_replacement = defaultdict(list)
    for char in CHARACTERS:
        rewritten = rewrite(char)
        if rewritten != char:
            by_replacement[rewritten.replace(char, "\0")].append(char)
    rows = []
    for replacement, chars in by_replacement.items():
        for first, last in ranges(chars):
            rows.append([first, last, replacement])
    return sorted(rows)


def bert(**option):
    off = {"clean_text": False, "handle_chinese_chars": False, "strip_accents": False, "lowercase": False}
    return normalizers.BertNormalizer(**off | option).normalize_str


def isolated_by(splitter):
    isolated = []
    for char in CHARACTERS:
        parts = ["a", char, "a"]
        pieces = splitter.pre_tokenize_str("".join(parts))
        if len(pieces) == len(parts):
            isolated.append(char)
    return isolated


def newer_than_normaliser():
    """Characters that today's Unicode decomposes, reorders or composes, and `tokenizers` does not."""
    decompose = normalizers.NFKD().normalize_str
    newer = set()
    for char in CHARACTERS:
        decomposes_today = unicodedata2.normalize("NFKD", char) != char
        if decomposes_today and decompose(char) == char:
            newer.add(char)
            newer.update(new_parts(char))
        elif unicodedata2.combining(char) and is_never_reordered(char, decompose):
            newer.add(char)
    return newer


def new_parts(char):
    """A new character's parts must not compose either. The last part of each is new too, or else the first."""
    parts = unicodedata2.normalize("NFD", char)
    if len(parts) == 1:
        return []
    if parts[-1] > LAST_OF_THE_BASIC_PLANE:
        return [parts[-1]]
    return [parts[0]]


def is_never_reordered(mark, decompose):
    out_of_order = (f"a{HIGHEST_MARK}{mark}", f"a{mark}{LOWEST_MARK}")
    return all(decompose(text) == text for text in out_of_order)


def oniguruma_categories():
    categories = {}
    for category in CATEGORIES:
        remove_the_rest = normalizers.Replace(Regex(rf"\P{{{category}}}+"), "")
        for char in remove_the_rest.normalize_str(ALL_TEXT):
            categories[char] = category
    return categories


def current_categories():
    categories = {}
    for category in CATEGORIES:
        for char in regex.findall(rf"\p{{{category}}}", ALL_TEXT):
            categories[char] = category
    return categories


def stand_ins(category_of):
    """For each character whose category has changed since, one that `regex` still puts in the old category."""
    current = current_categories()
    replaced_by = defaultdict(list)
    nearest_stable = {}
    for char in CHARACTERS:
        category = category_of(char)
        if category == "Cn":
            replaced_by[NEVER_ASSIGNED].append(char)
        elif category == current[char]:
            nearest_stable[category] = char
        else:
            replaced_by[nearest_stable[category]].append(char)
    return {stand_in: ranges(chars) for stand_in, chars in replaced_by.items()}


def llama_cpp_clean(char):
    if regex.match(r"\s", char):
        return " "
    if char == "\ufffd" or unicodedata.category(char) in ("Cc", "Cf", "Co"):
        return ""
    return char


def llama_cpp_stands_alone(char):
    category = unicodedata.category(char)
    is_ascii_symbol = category.startswith("S") and char.isascii()
    return category.startswith("P") or is_ascii_symbol or LLAMA_CPP_IDEOGRAPHS.match(char)


def llama_cpp_without_mark(char):
    if unicodedata.category(char).startswith("M"):
        return ""
    return char


def accents_table():
    """The engine decomposes first, as BERT does, so the table leaves composed characters alone."""
    decompose = normalizers.NFD().normalize_str
    strip_accents = bert(strip_accents=True)

    def rewrite(char):
        if decompose(char) != char:
            return char
        return strip_accents(char)

    return table(rewrite)


def newer_digits(categories):
    """Those that the Digits pre-tokenizer knows, and Oniguruma does not."""
    digits = set(isolated_by(pre_tokenizers.Digits(individual_digits=True)))
    known = {char for char, category in categories.items() if category.startswith("N")}
    assert known <= digits
    return digits - known


def main():
    categories = oniguruma_categories()
    tables = {
        "sets": {
            "newer-than-normaliser": ranges(newer_than_normaliser()),
            "punctuation": ranges(isolated_by(pre_tokenizers.Punctuation())),
            "newer-digits": ranges(newer_digits(categories)),
            "llama.cpp-stands-alone": ranges(filter(llama_cpp_stands_alone, CHARACTERS)),
        },
        "maps": {
            "lowercase": table(normalizers.Lowercase().normalize_str),
            "strip-marks": table(normalizers.StripAccents().normalize_str),
            "strip-accents": accents_table(),
            "clean-controls": table(bert(clean_text=True)),
            "space-ideographs": table(bert(handle_chinese_chars=True)),
            "nmt": table(normalizers.Nmt().normalize_str),
            "llama.cpp-clean-controls": table(llama_cpp_clean),
            "llama.cpp-base-letters": table(lambda char: unicodedata.normalize("NFD", char)[0]),
            "llama.cpp-strip-marks": table(llama_cpp_without_mark),
            "llama.cpp-lowercase": table(lambda char: char.lower()[0]),
        },
        "stand_ins": {"16": stand_ins(categories.get), "15.1": stand_ins(unicodedata.category)},
    }
    target = Path(__file__).parents[1] / "unicode.json"
    target.write_text(json.dumps(tables, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
