"""A parsed pattern, free of its dialect."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias


class Atom(NamedTuple):
    """Matches one character; `source` is in the syntax of the `regex` module."""

    source: str


class Anchor(NamedTuple):
    source: str


class Repeat(NamedTuple):
    body: "Node"
    least: int
    most: int | None
    mode: str = ""


class Group(NamedTuple):
    """Alternatives. `kind` is what follows `(?`: a colon, or the sign of a lookaround or an atomic group."""

    kind: str
    branches: tuple[tuple["Node", ...], ...]
    written: tuple[str, ...] = ()


Node: TypeAlias = Atom | Anchor | Repeat | Group


def render(node: Node, atom_source: Callable[[str], str] = str) -> str:
    match node:
        case Atom(source):
            return atom_source(source)
        case Anchor(source):
            return source
        case Repeat(body, least, most, mode):
            inner = render(body, atom_source)
            counts = f"{{{least},{'' if most is None else most}}}{mode}"
            return (inner if isinstance(body, Atom | Group) else f"(?:{inner})") + counts
        case Group(kind, branches):
            alternatives = ("".join(render(part, atom_source) for part in branch) for branch in branches)
            return f"(?{kind}{'|'.join(alternatives)})"


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Repeat):
        yield from walk(node.body)
    elif isinstance(node, Group):
        for branch in node.branches:
            for part in branch:
                yield from walk(part)


def can_be_empty(node: Node) -> bool:
    match node:
        case Atom():
            return False
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
        case Group(":" | ">", branches):
            return any(all(map(can_be_empty, branch)) for branch in branches)
        case _:
            return True


def is_one_class(tree: Group) -> bool:
    """Whether a pattern is a single class, or a run of it, which cannot backtrack."""
    match tree.branches:
        case [[Atom() | Repeat(Atom(), 1, _, _)]]:
            return True
    return False


def unrolled_size(node: Node) -> int:
    """`regex` compiles a repeat by copying its body the least number of times."""
    match node:
        case Repeat(body, least):
            return unrolled_size(body) * max(least, 1)
        case Group(_, branches):
            return 1 + sum(unrolled_size(part) for branch in branches for part in branch)
    return 1
