"""Finding a written formula within another, and putting a value in its place."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from derive.homework import shapes
from derive.meaning.names import symbol_name
from derive.notation.tree import BRACKETS, Node, bare, group

Visit = Callable[[Node], Node | None]


@lru_cache(maxsize=8192)
def canonical(tree: Node) -> Node:
    """The tree without its choice of brackets, and without those around the whole of it."""
    return _plain(bare(tree))


def _plain(node: Node) -> Node:
    return group(_plain(node.args[0])) if node.is_("group", *BRACKETS) else node.map(_plain)


def bound_in(tree: Node) -> set[str]:
    """The variables of its integrals, derivatives, sums and limits."""
    found: list[Node] = []
    for part in tree.walk():
        if part.kind == "int":
            found.append(part.args[3])
        elif part.kind == "big":
            found.append(part.args[0].args[0] if part.args[0].kind == "rel" else part.args[0])
        elif part.kind == "frac" and _is_derivative(part):
            found += [piece for piece in part.args[1].walk() if not piece.is_("name", "d", "dd", "partial")]
    return set(filter(None, map(symbol_name, found)))


def _is_derivative(fraction: Node) -> bool:
    firsts = (next(leaf for leaf in part.walk() if not leaf.args) for part in fraction.args)
    return all(first.is_("name", "d", "dd", "partial") for first in firsts) and fraction.args[1].kind == "product"


def rewritten(tree: Node, values: Mapping[Node, Node]) -> Node:
    """The keys are canonical. One may be a run of factors, such as E[X], or of terms."""
    return _visited(tree, values, values.get) if values else tree


def occurrences(tree: Node, keys: Collection[Node]) -> Counter[Node]:
    found: Counter[Node] = Counter()
    _visited(tree, keys, lambda key: found.update([key]))
    return found


def _visited(tree: Node, keys: Collection[Node], visit: Visit) -> Node:
    lengths = {
        kind: sorted({len(key.args) for key in keys if key.kind == kind}, reverse=True) for kind in ("product", "add")
    }

    def value_of(node: Node) -> Node | None:
        value = visit(key) if (key := canonical(node)) in keys else None
        return value and (value if symbol_name(value) else group(value))

    def within(node: Node) -> Node:
        if not node.is_("group", *BRACKETS) and (value := value_of(node)):
            return value
        if symbol_name(node) or not node.args:
            return node
        if node.kind == "int":
            return node.with_args(*map(within, node.args[:3]), node.args[3])
        if node.kind == "frac" and _is_derivative(node):
            return node.with_args(within(node.args[0]), node.args[1])
        parts = list(node.args)
        done: list[Node] = []
        while parts:
            runs = (_run(node, done, parts, length, value_of) for length in lengths.get(node.kind, ()))
            value, length = next(filter(None, runs), None) or (None, 1)
            is_head = node.kind == "product" and shapes.is_call_head(parts[0], *parts[1:2])
            done.append(value or (parts[0] if is_head else within(parts[0])))
            del parts[:length]
        return node.with_args(*done)

    return within(tree)


def _run(node: Node, before: list[Node], parts: list[Node], length: int, value_of: Visit) -> tuple[Node, int] | None:
    """The value of the first few factors or terms, where they make one unit."""
    run = parts[:length]
    if len(run) < length or (length == len(parts) and not before and run[-1].kind != "pow"):
        return None
    if node.kind == "product":
        is_call = length == 2 and (run[1].kind == "group" or run[1].kind == "pow" and run[1].args[0].kind == "group")
        is_call &= run[0].kind != "big"
        reaches_on = any(part.kind == "big" for part in run) and len(parts) > length
        is_operand = bool(before) and (before[-1].is_("op", "/") or before[-1].kind == "fn")
        if reaches_on or (is_operand and not is_call):
            return None
        # E(X)² may be the mean of the square.
        if is_call and run[1].kind == "pow" and (run[1].args[0].text == "[]" or not run[0].is_("name", "E")):
            if value := value_of(Node("product", "", (run[0], run[1].args[0]))):
                return run[1].with_args(value, run[1].args[1]), length
    value = value_of(Node(node.kind, "", tuple(run)))
    return (value, length) if value else None
