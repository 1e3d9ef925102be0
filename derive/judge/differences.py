"""Derivatives by central differences."""

from functools import lru_cache
from math import comb

from flint import arb

from derive.judge.balls import ONE, ZERO, Ball, BallFunction


def extra_digits(order: int, digits: int) -> int:
    """How many more the function must be computed to."""
    return order * (digits // 2 + 2)


@lru_cache(maxsize=256)
def _stencil(order: int, digits: int) -> tuple[Ball, list[tuple[Ball, Ball]], Ball]:
    """The step at unit scale; each place, in steps, with its weight; and how far below its parts a difference is lost."""
    places = [(arb(order / 2 - k), arb((-1) ** k * comb(order, k))) for k in range(order + 1)]
    # A power of two, so that it is exact at any precision.
    return arb((1, -extra_digits(1, digits) * 10 // 3)), places, arb(10 ** (digits + extra_digits(order, digits) - 1))


def derivative(function: BallFunction, point: Ball, order: int, digits: int) -> Ball:
    step, places, lost = _stencil(order, digits)
    if ZERO < (size := abs(point)) < ONE:
        step = (step * size).mid()
    parts = [weight * function((point + place * step).mid()) for place, weight in places]
    total = sum(parts, ZERO)
    # A difference lost in the rounding of its parts is zero.
    return ZERO if abs(total.mid()) * lost < max(map(abs, parts)) else total / step**order
