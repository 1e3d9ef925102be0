"""The written tree. It records what stands on the page, and leaves what it means to `derive.meaning`.

kind        text            args
num, name   as written
fn, op      log, + ...      a function's name, or a sign between neighbours; neither holds operands
big         sum, lim ...    lower, upper; its reach in the product around it is left open
product                     factors side by side, with any `*` or `/` between them
add, neg                    terms; the term that is subtracted
rel, list, logic            operands, with an `op` between each two
group       its brackets    the content
int                         lower, upper, integrand, variable
bar                         lower, upper: the evaluation bar after an expression
cases                       value, condition, value, condition ...
matrix      its width       the entries, row by row
accent      bar, hat ...    base
frac, binom, pow, sub, root, prime, factorial, factorial2, percent, not, pm, dots, text, empty
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from operator import is_


@dataclass(init=False, eq=False, repr=False)
class Node:
    """Never changed once made. Its place in the text, from `start` to `end`, has no part in equality."""

    __slots__ = ("_below", "_hash", "args", "end", "kind", "start", "text")
    kind: str
    text: str
    args: tuple[Node, ...]
    start: int
    end: int

    def __init__(self, kind: str, text: str = "", args: tuple[Node, ...] = (), start: int = -1, end: int = -1) -> None:
        self.kind, self.text, self.args, self.start, self.end = kind, text, args, start, end
        self._hash = hash((kind, text, args))
        self._below: tuple[Node, ...] | None = None if args else ()

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Node
            and self._hash == other._hash
            and (self.kind, self.text, self.args) == (other.kind, other.text, other.args)
        )

    def __repr__(self) -> str:
        return f"Node({self.kind!r}, {self.text!r}, {self.args!r})"

    def __reduce__(self) -> tuple[object, ...]:
        """A hash does not hold in another process."""
        return Node, (self.kind, self.text, self.args, self.start, self.end)

    def walk(self) -> tuple[Node, ...]:
        """The node and all below it, in the order written."""
        if self._below is None:
            below: list[Node] = []
            for part in self.args:
                below += part.walk()
            self._below = tuple(below)
        return (self, *self._below)

    def with_args(self, *args: Node) -> Node:
        return Node(self.kind, self.text, args, self.start, self.end)

    def map(self, change: Callable[[Node], Node]) -> Node:
        parts = tuple(map(change, self.args))
        return self if all(map(is_, parts, self.args)) else self.with_args(*parts)

    def is_(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text in texts

    @property
    def operands(self) -> tuple[Node, ...]:
        """The members of a list or a relation, without the signs between them."""
        return self.args[::2]

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple(sign.text for sign in self.args[1::2])


EMPTY = Node("empty")
DOTS = Node("dots")
BRACKETS = ("()", "[]", "{}")


@lru_cache(maxsize=1024)
def name(text: str) -> Node:
    return Node("name", text)


def num(value: int | str) -> Node:
    return Node("num", str(value))


@lru_cache(maxsize=256)
def op(text: str) -> Node:
    return Node("op", text)


def group(content: Node, brackets: str = "()") -> Node:
    return Node("group", brackets, (content,))


def joined(kind: str, sign: str, members: list[Node] | tuple[Node, ...]) -> Node:
    if len(members) == 1:
        return members[0]
    spliced = [(op(sign), *(member.args if member.kind == kind == "list" else (member,))) for member in members]
    return Node(kind, "", tuple(part for parts in spliced for part in parts)[1:])


def relation(left: Node, sign: str, right: Node) -> Node:
    return Node("rel", "", (left, op(sign), right))


def product(*factors: Node) -> Node:
    """Factors side by side, bracketed where they are sums, with a dot where two numbers would run together."""
    if len(factors) == 1:
        return factors[0]
    if factors[0].kind == "neg":
        return Node("neg", "", (product(factors[0].args[0], *factors[1:]),))
    flat: list[Node] = []
    for factor, following in zip(factors, (*factors[1:], EMPTY), strict=True):
        factor = group(factor) if is_loose(factor) or _swallows(factor, following) else factor
        parts = factor.args if factor.kind == "product" else (factor,)
        if flat and flat[-1].kind not in ("op", "fn", "big") and _needs_dot(flat[-1], parts[0]):
            flat.append(op("*"))
        flat.extend(parts)
    return Node("product", "", tuple(flat))


def _swallows(factor: Node, following: Node) -> bool:
    """Whether a factor ends in a slash, a sum or a bare logarithm that would reach over the next one."""
    if factor.kind != "product" or following == EMPTY:
        return False
    if any(part.kind == "big" or part.is_("op", "/") for part in factor.args):
        return True
    first = following.args[0] if following.kind == "product" else following
    is_open = len(factor.args) > 1 and factor.args[-2].kind == "fn" and factor.args[-1].kind != "group"
    return is_open and first.kind not in ("fn", "big", "op") and factor.args[-1].kind != "pow"


def _needs_dot(before: Node, after: Node) -> bool:
    while after.kind in ("pow", "factorial"):
        after = after.args[0]
    return after.kind == "num" or (after.kind == "frac" and before.kind == "num")


def total(*terms: Node) -> Node:
    flat = [part for term in terms for part in (term.args if term.kind == "add" else (term,))]
    return flat[0] if len(flat) == 1 else Node("add", "", tuple(flat))


def negative(term: Node) -> Node:
    return Node("neg", "", (group(term) if is_loose(term) else term,))


def power(base: Node, exponent: Node) -> Node:
    return Node("pow", "", (enclosed(base), exponent))


def is_loose(node: Node) -> bool:
    return node.kind in ("add", "neg", "pm", "rel", "list", "logic")


def enclosed(node: Node) -> Node:
    """The node, bracketed unless it can carry a power or a factorial sign as it is."""
    return node if node.kind in ("name", "num", "group", "sub", "accent", "binom", "matrix") else group(node)


def bare(node: Node) -> Node:
    """The node without brackets around the whole of it."""
    while node.is_("group", *BRACKETS):
        node = node.args[0]
    return node


def members(node: Node) -> tuple[Node, ...]:
    return node.operands if node.kind == "list" else (node,)


def rows_of(matrix: Node) -> list[tuple[Node, ...]]:
    width = int(matrix.text)
    return [matrix.args[start : start + width] for start in range(0, len(matrix.args), width)]


def substitute(node: Node, values: Mapping[Node, Node]) -> Node:
    """The tree with each key replaced by its value, and the brackets that this calls for."""
    if node in values:
        return values[node]
    parts = [substitute(part, values) for part in node.args]
    if not parts or all(new is old for new, old in zip(parts, node.args, strict=True)):
        return node
    if node.kind == "product":
        return product(*parts)
    if node.kind == "add":
        return total(*parts)
    if node.kind == "neg":
        return negative(parts[0])
    if node.kind in ("pow", "factorial") and node.args[0] in values:
        parts[0] = enclosed(parts[0])
    return node.with_args(*parts)
