r"""A parsed pattern, free of its dialect.

`a|\s+` is Alternatives with two branches: one holds Atom("a"), and the other Repeat(Atom(r"\s"), 1, None).
"""

from collections.abc import Callable, Iterator
from enum import Enum
from itertools import chain
from typing import NamedTuple, TypeAlias


class Atom(NamedTuple):
    """Matches one character; `source` is in the syntax of the `regex` module."""

    source: str


class Landmark(Enum):
    """What an anchor looks for: the start or the end of the text or a line, or the edge of a word."""

    START = 1
    END = 2
    WORD_EDGE = 3
    # The end of the text, or a line break that ends the text.
    LAST_LINE_END = 4


class Anchor(NamedTuple):
    source: str
    landmark: Landmark


class Greed(Enum):
    """Each value is the sign that follows the count."""

    GREEDY = ""
    LAZY = "?"
    POSSESSIVE = "+"


class Repeat(NamedTuple):
    body: "Node"
    least: int
    # None for no limit.
    most: int | None
    greed: Greed = Greed.GREEDY


class Parenthesis(Enum):
    """Each value is the sign that follows `(?`."""

    PLAIN = ":"
    ATOMIC = ">"
    AHEAD = "="
    NOT_AHEAD = "!"
    BEHIND = "<="
    NOT_BEHIND = "<!"

    @property
    def only_looks(self) -> bool:
        return self not in (Parenthesis.PLAIN, Parenthesis.ATOMIC)

    @property
    def looks_behind(self) -> bool:
        return self in (Parenthesis.BEHIND, Parenthesis.NOT_BEHIND)


Branch: TypeAlias = tuple["Node", ...]


class Alternatives(NamedTuple):
    """A whole pattern, or what stands in one pair of parentheses."""

    branches: tuple[Branch, ...]
    kind: Parenthesis = Parenthesis.PLAIN
    # Each branch as its author wrote it.
    written: tuple[str, ...] = ()


Node: TypeAlias = Atom | Anchor | Repeat | Alternatives


def render(node: Node, atom_source: Callable[[str], str] = str) -> str:
    """The node in the syntax of the `regex` module. `atom_source` may put another class in each atom's place."""
    match node:
        case Atom(source):
            return atom_source(source)
        case Anchor(source):
            return source
        case Repeat(body, least, most, greed):
            inner = render(body, atom_source)
            if isinstance(body, Anchor | Repeat):
                inner = f"(?:{inner})"
            limit = "" if most is None else most
            return f"{inner}{{{least},{limit}}}{greed.value}"
        case Alternatives(branches, kind):
            rendered = [_render_branch(branch, atom_source) for branch in branches]
            return f"(?{kind.value}{'|'.join(rendered)})"


def _render_branch(branch: Branch, atom_source: Callable[[str], str]) -> str:
    return "".join(render(node, atom_source) for node in branch)


def walk(node: Node) -> Iterator[Node]:
    """The node, and every node inside it."""
    yield node
    match node:
        case Repeat(body):
            yield from walk(body)
        case Alternatives(branches):
            for inner in chain.from_iterable(branches):
                yield from walk(inner)


def can_be_empty(node: Node) -> bool:
    match node:
        case Atom():
            return False
        case Anchor():
            return True
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
        case Alternatives(branches, kind):
            return kind.only_looks or any(all(map(can_be_empty, branch)) for branch in branches)


def is_one_class(tree: Alternatives) -> bool:
    """Whether a pattern is a single class, or a run of it, which cannot backtrack."""
    match tree.branches:
        case [[Atom() | Repeat(body=Atom(), least=1 | 2)]]:
            return True
    return False


def unrolled_size(node: Node) -> int:
    """`regex` compiles a repeat by copying its body the least number of times."""
    match node:
        case Repeat(body, least):
            return unrolled_size(body) * max(least, 1)
        case Alternatives(branches):
            return 1 + sum(map(unrolled_size, chain.from_iterable(branches)))
    return 1
