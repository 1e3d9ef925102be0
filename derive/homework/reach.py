"""How far a product sign reaches over factors that are free of its index. It reaches equally far in every step."""

from dataclasses import replace

from derive.homework import shapes
from derive.homework.findings import Finding, Working
from derive.homework.hearing import undecided
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation
from derive.meaning.names import symbols_in
from derive.notation.tree import Node, group


def with_one_reach(working: Working, weighing: Weighing) -> Finding | None:
    """For a step that holds only if a ∏ on its left stops short: the verdict with the reach that the step before gave it."""
    claim = weighing.claim
    assert isinstance(claim, Relation)
    if not any(part.text == "prod" for part in claim.left.walk()):
        return None
    long, short = (_bracketed(claim.left, whole) for whole in (True, False))
    if long == claim.left or (reaching := replace(weighing, claim=replace(claim, left=long))).first.confirmed:
        return None
    before = working.found[-1].weighing if working.found and working.found[-1].verdict.confirmed else None
    if before and isinstance(before.claim, Relation):
        fits = [replace(before, claim=replace(before.claim, right=side)).first.confirmed for side in (long, short)]
        if fits != [True, True]:
            return Finding(reaching.verdict, reaching) if fits[0] else None
    return Finding(undecided("it holds only if the product stops short of its last factors; brackets would settle it"))


def _bracketed(node: Node, whole: bool) -> Node:
    node = node.map(lambda part: _bracketed(part, whole))
    start = next((k for k, part in enumerate(node.args) if part.is_("big", "prod")), None)
    if node.kind != "product" or start is None:
        return node
    sign, factors = node.args[start], node.args[start + 1 :]
    index = next(symbols_in(sign.args[0]), "i")
    end = 1 + max((k for k, factor in enumerate(factors) if index in symbols_in(factor)), default=len(factors))
    if not factors[end:] or _stands_outside(sign, factors):
        return node
    if whole:
        return node.with_args(*node.args[: start + 1], group(node.with_args(*factors)))
    return node.with_args(*node.args[:start], group(node.with_args(sign, *factors[:end])), *factors[end:])


def _stands_outside(sign: Node, factors: tuple[Node, ...]) -> bool:
    """A dot, a bracket, a prior, another sum or the count itself shows where the product ends."""
    parts = [part for factor in factors for part in factor.walk()]
    if any(factor.is_("op", "*") for factor in factors) or factors[0].is_("group", "[]", "{}"):
        return True
    has_prior = any(
        a.is_("name", "pi", "p") and b.kind == "group" and b.args[0].kind != "add"
        for a, b in zip(factors[1:], factors[2:], strict=False)
    )
    return (
        has_prior
        or any(part.kind == "big" or part.is_("accent", "bar") for part in parts)
        or bool(shapes.symbols(sign.args[1]) & {name for factor in factors for name in shapes.symbols(factor)})
    )
