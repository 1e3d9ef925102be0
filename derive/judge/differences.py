"""Derivatives by central differences."""

from math import comb

from flint import arb

from derive.judge.balls import ONE, ZERO, Ball, BallFunction


def extra_digits(order: int, digits: int) -> int:
    """How many more the function must be computed to."""
    return order * (digits // 2 + 2)


def derivative(function: BallFunction, point: Ball, order: int, digits: int) -> Ball:
    step = (arb(10) ** -extra_digits(1, digits) * (ONE if point.is_zero() else min(abs(point), ONE))).mid()
    places = ((point + (order - 2 * k) * step / 2).mid() for k in range(order + 1))
    parts = [(-1) ** k * comb(order, k) * function(place) for k, place in enumerate(places)]
    total = sum(parts, ZERO)
    # A difference lost in the rounding of its parts is zero.
    lost = abs(total.mid()) * 10 ** (digits + extra_digits(order, digits) - 1)
    return ZERO if any(lost < abs(part) for part in parts) else total / step**order
