"""Long and infinite sums, taken outward from the largest term.

Terms that fall like a power are summed by Euler and Maclaurin's formula, and terms that
alternate by mpmath's acceleration, but only once their decay has shown that the series converges.
"""

from flint import arb
from mpmath import mp, mpf

from derive.judge.arithmetic import NIL, Exhausted, NoValue, Number, Overflow, Undefined, Unsure
from derive.judge.balls import ZERO, Ball, BallFunction, ball, centre, on_numbers, precision
from derive.judge.quadrature import integrate

SHORT, _MOST_TERMS = 300, 30_000


def add_up(term: BallFunction, first: int, last: int | None, digits: int) -> Number:
    """A slow series also asks for its term between the integers."""
    with precision(mp.prec):
        if last is not None and last - first < SHORT:
            return mp.fsum(centre(term(arb(k))) for k in range(first, last + 1))
        tolerance = ball(mpf(10) ** -(digits + 3))
        probes, dies = _probe(term, first, last, tolerance)
        if last is None and not dies and (slow := _slow_series(term, first, digits)) is not None:
            return slow
        mode = _mode(term, probes)
        far = (k for k in (mode - _MOST_TERMS, mode + _MOST_TERMS) if last is not None and first <= k <= last)
        if any(abs(term(arb(k))) > abs(term(arb(mode))) * tolerance for k in far):
            raise Exhausted("there are more terms than the limit")
        return centre(_outward(term, mode, first, last, tolerance))


def _outward(term: BallFunction, mode: int, first: int, last: int | None, tolerance: Ball) -> Ball:
    total = term(arb(mode))
    mass = abs(total)
    for direction, end in ((1, last), (-1, first)):
        k, quiet = mode, 0
        while k != end and quiet < 6:
            k += direction
            value = term(arb(k))
            if not value.is_finite():
                return value
            total, mass = total + value, mass + abs(value)
            # A finite sum may rise again, so it is cut short only where it is long and has died away.
            remaining = 1000 if end is None else abs(end - k)
            has_died = remaining > SHORT and abs(value) * remaining <= mass * tolerance
            quiet = quiet + 1 if has_died and (k - first > SHORT or not mass.is_zero()) else 0
        if end is not None and k != end and any(abs(term(arb(j))) > mass * tolerance for j in (end, (k + end) // 2)):
            raise Unsure("the terms rise again")
    return ZERO if abs(total) < mass * tolerance * 100 and last is None else total


def _probe(term: BallFunction, first: int, last: int | None, tolerance: Ball) -> tuple[dict[int, Ball], bool]:
    """The size of terms ever further out, and whether they have died away."""
    sizes: dict[int, Ball] = {}
    for k in range(40):
        place = first + 2**k - 1 if last is None else min(first + 2**k - 1, last)
        sizes[place] = size = abs(term(arb(place)))
        if k > 4 and (k > 12 or not size.is_zero()) and size * place**2 < max(sizes.values()) * tolerance:
            return sizes, True
        if place == last:
            break
    return sizes, False


def _mode(term: BallFunction, sizes: dict[int, Ball]) -> int:
    places = list(sizes)
    best = places.index(max(places, key=sizes.__getitem__))
    low, high = places[max(best - 1, 0)], places[min(best + 1, len(places) - 1)]
    if high - places[0] < SHORT:
        return places[0]
    while high - low > 8:
        third = (high - low) // 3
        rises = abs(term(arb(low + third))) < abs(term(arb(high - third)))
        low, high = (low + third, high) if rises else (low, high - third)
    return low


def _slow_series(smooth: BallFunction, first: int, digits: int) -> Number | None:
    """The value of an infinite series whose terms fall no faster than a power; None for any other."""
    term, near, far = on_numbers(smooth), first + 10**12, first + 10**24
    try:
        with mp.extradps(60):
            early, late, after = term(near), term(far), term(far + 1)
    except Overflow:
        raise Unsure("the terms are too large") from None
    if not late and not after:
        return None
    decay = mp.log(abs(early / late)) / mp.log(10**12) if early and late else NIL
    if decay > 60:
        return None
    if late * after <= 0:
        if late * after == 0 or abs(abs(after / late) - 1) > 1e-6 and decay > -60:
            raise Unsure("the terms do not follow a pattern")
        if decay <= 1e-9:
            raise NoValue
        return mp.nsum(lambda k: term(int(k)), [first, mp.inf], method="alternating")
    if decay < 1 + 1e-9:
        return mp.inf * mp.sign(late)
    return _euler_maclaurin(smooth, first, digits)


def _euler_maclaurin(smooth: BallFunction, first: int, digits: int) -> Number:
    """In Gregory's form, which needs differences and no derivatives."""
    term, digits = on_numbers(smooth), min(digits, 36)
    start = first + 8 * digits
    with mp.extradps(15):
        try:
            total = mp.fsum(term(k) for k in range(first, start)) + integrate(smooth, mpf(start), mp.inf, digits)
        except Undefined:
            raise Unsure("the terms have no smooth form") from None
        differences = [term(start + k) for k in range(2 * digits)]
        weights = [mpf(1)]
        for order in range(1, 2 * digits):
            weights.append(-mp.fsum(weights[order - k] * (-1) ** k / mpf(k + 1) for k in range(1, order + 1)))
            correction = weights[order] * differences[0]
            total += correction
            if abs(correction) <= abs(total) * mpf(10) ** -digits and order > 3:
                return total
            differences = [b - a for a, b in zip(differences, differences[1:], strict=False)]
    raise Unsure("the series converges too slowly")
