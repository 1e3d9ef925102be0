"""Where a statistic that is not monotone is high: the stretches that hold a given chance under the null."""

from bisect import bisect_left
from dataclasses import dataclass

import sympy
from mpmath import mp

from derive.algebra import regions
from derive.errors import NoDerivation
from derive.judge import checks, roots
from derive.judge.arithmetic import Number
from derive.meaning.held import Expr, symbol
from derive.meaning.slopes import derivative
from derive.methods.derivation import Derivation

_DIGITS = checks.DIGITS + 6
_FAR = 10**20


@dataclass(frozen=True)
class LevelSet:
    height: Number
    # An end of the support is None.
    stretches: list[tuple[Number | None, Number | None]]


def _number(value: Expr) -> Number:
    return mp.mpf(float(value) if value.is_infinite else sympy.N(value, _DIGITS))


def turning_points(derivation: Derivation, quantity: Expr, point: Expr, span: regions.Span) -> list[Expr]:
    found = regions.boundaries(derivative(quantity, point), point, derivation.signs.between(point, *span))
    try:
        return regions.cuts(found, span, derivation.signs)[1:-1]
    except regions.Undetermined:
        raise NoDerivation("the turning points of the likelihood ratio cannot be put in order") from None


def level_set(
    derivation: Derivation, statistic: Expr, point: Expr, span: regions.Span, density: Expr, alpha: Expr
) -> LevelSet:
    """`statistic` and `density`, the null's, are formulas in `point`.

    The turning points are found exactly, so that no stretch is missed, however narrow it is.
    """
    turns = turning_points(derivation, statistic, point, span)
    if not all(value.is_number for value in (*turns, *span, alpha)) or statistic.free_symbols != {point}:
        raise NoDerivation("the critical region has no closed form; give the other symbols numbers to find it")
    height = checks.function_of(derivation.facts, derivation.formula(statistic), [point.name], _DIGITS)
    start, end = symbol(derivation.fresh("a", "u")), symbol(derivation.fresh("b", "v"))
    mass = derivation.formula(sympy.Integral(density, (point, start, end)))
    area = checks.function_of(derivation.facts, mass, [start.name, end.name], _DIGITS)
    with mp.workdps(_DIGITS):
        lower, upper, size = map(_number, (*span, alpha))
        marks = [*map(_number, turns), mp.mpf(-_FAR), mp.mpf(_FAR)]
        scan = sorted(x for x in {*roots.grid(lower, upper), *marks} if lower < x < upper)
        heights = [height(x) for x in scan]

        def stretches(level: Number) -> list[tuple[Number | None, Number | None]]:
            ends = [None, *sorted(roots.zeros(lambda x: height(x) - level, scan)), None]
            # The statistic is above the level and below it by turns.
            return list(zip(ends, ends[1:], strict=False))[heights[0] <= level :: 2]

        def excess(level: Number) -> Number:
            return size - sum(area(lower if a is None else a, upper if b is None else b) for a, b in stretches(level))

        # Just off the heights scanned, where the level would touch the curve without crossing it.
        levels = sorted(value * (1 + side * mp.mpf(10) ** -24) for value in heights for side in (-1, 1))
        place = bisect_left(levels, 0, key=excess)
        found = roots.zeros(excess, levels[max(place - 1, 0) : place + 1])
        if not found:
            raise NoDerivation("no threshold gives that size")
        return LevelSet(found[0], stretches(found[0]))
