"""Between mpmath's numbers and Arb's balls, whose arithmetic is ten times as fast and keeps a bound on its error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from flint import arb, ctx
from mpmath import mp
from mpmath.libmp import from_man_exp

Number: TypeAlias = Any
Ball: TypeAlias = Any
# It takes the centre of each ball that it is given, and gives a ball of no width.
BallFunction: TypeAlias = Callable[..., Ball]
ZERO, ONE = arb(0), arb(1)


def ball(number: Number) -> Ball:
    found = arb(number)
    return found if found.is_finite() else arb(float(number))


def centre(value: Ball) -> Number:
    if not value.is_finite():
        return mp.mpf(float(value))
    mantissa, exponent = value.mid().man_exp()
    return mp.make_mpf(from_man_exp(int(mantissa), int(exponent)))


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Arb's precision is its own, and global."""
    outer, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = outer


def accurately(function: BallFunction, *point: Number) -> Number | None:
    """A function of Arb's on mpmath's numbers, where it gives them all their digits."""
    with precision(mp.prec + 20):
        found = function(*map(ball, point))
    return +centre(found) if found.is_finite() and found.rel_accuracy_bits() >= mp.prec else None


def on_numbers(function: BallFunction) -> Callable[..., Number]:
    def converted(*point: Number) -> Number:
        outer, ctx.prec = ctx.prec, mp.prec
        try:
            return centre(function(*map(ball, point)))
        finally:
            ctx.prec = outer

    return converted
