"""Making the equations among the facts true in a world, which drawing at random never would."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from derive.judge.arithmetic import Number, Undefined, real
from derive.meaning.term import Term

if TYPE_CHECKING:
    from derive.judge.worlds import Key, World

_EXACT_DIGITS, _QUADRATURE_DIGITS = 220, 34


def solve(world: World, equations: Sequence[Term]) -> bool:
    """Each equation for a number that no earlier one rests on; failing that, all of them together."""
    if not equations:
        return True
    averaged = any(equation.has("mean") for equation in equations) and bool(world.setting.densities)
    digits = (
        _QUADRATURE_DIGITS if averaged or any(equation.has("int", "lim") for equation in equations) else _EXACT_DIGITS
    )
    gaps = [equation.args[0] - equation.args[1] for equation in equations]
    with mp.workdps(digits + 10):
        settled: list[Key] = []
        for gap in gaps:
            world.touched.clear()
            missed = world.evaluate(gap, digits=digits)
            keys = [key for key in world.touched if key not in settled]
            if not _is_met(missed, digits):
                world.digits = min(world.digits, digits)
                latest_first = keys[::-1]
                if not any(_for_one(world, gap, key, digits) for key in sorted(latest_first, key=_reluctance)[:4]):
                    return _for_all(world, gaps, digits, [*settled, *keys])
            settled += keys
    return True


def _is_met(gap: Number, digits: int) -> bool:
    return bool(abs(gap) < mpf(10) ** (4 - digits))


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


def _for_all(world: World, gaps: list[Term], digits: int, keys: list[Key]) -> bool:
    """Newton's method, by the shortest step that meets the equations to first order."""
    world.touched.clear()
    missed = [world.evaluate(gap, digits=digits) for gap in gaps]
    keys = [key for key in dict.fromkeys((*keys, *world.touched)) if not _is_whole(world, key)]
    if not keys or len(keys) > 400:
        return False
    step = mpf(10) ** -(digits // 2)
    for _ in range(24):
        slopes = mp.matrix(len(gaps), len(keys))
        for column, key in enumerate(keys):
            here = real(world.values[key])
            world.values[key] = here + step
            for row, gap in enumerate(gaps):
                slopes[row, column] = (world.evaluate(gap, digits=digits) - missed[row]) / step
            world.values[key] = here
        # The ridge lets one equation repeat another.
        change = slopes.T * mp.lu_solve(slopes * slopes.T + mp.eye(len(gaps)) * step, mp.matrix(missed))
        for key, move in zip(keys, change, strict=True):
            world.values[key] -= move
        missed = [world.evaluate(gap, digits=digits) for gap in gaps]
        if all(_is_met(gap, digits) for gap in missed):
            return True
    return False
