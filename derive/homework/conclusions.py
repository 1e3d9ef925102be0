"""What a chain leaves behind as known."""

from collections.abc import Sequence
from dataclasses import replace

from derive.homework import posing, randomness, roles, shapes, solved
from derive.homework.defining import is_one_value
from derive.homework.findings import HYPOTHESIS, ONE_OF_SEVERAL, Working
from derive.homework.ledger import Equation, Standing
from derive.judge.claims import Follows
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.setting import setting_of
from derive.notation.tree import Node, bare, members, relation

_EQUALS = ("=", ":=", "approx", "propto")


def conclude(working: Working, lines: list[int]) -> None:
    """Keeps the chain's last side as the value of its first. `lines` are those of its signs."""
    chain, cues = working.cues.chain, working.cues
    origin = chain
    while origin.resumes and set(origin.resumes.signs) <= set(_EQUALS) - {"propto"}:
        origin = origin.resumes
    kinds = [finding.verdict.kind for finding in working.found]
    ends = (k for k, sign in enumerate(chain.signs) if sign not in _EQUALS or (k and kinds[k] == "given"))
    count = next(ends, len(kinds))
    head, value = origin.sides[0].tree, chain.sides[count].tree
    if not count or head is None or value is None or cues.denied or origin.resumes or bare(value).kind == "list":
        return
    if (
        working.found[0].verdict.reason == ONE_OF_SEVERAL
        or chain.alternatives
        or chain.rival
        or (cues.to_show and not cues.announced)
    ):
        return
    standing = _standing(working, kinds[:count])
    line = lines[kinds.index("wrong") if standing == "slipped" else count - 1]
    confirmed = [finding.verdict.confirmed for finding in working.found[:count]]
    equation = Equation(
        head, value, line, standing, chain.labels, all(confirmed[working.adopted :]), count > 1 and confirmed[-1]
    )
    equation = replace(equation, case=cues.case)
    claim = working.found[0].weighing and working.found[0].weighing.claim
    if "propto" in chain.signs[:count]:
        working.scope.note(replace(equation, proportional=True, held=True))
    elif isinstance(claim, Follows):
        _solution(working, equation, claim.premise)
    elif working.found[0].verdict.reason == HYPOTHESIS:
        working.scope.note(replace(equation, left=members(head)[-1], standing="supposed"))
    elif _names_a_value(working, head) or "approx" not in chain.signs[:count] or shapes.is_number(value):
        if standing in ("sure", "unsure") and kinds[0] == "given" and count > 1 and not chain.resumes:
            _restate(working, equation, exact="approx" not in chain.signs[:count])
        _note(working, equation)


def _standing(working: Working, kinds: Sequence[str]) -> Standing:
    if "wrong" in kinds:
        return "slipped"
    if working.cues.announced:
        return "goal"
    return "unsure" if {"undecided", "cited"} & set(kinds) else "sure"


def _names_a_value(working: Working, head: Node) -> bool:
    return shapes.is_name(head) or bool(shapes.moments(head)) or roles.is_label(working.scope, head)


def _note(working: Working, equation: Equation) -> None:
    """Of `a + b = c` and `0 = a + b`, the other side is the one that a later step would hold."""
    left, right = equation.left, equation.right
    if shapes.symbols(left) or shapes.has_operator(left):
        working.scope.note(equation)
    turns = not shapes.symbols(left) or (
        shapes.is_name(right) and not shapes.is_name(left) and working.found[0].verdict.kind == "given"
    )
    if turns and shapes.symbols(right) and not shapes.symbols(right) <= shapes.symbols(left):
        working.scope.note(replace(equation, left=right, right=left))


def _solution(working: Working, equation: Equation, premise: Node) -> None:
    head, scope = equation.left, working.scope
    equation = replace(equation, held=False)
    if symbol_name(head) and equation.standing != "slipped":
        unknown = solved.as_unknowns(head, premise)
        if head.text in roles.UNKNOWN_CONSTANTS - {"k"} or (
            head.text == "k" and "k" in setting_of(scope.facts).parameters
        ):
            equation = replace(equation, held=scope.define(head, equation.right))
        elif head != unknown:
            scope.note(replace(equation, left=name_tree(symbol_name(unknown) or "")))
            equation = replace(equation, held=scope.define(head, equation.right))
    _note(working, equation)


def _restate(working: Working, equation: Equation, exact: bool) -> None:
    """A name that opened a chain stands from now on for its last side, if that cannot be reached from the first."""
    head, value, scope = equation.left, equation.right, working.scope
    if not exact or shapes.has_decimal(value):
        return
    if equation.standing == "unsure" and roles.defined_name(head) and not is_one_value(scope, head, value):
        scope.define(head, value, restates=True)
    if shapes.moments(head) and not shapes.has_operator(value):
        posing.assume_moment(working, relation(head, "=", value), randomness.involved(scope.facts, [head]))
