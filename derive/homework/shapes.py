"""Questions about the form of a written formula."""

from functools import lru_cache

from derive.homework.chains import Chain
from derive.meaning.names import call_parts, symbol_name
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.survey import bracket_of
from derive.notation.tree import (
    DOTS,
    EMPTY,
    Node,
    bare,
    joined,
    members,
    name,
    negative,
    num,
    power,
    relation,
    substitute,
)

ORDERINGS = frozenset(("<", "<=", ">", ">=", "!="))
MOMENTS = frozenset(("E", "Var", "V", "Cov", "Corr", "SD", "P"))
_ALSO_SYMBOLS = frozenset("VPE")
_NOT_SYMBOLS = frozenset(("infty", "pi", "e", "d", "dd", "partial", "Gamma", "Phi", "O", "o", *MOMENTS)) - _ALSO_SYMBOLS
_ALSO_SUBJECTS = (DOTS, power(name("S"), num(2)), power(name("s"), num(2)))


def base_of(node: Node) -> str | None:
    """A symbol's name; for x_i, that of its list."""
    indexed = node.kind == "sub" and all(
        part.text in INDEX_LETTERS for part in node.args[1].walk() if part.kind == "name"
    )
    return symbol_name(node.args[0] if indexed and any(p.kind == "name" for p in node.args[1].walk()) else node)


def symbols(node: Node) -> set[str]:
    """The symbols as a reader would count them: x_i and x̄ are both `x`, and μ_0 is not `μ`."""
    return set(_symbols(node))


@lru_cache(maxsize=4096)
def _symbols(node: Node) -> frozenset[str]:
    if node.is_("accent", "bar"):
        return _symbols(node.args[0])
    if found := base_of(node):
        return frozenset((found,)) - _NOT_SYMBOLS - {"i", "j"}
    parts = node.args
    if node.kind == "product":
        parts = tuple(
            part
            for part, following in zip(parts, (*parts[1:], EMPTY), strict=True)
            if not _is_operator(part, following)
        )
    return frozenset().union(*map(_symbols, parts))


def _is_operator(head: Node, operand: Node) -> bool:
    if head.kind == "pow" and head.args[1].kind != "num":
        return False
    while head.kind in ("sub", "pow"):
        head = head.args[0]
    if head.kind != "name" or head.text not in MOMENTS:
        return False
    operand = bracket_of(operand)
    if head.text == "P" and bare(operand).kind == "add":
        return False
    bracketless = head.text in ("E", "Var") and operand.kind not in ("op", "empty")
    return operand.kind == "group" or bracketless


def is_transposed(node: Node) -> bool:
    return node.kind == "pow" and node.args[1].is_("name", "T", "top")


def is_call_head(head: Node, following: Node = EMPTY) -> bool:
    """Whether a name is surely called: it is an operator, or has a list of arguments."""
    return _is_operator(head, following) or (
        symbol_name(head) is not None and following.kind == "group" and following.args[0].kind == "list"
    )


def is_number(node: Node) -> bool:
    node = bare(node)
    return node.kind == "num" or (node.kind in ("neg", "percent", "frac") and all(map(is_number, node.args)))


def numerals(node: Node) -> set[str]:
    return {part.text for part in node.walk() if part.kind == "num"}


def has_decimal(node: Node) -> bool:
    return any("." in text for text in numerals(node))


def moments(node: Node) -> list[tuple[str, Node]]:
    """Each E, Var, Cov or P in a tree, with what it acts on."""
    if MOMENTS.isdisjoint([part.text for part in node.walk()]):
        return []
    found = []
    for part in node.walk():
        factors = part.args if part.kind == "product" else ()
        for before, head, operand in zip((EMPTY, *factors), factors, factors[1:], strict=False):
            if _is_operator(head, operand) and not (is_transposed(before) and head != name("E")):
                found.append((next(leaf for leaf in head.walk() if not leaf.args).text, bracket_of(operand)))
    return found


def has_derivative(node: Node) -> bool:
    tops = (part.args[0] for part in node.walk() if part.kind == "frac")
    firsts = (next(leaf for leaf in top.walk() if not leaf.args) for top in tops)
    return any(first.is_("name", "d", "dd", "partial") for first in firsts) or any(
        p.kind == "prime" for p in node.walk()
    )


def has_operator(node: Node) -> bool:
    return has_derivative(node) or bool(moments(node)) or any(part.kind in ("int", "big") for part in node.walk())


def has_differential(node: Node) -> bool:
    """`2x dx`, outside any integral."""
    factors = bare(node.args[0] if node.kind == "neg" else node)
    return factors.kind == "product" and any(part.is_("name", "d", "dd") for part in factors.args[:-1])


def is_name(node: Node) -> bool:
    """A symbol, its square, or a function at its own letters: what a definition has on its left."""
    parts = call_parts(node)
    if parts and not moments(node):
        return symbol_name(parts[0]) is not None and all(map(is_name, parts[1]))
    return symbol_name(node.args[0] if node.kind == "pow" and node.args[1].text == "2" else node) is not None


def is_condition(chain: Chain) -> bool:
    """A statement of where symbols lie or how they are distributed, as against a step of working."""
    signs, trees = chain.signs, [side.tree for side in chain.sides]
    if not signs or chain.resumes or None in trees:
        return False
    if signs[0] in ("~", "in", "perp") or (signs == ["to"] and symbol_name(trees[0] or EMPTY)):
        return True
    if signs == ["="]:
        return any(tree and tree.kind == "list" and any(p.kind == "dots" for p in tree.args) for tree in trees[1:])
    subjects = [bare(member) for tree in trees if tree for member in members(tree)]
    subjects = [part.args[0] if part.is_("group", "||") else part for part in subjects]
    if set(signs) <= ORDERINGS and trees[1:] == [name("pi"), num(1)]:
        return True
    return set(signs) <= ORDERINGS and any(is_name(part) and symbols(part) for part in subjects) and not any(
        tree and has_operator(tree) for tree in trees
    )  # fmt: skip


def subjects_of(chain: Chain) -> list[Node]:
    """The symbols that words next to a formula describe: all of `X, Y`, and the `p` of `0 < p < 1`."""
    for side in chain.sides:
        listed = members(bare(side.tree)) if side.tree else ()
        named = [part for part in listed if part in _ALSO_SUBJECTS or (symbol_name(part) or "infty") != "infty"]
        if named and len(named) == len(listed):
            return named
    return []


def without_plus_minus(statement: Node) -> Node:
    """`x = ±2` as two alternatives."""
    signed = [part for part in statement.walk() if part.kind == "pm"]
    if len(signed) != 1:
        return statement
    operand = signed[0].args[0]
    return joined("logic", "or", [substitute(statement, {signed[0]: value}) for value in (operand, negative(operand))])


def statement_of(chain: Chain, position: int = 0) -> Node | None:
    """The equation or inequality that a line states at one of its links."""
    if len(chain.links) == 2 and set(chain.signs) <= ORDERINGS:
        return chain.tree
    left, right = (side.tree for side in chain.sides[position : position + 2])
    if left is None or right is None:
        return None
    sign = {"approx": "="}.get(chain.signs[position], chain.signs[position])
    options = [without_plus_minus(relation(left, sign, value)) for value in members(right)]
    others = [statement_of(other) for other in chain.alternatives]
    if None in others or sign not in {"=", *ORDERINGS}:
        return None
    return joined("logic", "or", [*options, *filter(None, others)])
