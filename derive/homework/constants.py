"""Proportions, `+ const` and remainders: which variable a step is about."""

from dataclasses import replace

from derive.homework import shapes
from derive.homework.chains import Chain
from derive.homework.hearing import Hearing
from derive.homework.scope import Scope
from derive.judge.claims import Relation
from derive.meaning.names import call_parts, name_tree, symbol_name
from derive.meaning.sorts import letter_of
from derive.notation.tree import Node, name, num, relation, total
from derive.notation.vocabulary import GREEK

_WORDS = ("const", "constant", "constants", "Const", "cst")


def _split(scope: Scope, side: Node, letters: set[str]) -> tuple[Node, bool]:
    """A side without its added constant, and whether it had one."""
    terms = side.args if side.kind == "add" else (side,)
    labels = [symbol_name(term.args[0] if term.kind == "neg" else term) or "" for term in terms]
    kept = [t for t, label in zip(terms, labels, strict=True) if label.rstrip("'").partition("_")[0] not in letters]
    return (total(*kept), len(kept) < len(terms)) if kept else (side, False)


def _arguments(chain: Chain) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The θ and the x of `p(θ | x)` or `log L(θ; x)` at the head of a chain."""
    while chain.resumes:
        chain = chain.resumes
    head = chain.sides[0].tree
    if head is None or head.kind != "product" or len(head.args) > 3:
        return (), ()
    parts = call_parts(head.with_args(*head.args[-2:]))
    if parts is None or not symbol_name(parts[0]):
        return (), ()
    inside = head.args[-1].args[0]
    count = (
        next((k + 1 for k, sign in enumerate(inside.signs) if sign in "|;"), None) if inside.kind == "list" else None
    )
    names = [shapes.base_of(node.args[0] if node.kind == "pow" else node) for node in parts[1]]
    first, given = names[:count], names[count:] if count else []
    return ((), ()) if None in first else (tuple(map(str, first)), tuple(filter(None, given)))


def _as_likelihood(scope: Scope, claim: Relation, data: tuple[str, ...], given: tuple[str, ...]) -> Relation | None:
    """p(y | θ) is a density in y, but may as well be a likelihood in θ."""
    parameters = tuple(name for name in given if letter_of(name) in GREEK)
    if not parameters or any(letter_of(name) in GREEK for name in data):
        return None
    in_parameters = replace(claim, variables=parameters)
    is_in_step = set(parameters) & shapes.symbols(claim.right)
    return in_parameters if is_in_step and Hearing(scope.copy(), in_parameters).confirmation else None


def claims(scope: Scope, chain: Chain, left: Node, sign: str, right: Node, loosely: bool = False) -> list[Relation]:
    """The step as a claim; several, if it is not said which variable its constant is free of."""
    claim = Relation(left, sign, right, limit=scope.limit)
    written = {part.text for part in (*left.walk(), *right.walk()) if part.kind == "name"}
    if sign == "=" and not loosely and not written & {"O", "o", "C", "c", "K", *_WORDS} and not scope.having("loose"):
        return [claim]
    if written & {"O", "o"} and scope.limit is None:
        orders = {n for side in (left, right) for part in side.walk() if part.kind == "product"
                  for head, order in zip(part.args, part.args[1:], strict=False) if head.is_("name", "O", "o")
                  for n in shapes.symbols(order)}  # fmt: skip
        if orders == {"n"} or (not orders and "n" in shapes.symbols(left)):
            return [replace(claim, limit=relation(name("n"), "to", name("infty")))]
        if len(orders) == 1 and orders <= {"x", "h", "t", "u", "epsilon", "delta"}:
            return [replace(claim, limit=relation(name_tree(orders.pop()), "to", num(0)))]
    if sign == "=":
        unbound = {"C", "c", "K"} - scope.defined - scope.facts.variables.keys()
        once = {n for n in unbound if all(sum(p == name(n) for p in side.walk()) <= 1 for side in (left, right))}
        once -= shapes.symbols(left) - shapes.symbols(right) if not scope.focus else set()
        stated = {n for node in scope.facts.conditions for n in shapes.symbols(node)}
        letters = {*_WORDS, *scope.having("loose"), *((once - stated) & ({"C"} | (once if scope.focus else set())))}
        (bare_left, on_left), (bare_right, on_right) = _split(scope, left, letters), _split(scope, right, letters)
        if not (on_left or on_right or loosely) or (shapes.symbols(bare_left) | shapes.symbols(bare_right)) & letters:
            return [claim]
        claim = replace(claim, left=bare_left, right=bare_right, up_to_constant=True)
    elif sign != "propto":
        return [claim]
    present = shapes.symbols(left) | shapes.symbols(right)
    integrals = [
        symbol_name(p.args[3]) for side in chain.sides if side.tree for p in side.tree.walk() if p.kind == "int"
    ]
    constant = scope.having("constant")
    focus = tuple(name for name in scope.focus if name not in constant) or scope.focus
    recent = focus if scope.clock - scope.focused_at <= 2 else ()
    first, given = _arguments(chain)
    candidates = (
        recent,
        first,
        focus,
        tuple(filter(None, integrals[:1])) if sign == "=" else (),
    )
    if known := next((names for names in candidates if set(names) & present), None):
        likelihood = _as_likelihood(scope, claim, first, given) if known is first else None
        return [likelihood or replace(claim, variables=known)]
    letters = shapes.symbols(claim.right) - scope.defined - scope.having("constant")
    return [replace(claim, variables=(letter,)) for letter in sorted({"theta"} & letters or letters)] or [claim]
