"""Numerical sums, integrals, derivatives and limits of terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import TYPE_CHECKING

from flint import arb
from mpmath import mp, mpf

from derive.judge import clipping, compiled, differences, integrands, quadrature, roots, summation
from derive.judge.arithmetic import (
    NIL,
    UNIT,
    Nested,
    NoValue,
    Number,
    Undefined,
    Unsure,
    Values,
    known,
    unless_undefined,
    whole,
)
from derive.judge.balls import ONE, ZERO, Ball, ball, centre, precision
from derive.meaning.term import BINDERS, Term, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

_remembered: dict[object, Number] = {}
_MOST_REMEMBERED = 4096
# Stands for an infinite end, past every point that is scanned for a break.
_BEYOND = mpf(10) ** 250
_HIGHEST_ORDER = 9
_JUMPY = ("abs", "floor", "ceil", "max", "min")


def _remembering(
    evaluator: Evaluator, body: Term, variable: str, key: tuple[object, ...], compute: Callable[[], Number]
) -> Number:
    """Neighbouring steps share their sides, so an integral of one closed integrand is computed once."""
    if evaluator.depth or body.has("mean", "apply", "item", "joint", "over", "member", "array"):
        return compute()
    key = (body.put(variable, sym("<bound>")), evaluator.digits, *key)
    if key not in _remembered:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        _remembered[key] = compute()
    return _remembered[key]


def one_by_one(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """A finite sum or product."""
    body, index, places = term.args[0], term.data, evaluator.places(term, values)
    if not evaluator.is_over_much_data(term):
        parts = ((evaluator.value(body, {**values, index: mpf(k)}), count) for k, count in places)
        if term.op == "sum":
            return mp.fsum(value if count == 1 else value * count for value, count in parts)
        return mp.fprod(value if count == 1 else value**count for value, count in parts) * UNIT
    function = compiled.function(
        evaluator, evaluator.fold(body, values, evaluator.live(index)), [index], values, cost=0
    )
    with precision(mp.prec + 20):
        if term.op == "sum":
            return +centre(sum((function(arb(k)) * count for k, count in places), ZERO))
        return +centre(prod((function(arb(k)) ** count for k, count in places), start=ONE))


def series(evaluator: Evaluator, term: Term, values: Values) -> Number:
    body, index = term.args[0], term.data
    lower, upper = (evaluator.value(end, values) for end in term.args[1:])
    if not mp.isinf(lower) and not mp.isinf(upper) and (upper - lower < 12 or body.has("item")):
        return one_by_one(evaluator, term, values)
    if body.has("item"):
        raise Unsure("an infinite list of unknown terms cannot be summed")
    if (terms := _terms_in(evaluator, term, values)) > evaluator.work.limit:
        evaluator.work.add(terms)
    folded = evaluator.fold(body, values, evaluator.live(index))
    lower, upper = clipping.of_series(folded, index, lower, upper)
    scale, folded = integrands.apart(folded, joining=False)

    def one_way(sign: int, first: Number, last: Number) -> Number:
        function = compiled.function(evaluator, folded, [index], values)
        end = None if mp.isinf(last) else whole(last)
        return summation.add_up(function if sign > 0 else lambda k: function(-k), whole(first), end, evaluator.digits)

    def compute() -> Number:
        if mp.isinf(lower):
            return one_way(-1, mpf(1), mp.inf) + one_way(1, NIL, upper) if upper > 0 else one_way(-1, -upper, mp.inf)
        return one_way(1, lower, upper)

    value = scale * _remembering(evaluator, folded, index, ("sum", lower, upper), compute)
    evaluator.approximate |= mp.isinf(upper)
    return value


def _terms_in(evaluator: Evaluator, term: Term, values: Values) -> int:
    """How many terms a nest of sums has, as far as their ends are plain numbers."""
    count = 1
    while (
        term.op == "sum"
        and term.args[0].op == "sum"
        and not any(end.free or end.has("const") for end in (*term.args[1:], *term.args[0].args[1:]))
    ):
        outer, term = term, term.args[0]
        lengths = [whole(evaluator.value(part.args[2] - part.args[1], values)) for part in (outer, term)]
        count = max(count, lengths[0]) * lengths[1]
    return count


def integral(evaluator: Evaluator, term: Term, values: Values) -> Number:
    if evaluator.depth and not evaluator.may_nest:
        raise Nested
    variable = term.data
    lower, upper = (evaluator.value(end, values) for end in term.args[1:])
    folded = evaluator.fold(term.args[0], values, evaluator.live(variable))
    folded, lower, upper = clipping.of_integral(folded, variable, lower, upper)
    scale, folded = integrands.apart(folded, joining=True)

    def compute() -> Number:
        oscillates = any(part.op == "fn" and part.data in ("sin", "cos", "tan") for part in folded.walk())
        evaluator.depth += 1
        try:
            cuts = kinks(evaluator, folded, variable, values, min(lower, upper), max(lower, upper))
            function = compiled.function(evaluator, folded, [variable], values)
            return quadrature.integrate(function, lower, upper, evaluator.digits, cuts, may_diverge=not oscillates)
        finally:
            evaluator.depth -= 1

    value = scale * _remembering(evaluator, folded, variable, ("int", lower, upper), compute)
    evaluator.approximate = True
    return value


def _edges(term: Term, variable: str, bound: frozenset[str] = frozenset()) -> list[tuple[Term, bool]]:
    """Terms at whose zeros the integrand may break (True), or that only show where to look (False); inner ones first."""
    if variable not in term.free or term.op == "mean":
        return []
    inner = bound | {term.data} if term.op in BINDERS else bound
    found = [edge for part in term.args for edge in _edges(part, variable, inner)]
    if term.op == "int":
        # Where a break of the inner integrand meets an end of the inner range, or another break, the outer integrand breaks.
        crossing = [edge for edge, breaks in _edges(term.args[0], variable, bound) if breaks and term.data in edge.free]
        ends = [
            known(mp.sign(end.data) * _BEYOND) if end.op == "value" and mp.isinf(end.data) else end
            for end in term.args[1:]
        ]
        ends += [place for edge, _ in _edges(term.args[0], term.data, bound) for place in _solved(edge, term.data)]
        found += [(edge.put(term.data, end), True) for edge in crossing for end in ends]
    if term.op == "cmp" or (term.op == "fn" and term.data in ("max", "min") and len(term.args) == 2):
        found.append((term.args[0] - term.args[1], True))
    elif term.op == "fn" and term.data in ("abs", "log"):
        found.append((term.args[0], True))
    elif term.op == "pow" and term.args[1].op == "value":
        found.append((term.args[0], term.args[1].data < 0 or not mp.isint(term.args[1].data)))
    return [
        (edge, breaks)
        for edge, breaks in found
        if variable in edge.free
        and not edge.free & bound
        and not edge.has("mean")
        and (not edge.has("int") or edge.has("joint"))
    ]


def _solved(edge: Term, variable: str) -> list[Term]:
    """The zero of an edge that compares a variable itself with something free of it."""
    sides = (edge.args[0], edge.args[1].args[-1]) if edge.op == "add" and edge.args[1].op == "mul" else ()
    if not sides or edge != sides[0] - sides[1]:
        return []
    return [other for side, other in (sides, sides[::-1]) if side == sym(variable) and variable not in other.free]


def kinks(
    evaluator: Evaluator, body: Term, variable: str, values: Values, lower: Number, upper: Number
) -> list[Number]:
    edges = list(dict.fromkeys(_edges(body, variable)))
    if not any(breaks for _, breaks in edges):
        return []
    far = mpf(10) ** 200
    points: list[Number] = []
    found: list[Number] = []
    hints: list[Number] = []
    for edge, breaks in edges:
        if (line := clipping.line_of(edge, variable)) and line[1]:
            zeros = [-line[0] / line[1]]
        else:
            points = points or [
                *roots.grid(lower, upper),
                *(x for x in (-far, -1 / far, 1 / far, far) if lower < x < upper),
            ]
            zeros = roots.zeros(compiled.of_numbers(evaluator, edge, [variable], values), [*points, *hints], poles=True)
            # Next to 0, an edge such as e^x - 1 vanishes by rounding alone.
            zeros = [] if len(zeros) >= len(points) else [zero for zero in zeros if abs(zero) != 1 / far]
        zeros = [zero for zero in zeros if max(lower, -far) < zero < min(upper, far)]
        hints += [zero for zero in zeros if zero not in hints]
        found += zeros * breaks
    distinct: list[Number] = []
    for zero in sorted(found):
        if not any(abs(zero - other) <= abs(zero) * mp.eps * 2**20 for other in (*distinct[-1:], lower, upper)):
            distinct.append(zero)
    return distinct


def derivative(evaluator: Evaluator, term: Term, values: Values) -> Number:
    order = whole(evaluator.value(term.args[2], values))
    if order < 0:
        raise Undefined
    if order > _HIGHEST_ORDER:
        raise Unsure("the order of the derivative is above the limit")
    digits = evaluator.digits
    with evaluator.finer(differences.extra_digits(order, digits)), precision(mp.prec):
        point = ball(evaluator.value(term.args[1], values))
        function = partial(_at, evaluator, term.args[0], values, term.data)
        return centre(differences.derivative(function, point, order, digits))


def _at(evaluator: Evaluator, body: Term, values: Values, variable: str, point: Ball) -> Ball:
    """For a few points only, which would not repay folding and compiling."""
    evaluator.work.add(1 + body.size // 25)
    return ball(evaluator.value(body, {**values, variable: centre(point)}))


def inverse(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """The one point at which a function takes a value."""
    body, target = term.args[0], evaluator.value(term.args[1], values)
    if body.op == "apply" and body.args[0].op == "sym" and len(body.args) == 1:
        return evaluator.world.inverse(body.data, target)
    # Each value of a distribution function is an integral, and a scan needs dozens.
    evaluator.work.add(3_000 * body.has("mean"))
    function = evaluator.function_of(body, term.data, values)
    found = roots.zeros(lambda x: function(x) - target, [*roots.grid(-mp.inf, mp.inf)[1:-1]])
    if len(found) > 1:
        raise Unsure("the function takes this value more than once; say where it is inverted")
    if not found:
        raise Undefined
    return found[0]


def limit(evaluator: Evaluator, term: Term, values: Values) -> Number:
    body, variable = term.args[0], term.data
    point, side = (evaluator.value(part, values) for part in term.args[1:])
    jumps = any(part.op in ("cases", "cmp") or (part.op == "fn" and part.data in _JUMPY) for part in body.walk())
    if side and not jumps and not mp.isinf(point):
        direct = unless_undefined(evaluator.function_of(body, variable, values), point)
        if direct is not None and mp.isfinite(direct):
            return direct
    if body.has("int", "mean"):
        raise Unsure("the limit of an integral is not computed")
    sides = [side] if side or mp.isinf(point) else [1, -1]
    found = [
        value for sign in sides if (value := _approach(evaluator, body, variable, values, point, sign)) is not None
    ]
    evaluator.approximate = True
    if not found and side:
        found = [value for value in [_approach(evaluator, body, variable, values, point, -side)] if value is not None]
    if not found:
        raise Undefined
    if found[0] != found[-1] and not abs(found[0] - found[-1]) < abs(found[0]) * 1e-12:
        raise NoValue
    return found[0]


def _approach(
    evaluator: Evaluator, body: Term, variable: str, values: Values, point: Number, side: int
) -> Number | None:
    digits = evaluator.digits
    with evaluator.finer(24 * digits):
        function = evaluator.function_of(body, variable, values)
        distances = [mpf(10) ** (reach * digits) + reach % 2 for reach in (3, 6)]
        try:
            near, nearer = (function(mp.sign(point) * d if mp.isinf(point) else point + side / d) for d in distances)
        except Undefined:
            return None
    if abs(near - nearer) <= abs(nearer) * mpf(10) ** -digits:
        return +nearer
    if abs(nearer) < abs(near) * 1e-3 and abs(nearer) < 1e-3:
        return NIL
    if near * nearer > 0 and abs(nearer) > abs(near) * 1.9 and abs(nearer) > 50:
        return mp.inf * mp.sign(nearer)
    raise Unsure("the limit does not settle")
