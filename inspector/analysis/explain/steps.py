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
    if "\\U" in source:
        source = source.replace(digit_class(), r"\p{N}")
    if "\\U" in source:
        for name in tables().sets:
            source = source.replace(named_class(name), f"[{name}]")
    return source


def _quoted(pattern: Pattern) -> str:
    if pattern == literal(" "):
        return "a space"
    return describe_pattern(pattern.source)


def describe_step(step: Step) -> str:
    match step:
        case Unicode(form):
            return form
        case Translate(table):
            return table.removeprefix("llama.cpp-").replace("-", " ")
        case Replace(pattern, content):
            return f"replace {_quoted(pattern)} by “{content}”"
        case Prepend():
            return _describe_prepend(step)
        case Strip():
            return _describe_strip(step)
        case Charsmap():
            return "SentencePiece's rules (by grapheme)" if step.by_grapheme else "SentencePiece's rules"
        case Split():
            return _describe_split(step)


def _describe_prepend(step: Prepend) -> str:
    what = "a space" if step.text == " " else step.text
    description = f"put {what} in front"
    if step.unless_present:
        description += " unless it is there"
    if step.only_at_start:
        description += ", at the start of the text only"
    return description


def _describe_strip(step: Strip) -> str:
    if step.left and step.right:
        return "strip both ends"
    if step.left:
        return "strip the start"
    return "strip the end"


def _describe_split(step: Split) -> str:
    verb = _VERBS[step.behavior]
    if step.invert:
        return f"{verb} all but {_quoted(step.pattern)}"
    return f"{verb} {_quoted(step.pattern)}"
