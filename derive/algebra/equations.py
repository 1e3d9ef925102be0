"""Solving the equations that estimation poses: linear and quadratic ones, in the unknown or in one function of it."""

import sympy

from derive.algebra.expansion import linear, polynomial
from derive.algebra.factoring import Masks, factored
from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Mean
from derive.meaning.signs import Signs


def cleared(gap: Expr, unknown: Expr, signs: Signs) -> Expr:
    """What is left of `gap = 0` without its denominators, and without the factors that are never zero."""
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(factored(gap))]
    kept = [base for base, power in factors if has(base, unknown) and power.is_positive]
    return build.product(*(base for base in kept if not signs.positive(base) and not signs.positive(-base)))


def roots(gap: Expr, unknown: Expr, signs: Signs) -> list[Expr]:
    """The real solutions of `gap = 0` that have a closed form."""
    factors = sympy.Mul.make_args(cleared(gap, unknown, signs))
    return [tidy(root, signs) for factor in factors for root in _of_factor(factor, unknown, signs)]


def _of_factor(factor: Expr, unknown: Expr, signs: Signs) -> list[Expr]:
    coefficients = polynomial(factor, unknown)
    if coefficients is None:
        masks = Masks("solve")
        hidden = masks.hide(factor)
        parts = [part for part in masks.symbols if has(part, unknown)]
        if len(parts) != 1 or has(hidden, unknown):
            return []
        values = _of_factor(sympy.numer(sympy.together(hidden)), masks.symbols[parts[0]], signs)
        return [root for value in values for root in _inverted(parts[0], masks.show(value), unknown, signs)]
    degree = len(coefficients) - 1
    if degree > 0 and not any(coefficients[1:-1]):
        power = tidy(-coefficients[0] / coefficients[-1], signs)
        sign = -1 if degree % 2 and signs.sign(power) < 0 else 1
        value = sign * (sign * power) ** sympy.Rational(1, degree)
        if degree == 1 and not has(value, sympy.I, sympy.zoo, sympy.oo, -sympy.oo):
            return [value]
        return [] if value.is_real is False else [value] if degree % 2 else [value, -value]
    if degree != 2:
        return []
    c, b, a = coefficients
    root = sympy.sqrt(tidy(b**2 - 4 * a * c, signs))
    return [] if root.is_real is False else [(-b + sign * root) / (2 * a) for sign in (1, -1)]


def _inverted(part: Expr, value: Expr, unknown: Expr, signs: Signs) -> list[Expr]:
    base, power = part.as_base_exp()
    if isinstance(part, sympy.log):
        return roots(part.args[0] - build.exp(value), unknown, signs)
    if isinstance(part, sympy.sin | sympy.cos | sympy.tan):
        angle = {sympy.sin: sympy.asin, sympy.cos: sympy.acos, sympy.tan: sympy.atan}[part.func](value)
        turns = [sign * angle + k * sympy.pi for k in (0, 1, -1, 2, -2, 3, 4) for sign in (1, -1)]
        return [
            root for turn in turns if part.func(turn) == value for root in roots(part.args[0] - turn, unknown, signs)
        ]
    if isinstance(part, sympy.atan):
        return roots(part.args[0] - sympy.tan(value), unknown, signs)
    if not has(base, unknown):
        return (
            roots(power - build.log(value) / build.log(base), unknown, signs) if not signs.nonnegative(-value) else []
        )
    return roots(base - value ** (1 / power), unknown, signs) if part.is_Pow and not has(power, unknown) else []


def eliminations(gaps: list[Expr]) -> dict[Expr, Expr]:
    """Each equation `gap = 0` solved for its most involved part that enters linearly."""
    solved: dict[Expr, Expr] = {}
    for gap in gaps:
        gap = build.put(gap, solved)
        parts = atoms(gap, Mean, sympy.Sum, sympy.Product, sympy.Integral, sympy.Symbol, sympy.Function)
        for part in sorted(parts, key=lambda found: (-size(found), str(found))):
            unknown = sympy.Dummy()
            if (line := linear(build.put(gap, {part: unknown}), unknown)) and factored(line[1]) != 0:
                value = {part: -line[0] / line[1]}
                solved = {old: build.put(new, value) for old, new in solved.items()} | value
                break
    return solved
