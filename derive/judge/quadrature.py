"""Integrals by the double-exponential rule (Takahasi and Mori), guarded where a bare rule goes wrong silently.

The range is cut at each kink and at a narrow peak. Nodes run as near to a singular end as the integrand needs, at
raised precision. Divergence is established from the integrand's decay, never from the rule's failure to settle.
Oscillating tails and tails as slow as 1/(x log² x) are not settled: they raise `Unsure`.
"""

from collections.abc import Sequence
from functools import lru_cache

from flint import arb, ctx
from mpmath import mp

from derive.judge.arithmetic import NIL, NoValue, Number, Overflow, Undefined, Unsure, summit, unless_undefined
from derive.judge.balls import ONE, ZERO, Ball, BallFunction, ball, centre, precision

_LEVELS, _SPLITS, _FINEST = 7, 3, 128
# How far the rule runs in its own variable, in halves; and how many bits may separate a node from an end.
_FURTHEST, _MOST_BITS = 22, 6000


@lru_cache(maxsize=20_000)
def _node(rule: str, step: int, bits: int) -> tuple[Ball, Ball, int]:
    """The offset, the weight and the offset's magnitude at t = step/_FINEST, on a range of unit length or scale."""
    t, pi = arb(step) / _FINEST, arb.pi()
    if rule == "finite":
        share = 1 / (1 + (pi * abs(t).sinh()).exp())
        offset, weight = -share if step > 0 else share, pi * t.cosh() * share * (1 - share)
    elif rule == "light":
        offset = (t - (-t).exp()).exp()
        weight = offset * (1 + (-t).exp())
    else:
        offset = (pi / 2 * t.sinh()).exp()
        weight = offset * pi / 2 * t.cosh()
    return offset.mid(), weight.mid(), _magnitude(offset)


def _magnitude(value: Ball) -> int:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa.bit_length() + exponent)


def _is_settled(change: Ball, earlier: Ball, tolerance: Ball) -> bool:
    """Each halving about doubles the digits, so the last change overstates the error: the more, once that is seen."""
    if not change.is_finite():
        return False
    bits, wanted = -_magnitude(change), -_magnitude(tolerance)
    return (
        change.is_zero()
        or bits >= wanted * 0.7
        or (bits >= wanted * 0.6 and earlier.is_finite() and bits >= -_magnitude(earlier) * 1.9)
    )


class _End:
    """A finite end of a range."""

    def __init__(self, function: BallFunction, place: Number) -> None:
        self.function, self.place, self.magnitude = function, ball(place), mp.mag(place) if place else None

    def near(self, offset: Ball, magnitude: int) -> Ball:
        """The function at a distance from the end, with the precision that keeps the two apart."""
        if self.magnitude is None:
            try:
                return self.function(offset)
            except Undefined:
                # As e^x - 1 does, a denominator may round to zero.
                if not 12 < (lost := -magnitude) < _MOST_BITS:
                    raise
        elif (lost := self.magnitude - magnitude) < 12:
            return self.function(self.place + offset)
        if lost > _MOST_BITS:
            raise Unsure("the integrand is too singular at an end")
        ctx.prec += lost
        try:
            return self.function(self.place + offset)
        finally:
            ctx.prec -= lost

    def keeps_mass(self, direction: int, outward: bool) -> int:
        """The sign of the integrand if distance × value does not fall, toward infinity or toward the end; else 0."""
        sign = 0
        for powers in ((30, 60), (300, 600)):
            distances = [(arb(10) ** (power if outward else -power)).mid() for power in powers]
            try:
                near, far = (centre(d * self.near(direction * d, _magnitude(d))) for d in distances)
            except (Overflow, Undefined):
                return sign
            if not far or abs(far) < abs(near) * 0.999:
                return 0
            sign = 1 if far > 0 else -1
        return sign


