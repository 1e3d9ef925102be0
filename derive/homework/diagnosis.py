"""The likely slip in a wrong step: the smallest edit that the judge confirms."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, islice

from derive import settings
from derive.homework import shapes
from derive.homework.doubts import shown
from derive.homework.edits import Edit, changed_part, edits
from derive.homework.sources import Span
from derive.homework.steps import Slip
from derive.homework.weighing import Weighing
from derive.judge.claims import Follows, Relation
from derive.judge.sieve import sieve
from derive.judge.verdicts import holds
from derive.notation.tree import Node, negative, num, op, product, substitute

REVERSED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
# Integrals, limits and matrices are slow to try.
_FEWER_EDITS = 50
_PATIENCE = 8


def diagnose(weighing: Weighing) -> tuple[Slip | None, Span | None]:
    """The slip, and the span of source in which it lies."""
    claim, (before, after) = weighing.claim, (weighing.sides.left, weighing.sides.right)
    if isinstance(claim, Relation) and claim.sign in REVERSED:
        if holds(weighing.facts, replace(claim, sign=REVERSED[claim.sign])):
            return Slip.mending("an inequality the wrong way round", "", REVERSED[claim.sign], after), None
        return None, None
    if not isinstance(claim, Follows) and (slip := _of_principle(weighing)):
        return slip, None
    if edit := mending(weighing):
        restored = partial(substitute, values=weighing.legend)
        shown_edit = replace(edit, old=restored(edit.old), new=restored(edit.new))
        sign = "" if isinstance(claim, Follows) else claim.sign
        kind = _dropped(claim) if "lost" in edit.kind and _is_loose(claim) else edit.kind
        return Slip.mending(kind, shown_edit.detail if edit.path else "", sign, restored(edit.applied(after))), _span(
            edit.old
        )
    return _without_correction(weighing), _span(changed_part(after, before))


@lru_cache(maxsize=4)
def mending(weighing: Weighing, patient: bool = False) -> Edit | None:
    """The first edit that makes the step hold. `patient` is for a verdict that rests on finding one."""
    if patient and (edit := mending(weighing)):
        return edit
    claim, before, after = weighing.claim, weighing.sides.left, weighing.sides.right
    sides = weighing.sides
    is_fixed = not sides.free and all(
        weighing.facts.variables[name].law or name in sides.measured for name in sides.random
    )
    slow = any(term.has("int", "lim", "transpose", "block") for term in weighing.sides.terms) or isinstance(
        claim, Follows
    )
    candidates = chain(_whole_line(weighing, after), edits(after, before))
    may_hold = sieve(weighing.facts, claim)
    usual = _FEWER_EDITS if slow else settings.MAX_EDITS
    for edit in islice(candidates, *((usual, usual * _PATIENCE) if patient else (usual,))):
        mended = edit.applied(after)
        # Where every value is fixed, a doubled moment may hit the right number by chance.
        if mended == before or (is_fixed and shapes.moments(after) and edit.kind != "a sign"):
            continue
        if may_hold(mended) and holds(
            weighing.facts,
            replace(claim, conclusion=mended, both_ways=True)
            if isinstance(claim, Follows)
            else replace(claim, right=mended),
        ):
            return edit
    return None


def diverges(weighing: Weighing) -> bool:
    return bool({"∞", "-∞", "no value"} & set(weighing.first.values))


def _span(node: Node) -> Span | None:
    return (node.start, node.end) if 0 <= node.start < node.end else None


def _whole_line(weighing: Weighing, after: Node) -> Iterator[Edit]:
    """Edits that the two values at the witness suggest."""
    if isinstance(weighing.claim, Follows):
        if after.kind == "rel" and after.signs[0] in REVERSED:
            turned = op(REVERSED[after.signs[0]])
            yield Edit(
                (1,),
                after.args[1],
                turned,
                "an inequality not reversed on multiplying or dividing by a negative number",
            )
        return
    try:
        left, right = (Fraction(value) for value in weighing.first.values if "e" not in value)
    except ValueError:
        return
    if shapes.is_number(after) and not weighing.sides.free and 1e-6 < abs(left) < 1e12:
        places = len(after.text.partition(".")[2])
        if places or left.denominator < 1000:
            exact = (
                num(abs(left.numerator))
                if left.denominator == 1
                else Node("frac", "", (num(abs(left.numerator)), num(left.denominator)))
            )
            value = num(f"{float(abs(left)):.{places}f}") if places else exact
            yield Edit((), after, negative(value) if left < 0 else value, "a sign" if left == -right else "arithmetic")
    elif (
        right
        and (ratio := (left / right).limit_denominator(24)) not in (0, 1, 2, -1, Fraction(1, 2))
        and 0 < ratio < 100
    ):
        factor = (
            num(ratio.numerator)
            if ratio.denominator == 1
            else Node("frac", "", (num(ratio.numerator), num(ratio.denominator)))
        )
        if weighing.sides.free and not shapes.moments(after):
            yield Edit((), after, product(factor, after), "a constant factor")


def _without_correction(weighing: Weighing) -> Slip | None:
    claim, verdict = weighing.claim, weighing.first
    if isinstance(claim, Follows):
        return Slip("a solution is lost" if "but not this one" in verdict.reason else "a solution is gained")
    if _is_loose(claim):
        return Slip(_dropped(claim))
    return None


def _of_principle(weighing: Weighing) -> Slip | None:
    """Slips that no edit of the line would mend."""
    random, facts = weighing.sides.random, weighing.facts
    if diverges(weighing):
        return Slip("an integral or a series that diverges")
    if len(random) > 1 and not any(operator == "Cov" for operator, _ in shapes.moments(weighing.sides.right)):
        apart = replace(facts, conditions=(), independent=(frozenset(random),))
        if holds(apart, weighing.claim):
            return Slip("independence assumed, where it need not hold")
    return None


def _is_loose(claim: Relation | Follows) -> bool:
    return isinstance(claim, Relation) and (claim.sign == "propto" or claim.up_to_constant)


def _dropped(claim: Relation | Follows) -> str:
    assert isinstance(claim, Relation)
    part = "factor" if claim.sign == "propto" else "term"
    return f"a {part} in {', '.join(map(shown, claim.variables))} dropped or changed as if it were constant"
