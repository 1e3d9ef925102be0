"""Symbols with accents and labels, as strings (`hat(theta)`, `mu_0`) and as written trees."""

import re
from collections.abc import Iterator
from functools import lru_cache

from derive.notation.tree import Node, bare, name, num, op


def symbol_name(node: Node) -> str | None:
    """The one symbol that a node can stand for, if there is one."""
    if node.kind == "name":
        return node.text
    if node.kind in ("accent", "sub", "prime") or (node.kind == "pow" and is_marked(node)):
        base = symbol_name(node.args[0])
        if base is None:
            return None
        if node.kind == "accent":
            head, low, label = base.partition("_") if node.args[0].kind == "sub" else (base, "", "")
            return f"{node.text}({head}){low}{label}"
        if node.kind == "prime":
            return f"{base}'"
        return f"{base}{'_' if node.kind == 'sub' else '^'}{_label(node.args[1])}"
    return None


def is_marked(node: Node) -> bool:
    """Whether a superscript is a mark, as in θ* and θ^(1), and not a power."""
    if node.kind != "pow":
        return False
    mark = node.args[1]
    return mark.kind == "op" or (mark.is_("group", "()") and mark.args[0].kind in ("num", "name"))


def _label(node: Node) -> str:
    if node.kind == "group":
        return f"({_label(node.args[0])})"
    sign = {"neg": "-", "add": "+", "frac": "/", "pow": "^"}.get(node.kind, "")
    inner = sign.join(map(_label, node.args)).replace("+-", "-")
    return node.text + (sign + inner if node.kind == "neg" else inner)


@lru_cache(maxsize=1024)
def name_tree(text: str) -> Node:
    if text.endswith("'"):
        return Node("prime", "", (name_tree(text[:-1]),))
    if text.endswith("^*"):
        return Node("pow", "", (name_tree(text[:-2]), op("*")))
    if accented := re.fullmatch(r"(bar|hat|tilde|dot)\(([^()]+)\)", text):
        return Node("accent", accented[1], (name_tree(accented[2]),))
    base, _, label = text.rpartition("_")
    if base and label:
        return Node("sub", "", (name_tree(base), num(label) if label.isdigit() else name(label)))
    return name(text)


def symbols_in(node: Node) -> Iterator[str]:
    """Every symbol in a tree; a subscripted one both whole and by its base."""
    return filter(None, map(symbol_name, node.walk()))


def call_parts(node: Node) -> tuple[Node, tuple[Node, ...]] | None:
    """The head and arguments of a tree of the form f(x, y)."""
    if node.kind == "product" and len(node.args) == 2 and node.args[1].is_("group", "()", "[]"):
        inside = bare(node.args[1])
        return node.args[0], inside.operands if inside.kind == "list" else (inside,)
    return None
