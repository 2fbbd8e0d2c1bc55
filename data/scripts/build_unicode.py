# /// script
# requires-python = "==3.13.*"
# dependencies = ["tokenizers>=0.23,<0.24", "regex", "unicodedata2"]
# ///
"""Rebuilds data/unicode.json by asking `tokenizers` about every character.

llama.cpp builds its tables from Unicode 15.1, which is the version in Python 3.13.
Run it with `uv run data/scripts/build_unicode.py`.
"""

import json
import unicodedata
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import regex
import unicodedata2
from tokenizers import Regex, normalizers, pre_tokenizers

CHARACTERS = [chr(code) for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF]
CATEGORIES = sorted({unicodedata.category(char) for char in CHARACTERS})
NEVER_ASSIGNED = "\uffff"
LLAMA_CPP_IDEOGRAPHS = regex.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)


def ranges(chars):
    runs = (list(run) for _, run in groupby(enumerate(sorted(map(ord, chars))), lambda pair: pair[1] - pair[0]))
    return [[run[0][1], run[-1][1]] for run in runs]


def table(rewrite):
    by_replacement = defaultdict(list)
    for char in CHARACTERS:
        if (new := rewrite(char)) != char:
            by_replacement[new.replace(char, "\0")].append(char)
    return sorted([*span, new] for new, chars in by_replacement.items() for span in ranges(chars))


def bert(**option):
    off = {"clean_text": False, "handle_chinese_chars": False, "strip_accents": False, "lowercase": False}
    return normalizers.BertNormalizer(**off | option).normalize_str


def isolated_by(splitter):
    return [char for char in CHARACTERS if len(splitter.pre_tokenize_str(f"a{char}a")) == 3]


def newer_than_normaliser():
    """Characters that today's Unicode decomposes, reorders or composes, and `tokenizers` does not."""
    decompose = normalizers.NFKD().normalize_str
    newer = set()
    for char in CHARACTERS:
        if unicodedata2.normalize("NFKD", char) != char and decompose(char) == char:
            newer.add(char)
            # Their parts must not compose either; the last part of each is new too, or else the first.
            if len(parts := unicodedata2.normalize("NFD", char)) > 1:
                newer.add(parts[-1] if ord(parts[-1]) > 0xFFFF else parts[0])
        elif unicodedata2.combining(char) and all(decompose(t) == t for t in (f"a\u0345{char}", f"a{char}\u0334")):
            newer.add(char)
    return newer


def oniguruma_categories():
    everything = "".join(CHARACTERS)
    keep_only = (normalizers.Replace(Regex(rf"\P{{{category}}}+"), "") for category in CATEGORIES)
    return {char: category for category, keep in zip(CATEGORIES, keep_only) for char in keep.normalize_str(everything)}


def stand_ins(category_of):
    current = {char: name for name in CATEGORIES for char in regex.findall(rf"\p{{{name}}}", "".join(CHARACTERS))}
    groups, nearest_stable = defaultdict(list), {}
    for char in CHARACTERS:
        category = category_of(char)
        if category == "Cn":
            groups[NEVER_ASSIGNED].append(char)
        elif category == current[char]:
            nearest_stable[category] = char
        else:
            groups[nearest_stable[category]].append(char)
    return {stand_in: ranges(chars) for stand_in, chars in groups.items()}


def llama_cpp_clean(char):
    if regex.match(r"\s", char):
        return " "
    return "" if char == "\ufffd" or unicodedata.category(char) in ("Cc", "Cf", "Co") else char


def llama_cpp_stands_alone(char):
    category = unicodedata.category(char)
    return category[0] == "P" or (category[0] == "S" and char.isascii()) or LLAMA_CPP_IDEOGRAPHS.match(char)


def main():
    decompose, strip_accents = normalizers.NFD().normalize_str, bert(strip_accents=True)
    categories = oniguruma_categories()
    digits = isolated_by(pre_tokenizers.Digits(individual_digits=True))
    assert {char for char, category in categories.items() if category[0] == "N"} <= set(digits)
    tables = {
        "sets": {
            "newer-than-normaliser": ranges(newer_than_normaliser()),
            "punctuation": ranges(isolated_by(pre_tokenizers.Punctuation())),
            "newer-digits": ranges(char for char in digits if categories[char][0] != "N"),
            "llama.cpp-stands-alone": ranges(filter(llama_cpp_stands_alone, CHARACTERS)),
        },
        "maps": {
            "lowercase": table(normalizers.Lowercase().normalize_str),
            "strip-marks": table(normalizers.StripAccents().normalize_str),
            "strip-accents": table(lambda char: strip_accents(char) if decompose(char) == char else char),
            "clean-controls": table(bert(clean_text=True)),
            "space-ideographs": table(bert(handle_chinese_chars=True)),
            "nmt": table(normalizers.Nmt().normalize_str),
            "llama.cpp-clean-controls": table(llama_cpp_clean),
            "llama.cpp-base-letters": table(lambda char: unicodedata.normalize("NFD", char)[0]),
            "llama.cpp-strip-marks": table(lambda char: "" if unicodedata.category(char)[0] == "M" else char),
            "llama.cpp-lowercase": table(lambda char: char.lower()[0]),
        },
        "stand_ins": {"16": stand_ins(categories.get), "15.1": stand_ins(unicodedata.category)},
    }
    target = Path(__file__).parents[1] / "unicode.json"
    target.write_text(json.dumps(tables, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
