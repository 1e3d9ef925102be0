"""Testing a relation in one world. A trial returns None where it holds, and the two values where it fails."""

from collections.abc import Callable
from dataclasses import dataclass, field

from mpmath import mp, mpf

from derive.judge.arithmetic import Exhausted, Nested, NoValue, Number, Overflow, Undefined, Unsure, Values, Work, real
from derive.judge.evaluate import NESTED_DIGITS, Evaluator
from derive.judge.worlds import World
from derive.meaning.facts import definition_key
from derive.meaning.names import name_tree
from derive.meaning.term import INFINITY, ONE, ZERO, Term
from derive.notation.terminal import plain


@dataclass(frozen=True)
class Failure:
    values: tuple[Number | None, ...]
    # Values that the trial itself chose, beside the world's.
    at: Values = field(default_factory=dict)
    reason: str = ""


_MOST_RESULTS = 500
_ELEMENTARY = ("exp", "log", "factorial", "binomial", "abs", "sin", "cos", "Phi", "erf", "tanh", "atan", "gamma")
Trial = Callable[[World, Work], Failure | None]
Measure = Callable[[int], tuple[Number | None, Number | None]]


def is_analytic(*terms: Term) -> bool:
    """Whether values come from quadrature, series or limits, and so to fewer digits."""
    for term in terms:
        if term.has("int", "mean", "lim", "joint", "inverse"):
            return True
        if term.has("const") and any(part.op == "sum" and INFINITY in part.args for part in term.walk()):
            return True
    return False


def value_in(world: World, term: Term, digits: int, work: Work, values: Values | None = None) -> Number | None:
    """None stands for a divergence with no sign."""
    if values is None and world.is_settled and (term, digits) in world.results:
        # The work is counted again, so that no verdict depends on what was judged before.
        value, cost = world.results[term, digits]
        work.add(cost)
    else:
        before = work.done
        try:
            value = Evaluator(world, digits, work, may_nest=digits < 18).result(term, values)
        except NoValue:
            return None
        if values is None and world.is_settled and len(world.results) < _MOST_RESULTS:
            world.results[term, digits] = value, work.done - before
    if mp.isnan(value):
        raise Undefined
    return value


def differ(
    measure: Measure, analytic: bool, most: int, infinite: bool = False
) -> tuple[Number | None, Number | None] | None:
    """The two values if they really differ: rounding shrinks as precision rises, and a true difference stays.

    Two infinite values of one sign agree only where `infinite` allows it.
    """
    try:
        return _differ(measure, infinite, *((20, 30) if analytic else (min(50, most - 14), min(200, most - 4))))
    except Nested:
        return _differ(measure, infinite, NESTED_DIGITS - 1, NESTED_DIGITS + 4)


