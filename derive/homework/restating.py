"""A quantity that is stated twice must agree with itself: from line to line, and between a theorem and its proof."""

from dataclasses import replace

from derive.homework import shapes
from derive.homework.corroboration import corroborated
from derive.homework.cues import Cues
from derive.homework.evidence import is_miscopied, is_near_miss
from derive.homework.findings import Finding, Working
from derive.homework.ledger import Equation
from derive.homework.proofreading import proofread
from derive.homework.rewriting import canonical
from derive.homework.scope import Scope
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation
from derive.notation.tree import Node


def against_earlier(working: Working, left: Node, right: Node) -> Finding | None:
    """The slip, where a name is given a formula that does not agree with the one that it was last given."""
    cues, scope = working.cues, working.scope
    earlier = scope.last_stated(left)
    if not (earlier and earlier.standing in ("sure", "unsure") and cues.chain.display and cues.carries_on(earlier)):
        return None
    if cues.to_show or cues.denied or any(set(node.signs) & shapes.ORDERINGS for node in working.trailing):
        return None
    others = scope.copy()
    others.ledger = tuple(e for e in scope.ledger if e.key != canonical(left))
    return _disagreement(others, earlier, right, cues)


def against_proof(scope: Scope, goal: Equation, cues: Cues) -> Finding | None:
    """The slip in a theorem whose proof, by confirmed steps, ends in something else."""
    reached = [e for e in scope.ledger if e.key == goal.key and e.standing != "goal" and e.line > goal.line]
    if (
        not reached
        or shapes.has_decimal(reached[-1].right)
        or not (reached[-1].standing == "sure" or reached[-1].worked)
    ):
        return None
    others = scope.copy()
    others.ledger = tuple(e for e in scope.ledger if e.key != goal.key)
    for equation in reached[:-1]:
        if Weighing(others, Relation(equation.right, "=", goal.right)).verdict.confirmed:
            return None
    found = _disagreement(others, reached[-1], goal.right, cues)
    if found is None or found.weighing is None:
        return None
    is_sure = (
        reached[-1].standing == "sure"
        or found.slip
        or is_miscopied(reached[-1].right, goal.right)
        or is_near_miss(found.weighing)
    )
    return found if is_sure else None


def _disagreement(scope: Scope, earlier: Equation, value: Node, cues: Cues) -> Finding | None:
    trees = (earlier.right, value)
    if any(part.kind == "cases" for tree in trees for part in tree.walk()) or not all(map(shapes.symbols, trees)):
        return None
    weighing = Weighing(scope, Relation(earlier.right, "=", value), references=cues.references(0))
    is_other = weighing.first.kind == "wrong" and (weighing.sides.new or weighing.sides.lost)
    found = None if is_other else corroborated(Finding(weighing.verdict, weighing), cues, repeats=True)
    if not (found and (found.verdict.kind == "wrong" or found.verdict.confirmed)):
        found = proofread(weighing, repeats=True)
    if not found or found.verdict.kind != "wrong":
        return None
    return replace(found, verdict=replace(found.verdict, reason=f"it does not agree with line {earlier.line}"))
