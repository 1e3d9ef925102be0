"""Confirming a step by way of earlier equations, and with no more of it worked out than it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from derive.errors import InputError
from derive.homework import shapes
from derive.homework.customs import customary_equations
from derive.homework.hearing import Hearing, undecided
from derive.homework.ledger import Equation, Rewriting, rewritings
from derive.homework.rewriting import canonical
from derive.homework.scope import Scope
from derive.homework.skeleton import skeletons
from derive.judge.claims import Follows, Relation, Verdict
from derive.meaning.shapes import ARRAY_OPS
from derive.notation.tree import Node

_MOST_REWRITINGS, _MOST_SHORTCUTS = 7, 4
_COSTLY = frozenset(("int", "antiderivative", "setint", "mean", "lim", *ARRAY_OPS))


def is_heavy(hearing: Hearing) -> bool:
    """Whether the step, with its names expanded, is costly to compute or cannot be read."""
    try:
        return any(term.ops & _COSTLY for term in hearing.sides.terms)
    except (InputError, RecursionError):
        return True


def without_expanding(hearing: Hearing) -> Verdict | None:
    """A confirmation in which names, and integrals and means that are only carried along, stay as they stand."""
    for found in _shortcuts(hearing):
        if verdict := _unexpanded(hearing, found):
            return crediting(verdict, found)
    return None


def by_earlier(hearing: Hearing, as_written: bool) -> Verdict | None:
    """With what earlier equations give, perhaps rounded, in place of what they are values of."""
    for found in islice(_choices(hearing, _usable(hearing), as_written), _MOST_REWRITINGS):
        if verdict := _unexpanded(hearing, found) or _expanded(hearing, found):
            return crediting(verdict, found)
    ledger = _usable(hearing, slipped=True)
    if any(equation.standing == "slipped" for equation in ledger):
        for found in islice(rewritings(ledger, hearing.sides.left, hearing.sides.right), _MOST_REWRITINGS):
            slips = [equation.line for equation in found.used if equation.standing == "slipped"]
            if slips and (_unexpanded(hearing, found) or _expanded(hearing, found)):
                return undecided(
                    f"it follows from the result of the slip on line {max(slips)}, and stands or falls with that"
                )
    return None


def confirms(hearing: Hearing) -> bool:
    """Whether a small budget of work confirms the claim, in any of these ways."""
    return bool(without_expanding(hearing) or hearing.confirmation)


def sources_of(hearing: Hearing) -> list[Node]:
    """What the right side may have been copied from: the left, and that with earlier equations put in."""
    return list(dict.fromkeys(found.left for found in _shortcuts(hearing)))


def simplified(hearing: Hearing) -> Iterator[Hearing]:
    """The claim with as little of it worked out as may be, and then with more."""
    yield from plainer(hearing, Rewriting(hearing.sides.left, hearing.sides.right))
    yield hearing


def balanced_rewriting(hearing: Hearing) -> Rewriting:
    """The first rewriting after which the right side holds no symbol that the left does not; else the step itself."""
    return next(filter(_is_balanced, _shortcuts(hearing)), Rewriting(hearing.sides.left, hearing.sides.right))


def _shortcuts(hearing: Hearing) -> Iterator[Rewriting]:
    return islice(_choices(hearing, _usable(hearing), as_written=True), _MOST_SHORTCUTS)


def _is_balanced(found: Rewriting) -> bool:
    left, right = shapes.symbols(found.left), shapes.symbols(found.right)
    return (left == right and not shapes.moments(found.left)) or bool(found.used and right and right < left)


def _usable(hearing: Hearing, slipped: bool = False) -> list[Equation]:
    sides, claim = hearing.sides, hearing.claim
    is_ratio = isinstance(claim, Relation) and claim.sign == "propto"
    stated = [
        equation
        for equation in hearing.scope.ledger
        if (slipped or equation.standing != "slipped")
        and (not equation.proportional or (is_ratio and equation.key == canonical(sides.left)))
    ]
    return [*customary_equations(hearing.scope.defined, sides.left, sides.right), *stated]


def _choices(hearing: Hearing, ledger: Sequence[Equation], as_written: bool) -> Iterator[Rewriting]:
    left, right = hearing.sides.left, hearing.sides.right
    for found in chain([Rewriting(left, right)] * as_written, rewritings(ledger, left, right, hearing.references)):
        # A line that is only repeated is no surer than it was.
        if not (found.is_trivial and any(equation.standing != "sure" for equation in found.used)):
            yield found


def crediting(verdict: Verdict, found: Rewriting) -> Verdict:
    used = dict.fromkeys(equation.source for equation in found.used)
    return replace(verdict, assumptions=(*verdict.assumptions, *used))


def plainer(hearing: Hearing, found: Rewriting) -> Iterator[Hearing]:
    sides = found.left, found.right
    is_equation = isinstance(hearing.claim, Follows) or not (hearing.claim.variables or hearing.claim.limit)
    reduced = skeletons(*sides, set(hearing.scope.arrays) | set(hearing.scope.facts.shapes)) if is_equation else None
    if reduced:
        left, right, legend = reduced
        yield replace(
            _anew(hearing, hearing.scope.unexpanded(left, right) or hearing.scope, left, right), legend=legend
        )
    if scope := hearing.scope.unexpanded(*sides):
        yield _anew(hearing, scope, *sides)


def _unexpanded(hearing: Hearing, found: Rewriting) -> Verdict | None:
    return next(filter(None, (simpler.confirmation for simpler in plainer(hearing, found))), None)


def _expanded(hearing: Hearing, found: Rewriting) -> Verdict | None:
    return _anew(hearing, hearing.scope, found.left, found.right).confirmation if found.used else None


def _with_sides(claim: Relation | Follows, left: Node, right: Node) -> Relation | Follows:
    if isinstance(claim, Follows):
        return replace(claim, premise=left, conclusion=right)
    return replace(claim, left=left, right=right)


def _anew(hearing: Hearing, scope: Scope, left: Node, right: Node) -> Hearing:
    return Hearing(scope.copy(), _with_sides(hearing.claim, left, right), hearing.universal, hearing.exact)
