"""How an expression behaves near a point: its order, its limit, and whether its integral or sum diverges there."""

from functools import lru_cache

import sympy

from derive.algebra.expansion import degree, linear, polynomial, split, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import gathered, separated
from derive.algebra.moves import Diverges
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Phi, symbol
from derive.meaning.signs import Signs

# The orders of exponential growth and decay.
EXPLODES, VANISHES = sympy.oo, -sympy.oo


def order(expression: Expr, variable: Expr, point: Expr, signs: Signs) -> Expr | None:
    """p, where the expression grows like h^p as h → ∞, for the variable at ±h or at distance 1/h from the point.

    Logarithms count as constants.
    """
    # Constant factors change no order, and cost much to carry along.
    factors = sympy.Mul.make_args(gathered(split(expression, variable)[1]))
    orders = [_of_factor(factor, variable, point, signs) for factor in factors]
    return None if None in orders or (total := build.total(*orders)) is sympy.nan else total


@lru_cache(maxsize=4096)
def _of_factor(factor: Expr, variable: Expr, point: Expr, signs: Signs) -> Expr | None:
    base, power = factor.as_base_exp()
    if not has(factor, variable):
        return sympy.S.Zero
    if base == variable and not has(power, variable) and (point == 0 or point.is_infinite):
        return -power if point == 0 else power
    if base.is_number and point.is_finite and degree(power, variable):
        return sympy.S.Zero
    if point.is_Rational and not has(power, variable) and (line := linear(base, variable)):
        if line[0].is_Rational and line[1].is_Rational:
            return -power if line[0] + line[1] * point == 0 else sympy.S.Zero
    if point == sympy.oo:
        return _at_infinity(factor, variable, signs.between(variable, 0, sympy.oo))
    h = symbol("<far>")
    moved = build.put(factor, {variable: -h if point.is_infinite else point + 1 / h})
    return _at_infinity(moved, h, signs.given(h))


@lru_cache(maxsize=4096)
def _at_infinity(expression: Expr, h: Expr, signs: Signs) -> Expr | None:
    total = sympy.S.Zero
    for factor in sympy.Mul.make_args(gathered(split(expression, h)[1])):
        base, power = factor.as_base_exp()
        if not has(factor, h) or isinstance(base, sympy.log):
            continue
        if has(power, h):
            own = (
                None
                if has(base, h)
                else _of_exponential(power if base is sympy.E else power * build.log(base), h, signs)
            )
        elif base == h:
            own = power
        else:
            inner = _of_base(base, h, signs)
            own = (
                None
                if inner is None or (inner.is_infinite and not signs.sign(power))
                else inner * (signs.sign(power) if inner.is_infinite else power)
            )
        if own is None or total + own is sympy.nan:
            return None
        total += own
    return total


def _of_base(base: Expr, h: Expr, signs: Signs) -> Expr | None:
    if isinstance(base, sympy.Abs) or base.is_Mul or base.is_Pow:
        return _at_infinity(base.args[0] if isinstance(base, sympy.Abs) else base, h, signs)
    if not base.is_Add:
        return None
    terms = terms_in(base, h)
    orders: list[Expr] = [_at_infinity(term, h, signs) for term in terms]
    if None in orders or len(set(orders)) < len(orders):
        return None
    return next((p for p in orders if all(p == q or q == VANISHES or signs.nonnegative(p - q) for q in orders)), None)


def _of_exponential(exponent: Expr, h: Expr, signs: Signs) -> Expr | None:
    terms = {term: constant for term, constant in terms_in(separated(exponent, signs), h).items() if term != 1}
    orders: dict[Expr, Expr] = {term: _at_infinity(term, h, signs) for term in terms}
    if None in orders.values():
        return None
    growing = [term for term in terms if not signs.nonnegative(-orders[term])]
    if not growing:
        return None if any(has(term, sympy.log) for term in terms) else sympy.S.Zero
    lead = next((t for t in growing if all(t == u or signs.positive(orders[t] - orders[u]) for u in growing)), None)
    sign = signs.sign(terms[lead] * lead) if lead is not None and signs.positive(orders[lead]) else 0
    return sign * EXPLODES if sign else None


def poles(expression: Expr, variable: Expr) -> list[Expr]:
    """The zeros of linear denominators."""
    found = []
    for factor in sympy.Mul.make_args(expression):
        base, power = factor.as_base_exp()
        if (
            power.is_number
            and power.is_negative
            and (line := linear(base.args[0] if isinstance(base, sympy.Abs) else base, variable))
        ):
            found.append(-line[0] / line[1])
    return found


def refuse_divergent(operation: Expr, signs: Signs) -> None:
    """Raises `Diverges` where comparison with a power shows that an integral or a series does."""
    variable, lower, upper = operation.limits[0]
    body, integral = operation.function, isinstance(operation, sympy.Integral)
    inside = [p for p in poles(body, variable) if signs.nonnegative(p - lower) and signs.nonnegative(upper - p)]
    for point in dict.fromkeys((upper, lower, *inside)):
        if not (point.is_infinite or integral) or (has(body, sympy.log) and not point.is_infinite):
            continue
        found = order(body, variable, point, signs)
        if (
            found is None
            or found == VANISHES
            or any(f.as_base_exp()[1].is_negative for f in sympy.Mul.make_args(body) if has(f, sympy.log))
        ):
            continue
        subject = "the integrand behaves" if integral else "the terms behave"
        if found == EXPLODES:
            raise Diverges(f"{subject.replace('behave', 'grow')} exponentially as $#1 \\to #2$", variable, point)
        if signs.nonnegative(found + 1 if point.is_infinite else found - 1):
            like = variable**found if point.is_infinite else (variable - point) ** -found
            raise Diverges(
                f"{subject} like $#1$ as $#2 \\to #3$" if found else f"{subject} like a constant as $#2 \\to #3$",
                like,
                variable,
                point,
            )


def limit(expression: Expr, variable: Expr, point: Expr, signs: Signs) -> tuple[Expr, tuple[Expr, ...]] | None:
    """The limit, with what must be positive for it to be that, where each term plainly tends to a value."""
    total, needs = sympy.S.Zero, []
    for term in sympy.Add.make_args(expression):
        scale, varying = split(term, variable)
        if isinstance(varying, sympy.atan | Phi) and point.is_infinite and (line := linear(varying.args[0], variable)):
            total += scale * varying.func(signs.sign(line[1]) * point)
            continue
        value = sympy.nan if point.is_infinite and has(term, variable) else build.put(term, {variable: point})
        singular = has(value, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.AccumBounds) or any(
            p.base == 0 for p in atoms(value, sympy.Pow)
        )
        if singular:
            found = order(term, variable, point, signs)
            if found is None or (found != VANISHES and signs.nonnegative(found)):
                value = _rational_limit(term, variable, point) if found == 0 else None
                if value is None:
                    return None
            else:
                value = sympy.S.Zero
                needs += [] if found == VANISHES or signs.positive(-found) else [-found]
        total += value
    return total, tuple(needs)


def _rational_limit(term: Expr, variable: Expr, point: Expr) -> Expr | None:
    top, bottom = (polynomial(part, variable) for part in factored(term).as_numer_denom())
    if top is None or bottom is None:
        return None
    return top[-1] / bottom[-1] if point.is_infinite else build.put(factored(term), {variable: point})
