"""The rules of style that ruff has no check for. CONTRIBUTING.md lists them."""

import ast
from collections import Counter

import pytest

from tests.support import sources

MODULES = {path: ast.parse(path.read_text("utf-8")) for path in (sources.ROOT / "inspector").rglob("*.py")}
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def is_nested(node, kinds):
    if not isinstance(node, kinds):
        return False
    return any(isinstance(inner, kinds) for inner in ast.walk(node) if inner is not node)


def is_truth_value(node):
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id="bool" | "any" | "all" | "isinstance")):
            return True
        case ast.Call(func=ast.Attribute(attr=name)) | ast.Attribute(attr=name) | ast.Name(id=name):
            return name.lstrip("_").startswith(("is_", "has_", "startswith", "endswith"))
    return False


def nested_ternary(node):
    return is_nested(node, ast.IfExp)


def nested_comprehension(node):
    return is_nested(node, COMPREHENSIONS)


def truth_value_as_a_number(node):
    match node:
        case ast.BinOp(op=ast.Mult() | ast.Add() | ast.Sub()):
            return is_truth_value(node.left) or is_truth_value(node.right)
        case ast.Subscript(value=ast.Tuple() | ast.List() | ast.Constant() | ast.Dict()):
            return is_truth_value(node.slice)
        case ast.Subscript(value=ast.Name(id=name)):
            # Another name may be an array, from which a mask picks.
            return name.isupper() and is_truth_value(node.slice)
    return False


def several_names_bound(node):
    match node:
        case ast.Assign(targets=[_, _, *_]) | ast.Assign(targets=[ast.Tuple()], value=ast.Tuple()):
            return True
    return False


def attribute_set_by_name(node):
    return isinstance(node, ast.Name) and node.id == "setattr"


EXAMPLES = {
    nested_ternary: "a if b else c if d else e",
    nested_comprehension: "[[x for x in row] for row in rows]",
    truth_value_as_a_number: "'s' * (count != 1)",
    several_names_bound: "a, b = 1, 2",
    attribute_set_by_name: "setattr(session, switch, True)",
}


@pytest.mark.parametrize("is_fault", EXAMPLES, ids=lambda rule: rule.__name__)
def test_the_source_has_no(is_fault):
    assert any(map(is_fault, ast.walk(ast.parse(EXAMPLES[is_fault]))))
    places = [f"{path}:{node.lineno}" for path, tree in MODULES.items() for node in ast.walk(tree) if is_fault(node)]
    assert MODULES and places == []


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
