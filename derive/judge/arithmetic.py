"""Real arithmetic on mpmath numbers, the ways in which it can fail, and the count of work done."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import comb, factorial
from typing import Any, TypeAlias

from flint import arb
from mpmath import mp, mpf

from derive.judge.balls import Ball, accurately
from derive.meaning.term import Term

Number: TypeAlias = Any
Function: TypeAlias = Callable[[Number], Number]
Values: TypeAlias = Mapping[str, Number]
NIL, UNIT = mpf(0), mpf(1)
# An exponent of more bits than this is past any use, and slow.
_MOST_BITS = 2500
# At a precision above this, Arb repays the conversion of its arguments.
_LONG_BITS = 150


class Undefined(Exception):
    """Not a real number here, so the point is outside the claim."""


class NoValue(Exception):
    """An integral or a series that diverges, and not simply to +∞ or -∞."""


class Unsure(Exception):
    """The numerical method does not settle it. The message says why."""


class Overflow(Unsure):
    """A number too large to compute with."""


class Exhausted(Unsure):
    """The budget of work is spent."""


class Nested(Exception):
    """An integral within an integral was met at more digits than that can afford."""


def known(value: Number) -> Term:
    return Term("value", (), value)


@dataclass
class Work:
    limit: int
    done: int = 0

    def add(self, amount: int = 1) -> None:
        self.done += amount
        if self.done > self.limit:
            raise Exhausted("it takes more work than the limit for one step")


def real(value: Fraction | Number) -> Number:
    if type(value) is Fraction:
        return _quotient(value.numerator, value.denominator, mp.prec)
    return value


@lru_cache(maxsize=8192)
def _quotient(top: int, bottom: int, precision: int) -> Number:
    return mpf(top) if bottom == 1 else mpf(top) / bottom


def whole(value: Number) -> int:
    if type(value) is mpf and 0 <= value.exp < 60 and value.man:
        return int(value)
    if mp.isinf(value) or mp.mag(value) > _MOST_BITS:
        raise Overflow("a count is too large")
    nearest = int(mp.nint(value))
    if abs(value - nearest) > 1e-12:
        raise Undefined
    return nearest


def exp(x: Number) -> Number:
    if mp.mag(x) <= _MOST_BITS or mp.isinf(x):
        return (mp.prec > _LONG_BITS and accurately(arb.exp, x)) or mp.exp(x)
    if x < 0:
        return NIL
    raise Overflow("a number is too large")


def power(base: Number, exponent: Number) -> Number:
    if base and type(exponent) is mpf and exponent.man and 0 <= exponent.exp < 8 and exponent.bc < 8:
        return base**exponent
    if not base and exponent < 0:
        raise Undefined
    if mp.mag(exponent) > 60 and base and not mp.isinf(exponent):
        if base < 0:
            return power(-base, exponent) * (-1 if whole(exponent) % 2 else 1)
        return exp(exponent * mp.log(base))
    if base < 0 and not mp.isint(exponent):
        return base ** whole(exponent)
    return (
        mp.prec > _LONG_BITS and base > 0 and not mp.isint(exponent) and accurately(pow, base, exponent)
    ) or base**exponent


def _log(x: Number) -> Number:
    if x <= 0:
        raise Undefined
    return (mp.prec > _LONG_BITS and accurately(arb.log, x)) or mp.log(x)


def _gamma(x: Number) -> Number:
    if mp.mag(x) > _MOST_BITS:
        raise Overflow("a number is too large")
    # mpmath would first build a table for each new precision.
    return (None if mp.isint(x) else accurately(arb.gamma, x)) or mp.gamma(x)


def binomial_of_balls(n: Ball, k: Ball) -> Ball:
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _binomial(n: Number, k: Number) -> Number:
    if mp.isint(k) and mp.isint(n) and n >= 0 and (n < 1000 or not 0 <= k <= n):
        return mpf(comb(int(n), int(k))) if 0 <= k <= n else NIL
    if max(mp.mag(n), mp.mag(k)) > _MOST_BITS:
        raise Overflow("a number is too large")
    return accurately(binomial_of_balls, n, k) or mp.binomial(n, k)


def _positive(x: Number, or_zero: bool = False) -> Number:
    if x < 0 or not (x or or_zero):
        raise Undefined
    return x


def _polygamma(order: Number, x: Number) -> Number:
    if x <= 0 or order > 20:
        raise Undefined
    k = whole(order)
    psi = (lambda at: arb(k + 1).zeta(at) * factorial(k) * (-1) ** (k + 1)) if k else arb.digamma
    return accurately(psi, x) or mp.psi(k, x)


def _periodic(function: Function) -> Function:
    def guarded(x: Number) -> Number:
        if mp.mag(x) > _MOST_BITS:
            raise Overflow("an angle is too large")
        return function(x)

    return guarded


def _rounded(function: Function) -> Function:
    """Floor or ceiling, of a number that rounding may have moved off an integer."""

    def guarded(x: Number) -> Number:
        nearest = mp.nint(x)
        return nearest if abs(x - nearest) <= abs(nearest) * mp.eps * 64 else function(x)

    return _periodic(guarded)


def _binomial_mass(k: Number, n: Number, p: Number) -> Number:
    return _binomial(n, k) * power(p, k) * power(1 - p, n - k)


def _student(t: Number, df: Number) -> Number:
    tail = mp.betainc(df / 2, 0.5, 0, df / (df + t * t), regularized=True) / 2
    return 1 - tail if t > 0 else tail


def _quantile(cdf: Function, p: Number, low: Number, high: Number) -> Number:
    if not 0 < p < 1:
        raise Undefined
    with mp.workdps(25 + max(0, -mp.mag(min(p, 1 - p)) // 3)):
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (middle, high) if cdf(middle) < p else (low, middle)
    return mp.findroot(lambda x: cdf(x) - p, (low, high), solver="secant", verify=False)


@lru_cache(maxsize=256)
def _normal_quantile(p: Number, precision: int) -> Number:
    return mp.sqrt(2) * (accurately(arb.erfinv, 2 * p - 1) or mp.erfinv(2 * p - 1))


@lru_cache(maxsize=256)
def _student_quantile(p: Number, df: Number, precision: int) -> Number:
    return _quantile(lambda t: _student(t, df), p, mpf(-1e5), mpf(1e5))


@lru_cache(maxsize=256)
def _chi_square_quantile(p: Number, df: Number, precision: int) -> Number:
    return _quantile(lambda x: _chi_square(x, df), p, NIL, 200 + 4 * df)


def _chi_square(x: Number, df: Number) -> Number:
    return mp.gammainc(df / 2, 0, max(x, 0) / 2, regularized=True)


FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{name: getattr(mp, name) for name in "atan asin acos erf erfc tanh".split()},
    **{name: _periodic(getattr(mp, name)) for name in "sin cos tan cot sec sinh cosh".split()},
    "exp": exp,
    "log": _log,
    "abs": abs,
    "max": max,
    "min": min,
    "floor": _rounded(mp.floor),
    "ceil": _rounded(mp.ceil),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "factorial2": lambda x: _periodic(mp.fac2)(mpf(whole(x))),
    "binomial": _binomial,
    "beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    "polygamma": _polygamma,
    "sign": mp.sign,
    "erfinv": lambda x: _normal_quantile((x + 1) / 2, mp.prec) / mp.sqrt(2),
    "gammainc": lambda shape, lower, upper: mp.gammainc(
        _positive(shape), _positive(lower, True), _positive(upper, True)
    ),
    "betainc": lambda x, a, b: mp.betainc(_positive(a), _positive(b), 0, 1 - _positive(1 - _positive(x, True), True)),
    "ranked": lambda rank, *values: sorted(values)[whole(rank) - 1],
    "Phi": mp.ncdf,
    "pnorm": mp.ncdf,
    "dnorm": mp.npdf,
    "qnorm": lambda p, mean=0, sd=1: mean + sd * _normal_quantile(p, mp.prec),
    "dbinom": _binomial_mass,
    "pbinom": lambda k, n, p: (
        UNIT if k >= n else mp.betainc(n - mp.floor(k), mp.floor(k) + 1, 0, 1 - p, regularized=True)
    ),
    "dpois": lambda k, rate: exp(-rate) * power(rate, k) / _gamma(k + 1),
    "ppois": lambda k, rate: mp.gammainc(mp.floor(k) + 1, rate, mp.inf, regularized=True),
    "pchisq": _chi_square,
    "qchisq": lambda p, df: _chi_square_quantile(p, df, mp.prec),
    "pexp": lambda x, rate: -mp.expm1(-rate * max(x, 0)),
    "pt": _student,
    "qt": lambda p, df: _student_quantile(p, df, mp.prec),
    "pbeta": lambda x, a, b: mp.betainc(a, b, 0, min(max(x, 0), 1), regularized=True),
    "pgamma": lambda x, shape, rate: mp.gammainc(shape, 0, rate * x, regularized=True),
}


def apply(name: str, arguments: list[Number]) -> Number:
    try:
        value = FUNCTIONS[name](*arguments)
    except (ValueError, ZeroDivisionError, IndexError):
        raise Undefined from None
    except (mp.NoConvergence, OverflowError):
        raise Unsure(f"`{name}` could not be computed") from None
    if type(value) is not mpf:
        raise Undefined
    return value


def unless_undefined(function: Function, x: Number) -> Number | None:
    try:
        return function(x)
    except (Undefined, Overflow):
        return None


def summit(height: Function, low: Number, high: Number, steps: int) -> Number:
    """Where a function with one peak between two points is greatest, by golden section."""
    ratio = (mp.sqrt(5) - 1) / 2
    left, right = high - ratio * (high - low), low + ratio * (high - low)
    at_left, at_right = height(left), height(right)
    for _ in range(steps):
        if at_left >= at_right:
            high, right, at_right = right, left, at_left
            left = high - ratio * (high - low)
            at_left = height(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + ratio * (high - low)
            at_right = height(right)
    return left if at_left >= at_right else right
