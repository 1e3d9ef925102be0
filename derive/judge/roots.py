"""The zeros of a function of one variable, by a scan for changes of sign."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter

from mpmath import mp, mpf

from derive.judge.arithmetic import Function, Number, Overflow, Undefined, summit, unless_undefined

_SPREAD = "1e-6 0.003 0.04 0.2 0.45 0.7 0.93 0.998 1.3 2.1 3.7 6.1 11 23 57 190 1100 1e5".split()


@lru_cache(maxsize=32)
def _steps(precision: int) -> list[Number]:
    return [mpf(step) for step in _SPREAD]


def grid(lower: Number, upper: Number) -> list[Number]:
    """Points strictly between two ends, denser near a finite one."""
    steps = _steps(mp.prec)
    if mp.isinf(lower) and mp.isinf(upper):
        return [-step for step in reversed(steps)] + steps
    if mp.isinf(upper) or mp.isinf(lower):
        return [lower + step for step in steps] if mp.isinf(upper) else [upper - step for step in reversed(steps)]
    shares = [mpf("1e-9"), *(mpf(2 * k + 1) / 26 for k in range(13)), 1 - mpf("1e-9")]
    return [lower + (upper - lower) * share for share in shares]


def zeros(function: Function, points: Iterable[Number], poles: bool = False) -> list[Number]:
    """With `poles`, every change of sign, however steep."""
    return _crossings(function, [(x, unless_undefined(function, x)) for x in sorted(points)], poles)


def _crossings(function: Function, values: list[tuple[Number, Number | None]], poles: bool) -> list[Number]:
    found = [x for x, value in values if value is not None and not value]
    for (a, at_a), (b, at_b) in zip(values, values[1:], strict=False):
        if at_a and at_b and (at_a < 0) != (at_b < 0):
            zero = _between(function, a, b, at_a, at_b)
            found += [zero] if zero is not None else [_by_halving(function, a, b, at_a < 0)] if poles else []
    return found


def _by_halving(function: Function, a: Number, b: Number, rises: bool) -> Number:
    for _ in range(mp.prec + 12):
        middle = mp.sign(a) * mp.sqrt(a * b) if a * b > 0 else (a + b) / 2
        if not (value := unless_undefined(function, middle)):
            break
        a, b = (middle, b) if (value < 0) == rises else (a, middle)
    return middle


def _between(function: Function, a: Number, b: Number, at_a: Number, at_b: Number) -> Number | None:
    """The Illinois method, with a halving now and then. None at a pole."""
    while a * b > 0 and not 1e-3 < a / b < 1e3:
        # Across many orders of magnitude, halve the logarithm first.
        x = mp.sign(a) * mp.sqrt(a * b)
        if not (value := unless_undefined(function, x)):
            return x if value == 0 else None
        a, at_a, b, at_b = (x, value, b, at_b) if (value < 0) == (at_a < 0) else (a, at_a, x, value)
    scale = min(abs(at_a), abs(at_b))
    for step in range(40 + mp.prec // 3):
        x = (a + b) / 2 if step % 4 == 3 and step < 40 else (a * at_b - b * at_a) / (at_b - at_a)
        value = unless_undefined(function, x)
        if value is None or (step > 30 and abs(value) > scale):
            return None
        if abs(value) <= scale * mp.eps * 2**10 or abs(x - b) <= abs(x) * mp.eps * 4:
            return x if abs(value) <= scale * 1e-9 else None
        if (value < 0) != (at_b < 0):
            a, at_a = b, at_b
        else:
            at_a /= 2
        b, at_b = x, value
    return None


def all_zeros(function: Function, points: Iterable[Number]) -> list[Number]:
    """Also looks into each dip between three points, where two zeros may lie close together, or one may touch."""
    ordered = [point for _, point in sorted({float(point): point for point in points}.items())]
    values = [unless_undefined(function, x) for x in ordered]
    # Dips are looked for in floats, where the values fit in them.
    sizes = [value and (size if 1e-300 < abs(size := float(value)) < 1e300 else value) for value in values]
    found = []
    for k in range(1, len(ordered) - 1):
        before, here, after = sizes[k - 1 : k + 2]
        if before and here and after and min(before / here, after / here) > 1.001:
            with suppress(Undefined, Overflow):
                bottom = summit(lambda x: -function(x) / here, ordered[k - 1], ordered[k + 1], 30)  # noqa: B023
                tidy = mp.nint(bottom * 60) / 60
                found += [bottom, tidy]
    scanned = [*zip(ordered, values, strict=True), *((x, unless_undefined(function, x)) for x in found)]
    return _crossings(function, sorted(scanned, key=itemgetter(0)) if found else scanned, poles=False)