def _differ(measure: Measure, infinite: bool, coarse: int, fine: int) -> tuple[Number | None, Number | None] | None:
    gaps = []
    for digits in (coarse, fine):
        left, right = measure(digits)
        if left is None or right is None or mp.isinf(left) or mp.isinf(right):
            if left == right and left is not None and infinite:
                return None
            if not (left is not None and mp.isfinite(left)) and not (right is not None and mp.isfinite(right)):
                raise Unsure("both sides diverge")
            return left, right
        gaps.append(left - right)
        if not gaps[-1] or abs(gaps[-1]) * 10 ** (coarse - 3) <= abs(left):
            return None
    if abs(gaps[1]) <= abs(gaps[0]) * mpf(10) ** ((coarse - fine) // 2):
        return None
    if fine < 100 and not (left and right) and abs(gaps[1]) < mpf(10) ** -coarse:
        raise Unsure("one side is too small to tell from the other's zero")
    if abs(gaps[1] - gaps[0]) > abs(gaps[1]) / 100 and (fine < 100 or abs(gaps[1]) < abs(gaps[0])):
        raise Unsure("the values do not settle as precision rises")
    return left, right


def _is_lost_in_rounding(sides: tuple[Term, Term], values: tuple[Number | None, Number | None]) -> bool:
    return None not in values and any(not value and _saturates(side) for side, value in zip(sides, values, strict=True))


def _saturates(gap: Term) -> bool:
    """Far out, 1 - exp(-x) is 1 to any precision."""
    return any(
        (part.op == "fn" and part.data not in ("abs", "max", "min", "floor", "ceil"))
        or (part.op == "pow" and part.args[1].free)
        for part in gap.walk()
    )


def _has_only_finite_means(world: World, *sides: Term) -> bool:
    """Those are plain sums, and can be had to any number of digits."""
    laws = world.setting.densities.values()
    return all(law.discrete and not law.space and not (law.lower + law.upper).has("const") for law in laws) and not any(
        side.has("int", "lim", "joint", "inverse", "const", "gauss", "arrayint") for side in sides
    )


def comparison(left: Term, sign: str, right: Term) -> Trial:
    may_be_analytic = is_analytic(left, right)
    # A function of the world's own making may diverge where the author's does not.
    infinite = not (left.has("apply") or right.has("apply"))

    def trial(world: World, work: Work) -> Failure | None:
        analytic, seen = may_be_analytic and not _has_only_finite_means(world, left, right), []

        def measure(digits: int) -> tuple[Number | None, Number | None]:
            # A closed form may cancel heavily, and is cheap, so it is given digits to spare.
            first, second = (
                value_in(world, side, digits * 6 if analytic and not is_analytic(side) else digits, work)
                for side in (left, right)
            )
            seen.append((first, second))
            return seen[-1]

        found = differ(measure, analytic, world.digits, infinite)
        saturates = world.style.is_extreme and _saturates(left - right)
        if found is None and sign not in ("=", "<=", ">=") and saturates:
            raise Unsure("the sides are too close to tell apart")
        if found and saturates and _is_lost_in_rounding((left, right), found):
            raise Unsure("a side is too small to compute")
        if found is None:
            return None if sign in ("=", "<=", ">=") else Failure(seen[-1])
        if sign in ("=", "!="):
            return Failure(found) if sign == "=" else None
        if found[0] is None or found[1] is None:
            raise Undefined
        return None if (found[0] < found[1]) == (sign[0] == "<") else Failure(found)

    return trial


def closely(left: Term, right: Term, world: World, work: Work) -> Failure | None:
    """A second look, at many more digits, at plain numbers that agree. They are compared once only, so it is cheap."""
    parts = (left - right).walk()
    # A list that was solved to meet its summaries has only the digits of that solution, and a slow series 36 at most.
    if any(
        part.op in ("mean", "lim", "diff", "item")
        or (part.op == "fn" and part.data not in _ELEMENTARY)
        or (part.op == "sum" and part.args[2].has("const"))
        for part in parts
    ):
        return None
    coarse, fine = (90, 110) if is_analytic(left, right) else (400, 550)

    def measure(digits: int) -> tuple[Number | None, Number | None]:
        return value_in(world, left, digits, work), value_in(world, right, digits, work)

    if found := _differ(measure, True, coarse, fine):
        return Failure(found, reason=_by_little(*found))
    if not is_analytic(left, right) and any(_swallows(world, part, coarse, work) for part in parts[1:]):
        raise Overflow("its numbers differ too much in size to be compared exactly")
    return None


def _swallows(world: World, total: Term, digits: int, work: Work) -> bool:
    """Whether one term of a sum is lost beside another."""
    if total.free or total.op not in ("add", "sum"):
        return False
    ends = total.args if total.op == "add" else [Term("at", (total.args[0], end), total.data) for end in total.args[1:]]
    sizes = [mp.mag(value) for end in ends if (value := value_in(world, end, 15, work))]
    return bool(sizes) and max(sizes) - min(sizes) > digits * 3


def _by_little(left: Number | None, right: Number | None) -> str:
    with mp.workdps(600):
        return (
            ""
            if left is None or right is None
            else f"the two sides differ, though only by {mp.nstr(abs(left - right), 2)}"
        )


def constant_in(left: Term, right: Term, variables: tuple[str, ...], ratio: bool) -> Trial:
    """That the ratio of the sides, or their difference, stays the same as the variables move."""
    relative, analytic = left / right if ratio else left - right, is_analytic(left, right)

    def trial(world: World, work: Work) -> Failure | None:
        if ratio and not (value_in(world, left, NESTED_DIGITS, work) and value_in(world, right, NESTED_DIGITS, work)):
            raise Undefined
        value_in(world, relative, NESTED_DIGITS, work)
        other = world.varied(variables, 0)
        if other is None:
            raise Undefined
        moved = {name: real(other.number(name)) for name in variables if name in relative.free and name in world.values}
        listed = any(part.op in ("item", "array") and part.free & set(variables) for part in relative.walk())

        if (
            not moved
            and not listed
            and any(definition_key(name) in world.setting.facts.definitions for name in variables)
        ):
            raise Unsure("its variable is defined by a formula, and so cannot be moved alone")

        def measure(digits: int) -> tuple[Number | None, Number | None]:
            return value_in(world, relative, digits, work), value_in(
                *((other, relative, digits, work) if listed else (world, relative, digits, work, moved))
            )

        found = differ(measure, analytic, world.digits)
        if found is None:
            return None
        place = ", ".join(f"{plain(name_tree(name))} = {_short(value)}" for name, value in moved.items())
        place = place or "other values of the list"
        return Failure(
            found,
            reason=f"the {'ratio' if ratio else 'difference'} of the sides is {_short(found[0])} here, but {_short(found[1])} at {place}",
        )

    return trial


def _short(value: Number | None) -> str:
    return "undefined" if value is None else str(mp.nstr(value, 6)).removesuffix(".0")


def _with_remainders(term: Term, size: Term) -> Term:
    if term.op == "remainder":
        return size * term.args[0]
    return term.map(lambda part: _with_remainders(part, size))


def without_remainders(term: Term) -> Term:
    return _with_remainders(term, ZERO)


def asymptotic(left: Term, right: Term, variable: str, point: Term) -> Trial:
    """That the left side, with any remainder of its own, is within the right side's remainder."""
    small = any(part.op == "remainder" and part.data == "o" for part in right.walk())
    left_small = all(part.data == "o" for part in left.walk() if part.op == "remainder")
    main = [without_remainders(side) for side in (left, right)]
    spread = [_with_remainders(side, ONE) - bare for side, bare in zip((left, right), main, strict=True)]

    def trial(world: World, work: Work) -> Failure | None:
        if is_analytic(left, right):
            raise Unsure("the remainder of an integral is not computed")
        if any(part.op in ("sum", "prod") and variable in part.args[2].free for part in (left - right).walk()):
            raise Exhausted("the remainder of a sum that grows in length is not computed")
        target, ratios = world.evaluate(point, digits=190), []
        with mp.workdps(200):
            for power in (8, 16):
                at = {variable: mp.sign(target) * 10**power if mp.isinf(target) else target + mpf(10) ** -power}
                gap, own, allowed = (
                    abs(value_in(world, term, 190, work, at) or 0) for term in (main[0] - main[1], *spread)
                )
                if not allowed:
                    raise Unsure("a remainder is dropped") if own else Undefined
                ratios.append((gap / allowed, own / allowed))
        for position, (early, late) in enumerate(zip(*ratios, strict=True)):
            must_vanish = small and not (position and left_small)
            if late > 1e-40 and (late > early / 1.5 if must_vanish else late > early * 1.5):
                return Failure(
                    (),
                    reason=f"the difference over the remainder's order goes from {_short(early)} to {_short(late)} nearer the limit",
                )
        return None

    return trial
