"""Multiplying out, and reading off terms and coefficients."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce

import sympy

from derive import settings
from derive.algebra.polynomials import Polynomial, constant, multiplied, raised
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr


def _products(expression: Expr, within: tuple[Expr, ...] = ()) -> Iterator[tuple[Expr, list[Expr]]]:
    """The terms, each a number and its factors. With parts `within`, what has none of them is left whole."""
    factors: dict[Expr, int] = {}

    def convert(part: Expr) -> Polynomial:
        if part.is_Rational:
            return constant(part.p if part.q == 1 else Fraction(part.p, part.q))
        power = 1
        if not within or has(part, *within):
            if part.is_Mul:
                return reduce(multiplied, map(convert, part.args))
            if part.is_Add:
                total: Polynomial = defaultdict(int)
                for monomial, coefficient in (pair for term in part.args for pair in convert(term).items()):
                    total[monomial] += coefficient
                return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}
            if part.is_Pow and part.exp.is_Integer:
                if part.exp.p > 0 and (part.base.is_Add or part.base.is_Mul):
                    return raised(convert(part.base), part.exp.p)
                part, power = (part, 1) if part.base.is_Add else (part.base, part.exp.p)
        return {((factors.setdefault(part, len(factors)), power),): 1}

    terms, bases = convert(expression), list(factors)
    for monomial, coefficient in terms.items():
        number = sympy.Rational(coefficient.numerator, coefficient.denominator)
        yield number, [build.power(bases[index], power) for index, power in monomial]


def _is_monomial(term: Expr) -> bool:
    return not any(
        factor.is_Add
        or factor.is_Mul
        or (factor.is_Pow and factor.base.is_Add and factor.exp.is_Integer and factor.exp.p > 0)
        for factor in sympy.Mul.make_args(term)
    )


@lru_cache(maxsize=4096)
def expanded(expression: Expr) -> Expr:
    """Multiplied out, with every function, power and denominator left whole."""
    if all(map(_is_monomial, sympy.Add.make_args(expression))):
        return expression
    return build.total(*(build.product(number, *factors) for number, factors in _products(expression)))


def terms_in(expression: Expr, *parts: Expr) -> dict[Expr, Expr]:
    """An expression multiplied out in some of its parts: each product of those, with its coefficient."""
    return dict(_terms_in(expression, parts))


@lru_cache(maxsize=4096)
def _terms_in(expression: Expr, parts: tuple[Expr, ...]) -> dict[Expr, Expr]:
    found: dict[Expr, list[Expr]] = defaultdict(list)
    if not has(expression, *parts) or _is_monomial(expression):
        scale, varying = split(expression, *parts)
        return {varying: scale} if scale != 0 else {}
    for number, factors in _products(expression, parts):
        scale, varying = split(build.product(*(factor for factor in factors if has(factor, *parts))), *parts)
        found[varying].append(build.product(number, scale, *(factor for factor in factors if not has(factor, *parts))))
    totals = {varying: build.total(*scales) for varying, scales in found.items()}
    return {varying: scale for varying, scale in totals.items() if scale != 0}


def split(product: Expr, *parts: Expr) -> tuple[Expr, Expr]:
    """The factors free of some parts, and the others."""
    factors = sympy.Mul.make_args(product)
    varying = [factor for factor in factors if has(factor, *parts)]
    if len(varying) in (0, len(factors)):
        return (sympy.S.One, product) if varying else (product, sympy.S.One)
    return build.product(*(factor for factor in factors if not has(factor, *parts))), build.product(*varying)


def degree(expression: Expr, variable: Expr) -> int | None:
    """At most its degree, if the expression is a polynomial in the variable."""
    if expression == variable or not has(expression, variable):
        return int(expression == variable)
    if expression.is_Pow and expression.exp.is_Integer and expression.exp.p > 0:
        inner = degree(expression.base, variable)
        return inner and inner * expression.exp.p
    degrees = []
    for argument in expression.args if expression.is_Add or expression.is_Mul else ():
        if (own := degree(argument, variable)) is None:
            return None
        degrees.append(own)
    return (max if expression.is_Add else sum)(degrees) if degrees else None


def is_polynomial(expression: Expr, variable: Expr) -> bool:
    return degree(expression, variable) is not None


def polynomial(expression: Expr, variable: Expr) -> list[Expr] | None:
    """Coefficients from the constant upward, if the expression is a polynomial in the variable."""
    if (most := degree(expression, variable)) is None or most > settings.MAX_TERMS:
        return None
    terms = _terms_in(expression, (variable,))
    degrees = {0 if power == 1 else int(power.as_base_exp()[1]): scale for power, scale in terms.items()}
    return [degrees.get(power, sympy.S.Zero) for power in range(max(degrees, default=0) + 1)]


def linear(expression: Expr, variable: Expr) -> tuple[Expr, Expr] | None:
    """The intercept and slope of an expression of the first degree."""
    found = polynomial(expression, variable)
    return (found[0], found[1]) if found and len(found) == 2 else None
