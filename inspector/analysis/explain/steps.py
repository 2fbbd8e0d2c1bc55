"""A Spec's steps in plain words."""

from inspector.engine.patterns.known import literal
from inspector.engine.spec import Charsmap, Pattern, Prepend, Replace, Split, Step, Strip, Translate, Unicode
from inspector.engine.tables import digit_class, named_class, tables

_VERBS = {
    "isolate": "cut out",
    "remove": "drop",
    "join-previous": "cut after",
    "join-next": "cut before",
    "join-runs": "cut out runs of",
}


def describe_pattern(source: str) -> str:
    """Generated classes are hundreds of ranges long, so they go by their names."""
    source = source.replace(digit_class(), r"\p{N}") if "\\U" in source else source
    for name in tables().sets if "\\U" in source else ():
        source = source.replace(named_class(name), f"[{name}]")
    return source


def _quoted(pattern: Pattern) -> str:
    return "a space" if pattern == literal(" ") else describe_pattern(pattern.source)


def describe_step(step: Step) -> str:
    match step:
        case Unicode(form):
            return form
        case Translate(table):
            return table.removeprefix("llama.cpp-").replace("-", " ")
        case Replace(pattern, content):
            return f"replace {_quoted(pattern)} by “{content}”"
        case Prepend(text):
            when = " unless it is there" * step.unless_present + ", at the start of the text only" * step.only_at_start
            return f"put {'a space' if text == ' ' else text} in front{when}"
        case Strip(left, right):
            return f"strip {'both ends' if left and right else 'the start' if left else 'the end'}"
        case Charsmap():
            return "SentencePiece's rules" + " (by grapheme)" * step.by_grapheme
        case Split(pattern, behavior, invert):
            return f"{_VERBS[behavior]} {'all but ' * invert}{_quoted(pattern)}"
