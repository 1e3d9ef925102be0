"""What rounding, and the words around a formula, may excuse in a step that fails."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.homework import shapes
from derive.homework.cues import Cues
from derive.homework.doubts import Vague
from derive.homework.hearing import undecided
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation, Verdict
from derive.notation.tree import Node, num


def tempered(weighing: Weighing, cues: Cues, earlier_verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict, unless rounding or the words around the formula excuse a failure."""
    verdict, chain, claim, position = weighing.verdict, cues.chain, weighing.claim, len(earlier_verdicts)
    assert isinstance(claim, Relation)
    if verdict.kind == "wrong" and claim.sign in ("=", "approx") and not shapes.symbols(claim.right):
        for earlier in reversed(range(position)):
            tree = chain.sides[earlier].tree
            if tree is None or not earlier_verdicts[earlier].confirmed or chain.signs[earlier] not in ("=", "approx"):
                break
            if (
                shapes.has_decimal(claim.left)
                and (again := Weighing(weighing.scope, replace(claim, left=tree)).first).confirmed
            ):
                return again
        rounded_up = replace(claim, left=Node("group", "⌈⌉", (claim.left,)), sign="=")
        if (
            claim.sign == "approx"
            and claim.right.text.isdigit()
            and Weighing(weighing.scope, rounded_up).first.confirmed
        ):
            return undecided("it is true only as rounded up; write ⌈ ⌉")
        is_whole = claim.right.kind == "num" and len(claim.right.text) > 1 and claim.right.text.isdigit()
        if (
            is_whole
            and len(claim.right.text) < 8
            and not cues.exact
            and not claim.right.text.endswith("0")
            and Weighing(weighing.scope, replace(claim, sign="approx")).first.confirmed
        ):
            return undecided("it is true only as rounded; write ≈")
    if verdict.kind == "wrong" and cues.in_bits and (in_bits := _in_base_two(claim)) != claim:
        if Weighing(weighing.scope, in_bits).first.confirmed:
            return undecided("it holds for logarithms to base 2; write log₂")
    partial = (position == 0 and cues.first_side_is_partial and not shapes.symbols(claim.left)) or (
        position == len(chain.links) - 1 and (cues.last_side_is_partial or _has_unit(chain.links[position].note))
    )
    if verdict.kind == "wrong" and claim.sign == "approx" and (cues.approximates or _has_other_law(weighing)):
        verdict = undecided("an approximation by another law or formula, with no stated accuracy")
    if verdict.kind == "wrong" and position == 0 and chain.rival:
        rival = chain.rival.sides[-1].tree
        if rival is None or Weighing(weighing.scope, replace(claim, left=rival)).verdict.kind != "wrong":
            return undecided("it is not clear which formula this continues")
    if verdict.kind == "wrong" and cues.conditional and weighing.sides.free:
        return undecided(Vague("it may hold in the case that the words describe; a formula for that would settle it"))
    if verdict.kind == "wrong" and partial:
        return undecided("the words next to it may be part of the formula")
    if verdict.kind == "wrong" and len(chain.links) == 1 and not chain.resumes and _may_be_condition(weighing, cues):
        return undecided("it is not an identity; if it is assumed, or to be solved, say so")
    if verdict.kind == "undecided" and cues.cites(position):
        return Verdict("cited", verdict.reason)
    return verdict


def _in_base_two(claim: Relation) -> Relation:
    log = Node("fn", "log")

    def based(node: Node) -> Node:
        if node == log:
            return Node("sub", "", (log, num(2)))
        return node if node.kind == "sub" else node.map(based)

    return replace(claim, left=based(claim.left), right=based(claim.right))


def _may_be_condition(weighing: Weighing, cues: Cues) -> bool:
    sides = weighing.sides
    if (
        not sides.free
        or cues.universal
        or cues.chain.signs == ["propto"]
        or any(term.has("remainder") for term in sides.terms)
    ):
        return False
    if (
        shapes.has_operator(sides.left)
        or shapes.has_operator(sides.right)
        or shapes.symbols(sides.left) & weighing.scope.defined
    ):
        return False
    is_linear = len(sides.free) == 1 and not any(term.has("pow", "fn") for term in sides.terms)
    return is_linear or not cues.asserts_identity


def _has_unit(note: str) -> bool:
    return bool(re.match(r"\s*(?:per ?cent|million|billion|thousand|min|hours?|cents?|[ckm]m)\b", note))


def _has_other_law(weighing: Weighing) -> bool:
    """A chance that is approximated is as a rule not a normal one."""
    found = [weighing.facts.variables[name].law for name in weighing.sides.random]
    return not shapes.is_number(weighing.sides.right) and any(law is None or law.family != "Normal" for law in found)
