"""Making the equations among the facts true in a world, which drawing at random never would."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from derive.judge import matrices, newton
from derive.judge.arithmetic import Number, Undefined, real
from derive.judge.reshaping import reshapings
from derive.meaning.term import ZERO, Term

if TYPE_CHECKING:
    from derive.judge.worlds import Key, World

_EXACT_DIGITS, _ARRAY_DIGITS, _QUADRATURE_DIGITS = 220, 70, 36


def solve(world: World, equations: Sequence[Term]) -> bool:
    """Each equation for a number that no earlier one rests on; failing that, all of them together."""
    of_arrays = [equation.args[0] for equation in equations if equation.op == "vanishes"]
    if of_arrays:
        others = [equation for equation in equations if equation.op != "vanishes"]
        return solve(world, others) and _among_arrays(
            world, [*of_arrays, *(e.args[0] - e.args[1] for e in others if e.has("array"))]
        )
    if not equations:
        return True
    digits = (
        _QUADRATURE_DIGITS
        if any(equation.has("int", "lim", "mean", "joint") for equation in equations)
        else _EXACT_DIGITS
    )
    gaps = [equation.args[0] - equation.args[1] for equation in equations]
    gaps.sort(key=lambda gap: (len(_lawless(world, gap)), gap.has("mean") and _has_square(gap)))
    with mp.workdps(digits + 10):
        settled: list[Key] = []
        for equation in equations:
            _rule_out(world, equation)
        for position, gap in enumerate(gaps):
            world.touched.clear()
            missed = world.evaluate(gap, digits=digits)
            keys = [key for key in world.touched if key not in settled and (world.values[key] or _reluctance(key) < 3)]
            if not _is_met(missed, digits):
                world.digits = min(world.digits, digits)
                latest_first = keys[::-1]
                movable = sorted(latest_first, key=_reluctance)
                symbols = [key for key in movable if not _reluctance(key)][:4]
                if not (
                    any(_for_one(world, gap, key, digits) for key in symbols)
                    or _by_scaling(world, gap, keys, digits)
                    or _by_reshaping(world, gaps[: position + 1], digits)
                    or any(_for_one(world, gap, key, digits) for key in movable[len(symbols) : 4])
                ):
                    return _for_all(world, gaps, digits, [*settled, *keys])
            settled += keys
    return True


def _among_arrays(world: World, gaps: list[Term]) -> bool:
    """Each equation by the entries of one array, the smallest that will serve."""
    world.digits = min(world.digits, _ARRAY_DIGITS - 6)
    with mp.workdps(_ARRAY_DIGITS + 10):
        for position, gap in enumerate(gaps):
            world.touched.clear()
            if _is_met(matrices.size_of(world.evaluate(gap, digits=_ARRAY_DIGITS)), _ARRAY_DIGITS):
                continue
            arrays: dict[str, list[Key]] = {}
            for key in reversed(world.touched):
                if isinstance(key, tuple):
                    arrays.setdefault(key[0], []).append(key)
            for name, keys in sorted(arrays.items(), key=lambda pair: (_is_kept(gap, pair[0]), len(pair[1]))):
                drawn = dict(world.values)
                with suppress(Undefined):
                    met = _by_newton(world, [g for g in gaps[: position + 1] if name in g.free], _ARRAY_DIGITS, keys)
                    # A matrix of zeros meets too many equations to be a fair example.
                    if met and (len(arrays) == 1 or max(abs(world.values[key]) for key in keys) > 1e-9):
                        break
                world.values = drawn
            else:
                return False
    return True


def _is_kept(gap: Term, name: str) -> tuple[bool, int]:
    """An equation is solved for an array that has no special form, and in which it is likely to be linear."""
    uses = [part for part in gap.walk() if part.op == "array" and part.data.name == name]
    inverted = any(part.op == "matpow" and name in part.free for part in gap.walk())
    return any(part.data.quality for part in uses), len(uses) + 2 * inverted


def _lawless(world: World, gap: Term) -> list[str]:
    """The variables with no law, events aside, that an equation averages over."""
    facts = world.setting.facts
    averaged = {name for part in gap.walk() if part.op == "mean" for name in part.args[0].free & part.data[0]}
    return sorted(name for name in averaged if facts.variables[name].law is None and name not in facts.functions)


def _rule_out(world: World, equation: Term) -> None:
    """Gives no weight to the outcomes of an event whose chance is stated to be 0."""
    chance, facts = equation.args[0], world.setting.facts
    if chance.op == "mean" and equation.args[1] == ZERO and (events := sorted(chance.args[0].free)):
        if all(facts.functions.get(name) == "event" and world.block(name) == world.block(events[0]) for name in events):
            for place in range(len(world.outcomes(world.block(events[0])))):
                if world.evaluate(chance.args[0], {name: real(world.outcome(name, place)) for name in events}):
                    world.values[f"{world.block(events[0])}%{place}"] = Fraction(0)


def _has_square(gap: Term) -> bool:
    return any(part.op == "mean" and part.args[0].has("pow") for part in gap.walk())


def _by_reshaping(world: World, gaps: list[Term], digits: int) -> bool:
    """Meets the last equation by reshaping one variable, if that leaves the others met."""
    names = _lawless(world, gaps[-1])
    for name in reversed(names):
        drawn = dict(world.values)
        for reshaping in list(reshapings(world, name, [other for other in names if other != name])):

            def missed(amount: Number) -> Number:
                world.values.update({f"{name}@{k}": value for k, value in enumerate(reshaping(amount))})  # noqa: B023
                return world.evaluate(gaps[-1], digits=digits)

            with suppress(Undefined):
                low, high = missed(mpf(0.25)), missed(mpf(0.75))
                if not _is_met(low - high, digits):
                    missed(0.25 + low / (low - high) / 2)
                    if all(_is_met(world.evaluate(gap, digits=digits), digits) for gap in reversed(gaps)):
                        return True
            world.values.update(drawn)
    return False


def _is_met(gap: Number, digits: int) -> bool:
    return bool(abs(gap) * 10 ** (digits - 4) < 1)


def _reluctance(key: Key) -> int:
    """Plain symbols are moved first, then the items of lists, then what the world itself made up."""
    return 1 if isinstance(key, tuple) else 2 + ("%" in key) if set(key) & set("@%#") else 0


def _is_whole(world: World, key: Key) -> bool:
    return (key[0] if isinstance(key, tuple) else key) in world.premises.integers


def _for_one(world: World, gap: Term, key: Key, digits: int) -> bool:
    """The secant method."""
    drawn = world.values[key]
    a = real(drawn)
    b = a + 1 if _is_whole(world, key) else a * 1.01 + 0.001
    try:
        if key in gap.free and key not in world.setting.parameters:
            gap = world.folded(gap, str(key), digits)
        at_a = world.evaluate(gap, digits=digits)
        for _ in range(30):
            world.values[key] = b
            at_b = world.evaluate(gap, digits=digits)
            if _is_met(at_b, digits):
                near = Fraction(mp.nstr(b, 30)).limit_denominator(10**9)
                world.values[key] = near if _is_met(real(near) - b, digits - 4) else b
                if (near.denominator == 1 or not _is_whole(world, key)) and world.admits({}):
                    return True
                break
            if at_b == at_a or abs(b) > 1e12:
                break
            a, at_a, b = b, at_b, b - at_b * (b - a) / (at_b - at_a)
    except Undefined:
        pass
    world.values[key] = drawn
    return False


def _by_scaling(world: World, gap: Term, keys: list[Key], digits: int) -> bool:
    """Σ p_i = 1 is met by one factor on a whole list, which leaves every item its sign."""
    items = [key for key in keys if isinstance(key, tuple) and not _is_whole(world, key)]
    drawn = {key: world.values[key] for key in items if key[0] == items[-1][0]}

    def missed(factor: Number) -> Number:
        world.values.update({key: real(value) * factor for key, value in drawn.items()})
        return world.evaluate(gap, digits=digits)

    with suppress(Undefined):
        if len(drawn) > 1 and not _is_met((once := missed(mpf(1))) - (twice := missed(mpf(2))), digits):
            factor = 1 + once / (once - twice)
            if factor > 1e-9 and _is_met(missed(factor), digits) and world.admits({}):
                return True
    world.values.update(drawn)
    return False


def _for_all(world: World, gaps: list[Term], digits: int, keys: list[Key]) -> bool:
    world.touched.clear()
    for gap in gaps:
        world.evaluate(gap, digits=digits)
    keys = [key for key in dict.fromkeys((*keys, *world.touched)) if not _is_whole(world, key) and world.values[key]]
    return 0 < len(keys) <= 60 and _by_newton(world, gaps, digits, keys)


def _by_newton(world: World, gaps: list[Term], digits: int, keys: list[Key]) -> bool:
    def misses(point: list[Number]) -> list[Number]:
        world.values.update(zip(keys, point, strict=True))
        return [entry for gap in gaps for entry in matrices.entries(world.evaluate(gap, digits=digits))]

    return newton.is_solved(
        misses, [real(world.values[key]) for key in keys], digits, lambda miss: _is_met(miss, digits)
    )