class _Piece:
    """A range with at least one finite end. An infinite one runs from `start` in the direction of `scale`."""

    def __init__(self, function: BallFunction, start: Number, stop: Number, tolerance: Ball, may_diverge: bool) -> None:
        self.function, self.start, self.stop = function, start, stop
        self.tolerance, self.may_diverge = tolerance, may_diverge
        # The ends that nodes are measured from: at steps up to 0, and at those after.
        self.ends = [_End(function, start), _End(function, start if mp.isinf(stop) else stop)]
        self.rule, self.scale = self.outward_rule() if mp.isinf(stop) else ("finite", ball(stop - start))
        self.magnitude, self.bits = _magnitude(self.scale), ctx.prec

    def outward_rule(self) -> tuple[str, Ball]:
        start, direction = self.ends[0].place, 1 if self.stop > 0 else -1

        def mass(distance: Ball) -> Ball:
            value = unless_undefined(self.function, start + direction * distance)
            return ZERO if value is None else abs(distance * value).mid()

        scale, height = ONE, mass(ONE)
        for ratio in (4, 0.25):
            while 1e-9 < scale < 1e9 and (higher := mass(scale * ratio)) > height:
                scale, height = scale * ratio, higher
        return "light" if mass(scale * 400) <= height * self.tolerance * 1e-12 else "heavy", direction * scale

    def place(self, step: int) -> Number:
        return centre(self.ends[step > 0].place + _node(self.rule, step, self.bits)[0] * self.scale)

    def term(self, step: int) -> Ball:
        """The weight times the value, on a range of unit scale."""
        offset, weight, magnitude = _node(self.rule, step, self.bits)
        return (weight * self.ends[step > 0].near(offset * self.scale, magnitude + self.magnitude)).mid()

    def first_pass(self, terms: dict[int, Ball]) -> int:
        """Runs outward both ways until the terms are negligible. Returns a sign if the integral diverges."""
        half, signs, negligible = _FINEST // 2, set(), self.tolerance / 100
        terms[0] = self.term(0)
        largest = abs(terms[0])
        for direction in (1, -1):
            outward = direction > 0 and self.rule != "finite"
            probed = not self.may_diverge
            for count in range(1, _FURTHEST + 1):
                step = direction * count * half
                offset, _, magnitude = _node(self.rule, step, self.bits)
                if not probed and abs(magnitude) > (30 if outward else 130):
                    probed = True
                    if sign := self.ends[step > 0].keeps_mass(1 if offset * self.scale > 0 else -1, outward):
                        signs.add(sign)
                        break
                try:
                    terms[step] = self.term(step)
                except Undefined:
                    if outward or magnitude > 20 - self.bits:
                        raise
                    raise Unsure("the integrand is too singular at an end") from None
                if not terms[step].is_finite():
                    raise Unsure("the quadrature does not settle")
                # A run of exact zeros may yet give way to mass, as that of an event does.
                largest = max(largest, abs(terms[step]))
                if count >= (12 if outward and largest.is_zero() else 4) and abs(terms[step]) <= negligible * largest:
                    break
            else:
                raise Unsure("the integrand falls too slowly")
        if len(signs) > 1:
            raise NoValue
        return signs.pop() if signs else 0

    def rises_inside(self, terms: dict[int, Ball], low: int, peak: int, high: int) -> bool:
        """Whether the function is greater at the peak than at both ends. The rule copes with a peak at an end."""
        first, top, last = (abs(terms[step] / _node(self.rule, step, self.bits)[1]) for step in (low, peak, high))
        return bool(top > first and top > last)

    def integrate(self, splits: int) -> tuple[Number, Number]:
        """The integral, and that of the absolute value."""
        terms: dict[int, Ball] = {}
        if sign := self.first_pass(terms):
            return sign * mp.inf, mp.inf
        low, high, spacing = min(terms), max(terms), _FINEST // 2
        sizes = {step: abs(term) for step, term in terms.items()}
        previous, tolerance = sum(terms.values(), ZERO) * spacing, self.tolerance
        change = ONE
        for level in range(2, _LEVELS + 1):
            spacing //= 2
            for step in range(low + spacing, high, 2 * spacing):
                terms[step] = term = self.term(step)
                sizes[step] = abs(term)
            total, mass = sum(terms.values(), ZERO) * spacing, sum(sizes.values(), ZERO) * spacing
            earlier, change = change, abs(total - previous) / mass if not mass.is_zero() else ZERO
            if level > 2 and _is_settled(change, earlier, tolerance):
                return centre(total * abs(self.scale) / _FINEST), centre(mass * abs(self.scale) / _FINEST)
            peak = max(sizes, key=sizes.__getitem__)
            if level > 2 and sizes[peak] * spacing > mass * 0.3 and self.rises_inside(terms, low, peak, high):
                break
            cut = sizes[peak] * tolerance / 1000
            needed = [step for step, size in sizes.items() if size > cut] or [0]
            low, high, previous = max(low, min(needed) - spacing), min(high, max(needed) + spacing), total
        if not splits:
            raise Unsure("the quadrature does not settle")
        around = [self.place(step) for step in (peak - spacing, peak + spacing)]
        middle = summit(lambda x: abs(self.function(ball(x))), min(around), max(around), 30)
        ends = sorted((self.start, self.stop))
        return _over([ends[0], middle, ends[1]], self.function, self.tolerance, self.may_diverge, splits - 1)


def _over(
    cuts: Sequence[Number], function: BallFunction, tolerance: Ball, may_diverge: bool, splits: int
) -> tuple[Number, Number]:
    total = mass = NIL
    for a, b in zip(cuts, cuts[1:], strict=False):
        if a != b:
            value, size = _Piece(function, *((b, a) if mp.isinf(a) else (a, b)), tolerance, may_diverge).integrate(
                splits
            )
            total, mass = total + value, mass + size
    if mp.isnan(total):
        raise NoValue
    return total, mass


def integrate(
    function: BallFunction,
    lower: Number,
    upper: Number,
    digits: int,
    kinks: Sequence[Number] = (),
    may_diverge: bool = True,
) -> Number:
    if lower > upper:
        return -integrate(function, upper, lower, digits, kinks, may_diverge)
    inside = sorted({kink for kink in kinks if lower < kink < upper}) or [NIL] * (
        mp.isinf(lower) and mp.isinf(upper) and lower < upper
    )
    with precision(mp.prec):
        tolerance = (arb(10) ** -digits).mid()
        total, mass = _over([lower, *inside, upper], function, tolerance, may_diverge, _SPLITS)
    return NIL if abs(total) < mass * centre(tolerance) * 10 else total
