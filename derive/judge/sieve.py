"""A quick look at many would-be right sides of one step, so that the judge need hear only those that may hold."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from derive import settings
from derive.errors import InputError
from derive.judge import solving
from derive.judge.arithmetic import Nested, NoValue, Undefined, Unsure, Work
from derive.judge.claims import Follows, Relation
from derive.judge.deciding import usual_worlds
from derive.judge.implied import premises_of
from derive.judge.rough import Estimator
from derive.judge.worlds import World
from derive.meaning.facts import Facts
from derive.meaning.reading import readings, usual_reader
from derive.meaning.setting import setting_of
from derive.meaning.staging import scenes
from derive.meaning.term import Term
from derive.notation.tree import Node

_NOT_COMPUTED = (InputError, Nested, NoValue, Undefined, Unsure)
_TOLERANCE = 1e-3
# For a right side, two numbers that agree if the step holds with it.
Comparison = Callable[[Term], tuple[float, float]]


def sieve(facts: Facts, claim: Relation | Follows) -> Callable[[Node], bool]:
    """False only for a right side, or a conclusion, with which the step plainly fails in one world. It gives no verdict."""
    trees = [claim.premise, claim.conclusion] if isinstance(claim, Follows) else [claim.left, claim.right]
    with suppress(*_NOT_COMPUTED):
        terms = next(readings(facts, trees))
        comparisons = (_comparison(world, claim, *terms) for world in _plain_worlds(facts, claim, terms))
        if compared := next(filter(None, comparisons), None):
            reader, names = usual_reader(facts, trees), terms[0].free | terms[1].free

            def may_hold(tree: Node) -> bool:
                with suppress(*_NOT_COMPUTED):
                    term = reader.term(tree)
                    if term.free <= names and not term.has("decimal"):
                        return not _differ(*compared(term))
                return True

            return may_hold
    return lambda _: True


def _differ(first: float, second: float) -> bool:
    """Near zero, either may be rounding alone. One that is not a number differs from nothing."""
    return max(abs(first), abs(second)) > 1e-9 and abs(first - second) > abs(first) * _TOLERANCE


def _plain_worlds(facts: Facts, claim: Relation | Follows, terms: tuple[Term, ...]) -> Iterable[World]:
    """The first few worlds, if the step is tested there just as it is read."""
    sign = "follows" if isinstance(claim, Follows) else "propto" if claim.up_to_constant else claim.sign
    if sign not in ("follows", "propto", "=") or any(
        t.has("decimal", "remainder", "antiderivative", "apply") for t in terms
    ):
        return ()
    setting = setting_of(facts)
    scene = next(scene for scene in scenes(setting, terms, sign) if not scene.optional)
    if scene.terms != terms or scene.setting is not setting:
        return ()
    return islice(usual_worlds(premises_of(setting, terms), fixed=False), 4)


def _comparison(world: World, claim: Relation | Follows, left: Term, right: Term) -> Comparison | None:
    here = Estimator(world, settings.EDIT_WORK)
    if isinstance(claim, Follows):
        point = solving.solution(world, left, right, Work(settings.EDIT_WORK))

        def sides(line: Term) -> tuple[float, float]:
            is_equation = line.op == "cmp" and line.data == "="
            return (here.at(line.args[0], point), here.at(line.args[1], point)) if is_equation else (math.nan, math.nan)

        return sides if point else None
    target = here.at(left, {})
    if not claim.variables:
        return lambda term: (target, here.at(term, {}))
    # Whatever the right side needs is drawn before the world is copied.
    here.at(right, {})
    if (other := world.varied(claim.variables, 0)) is None:
        return None
    there = Estimator(other, settings.EDIT_WORK)
    moved = there.at(left, {})
    if claim.sign == "propto":
        return lambda term: (1, _quotient(moved * here.at(term, {}), target * there.at(term, {})))
    return lambda term: (moved - target, there.at(term, {}) - here.at(term, {}))


def _quotient(top: float, bottom: float) -> float:
    return top / bottom if top and bottom else math.nan
