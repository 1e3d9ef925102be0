"""Rational functions as pairs of FLINT's polynomials, which multiply and factor a hundred times as fast as SymPy's."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, TypeAlias

from flint import fmpz_mpoly_ctx

from derive import settings
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.held import Expr

Poly: TypeAlias = Any
# A numerator and a denominator, with nothing cancelled.
Quotient: TypeAlias = tuple[Poly, Poly]
_HIGHEST_POWER = 12


@cache
def ring(size: int) -> Any:
    """Polynomials with whole coefficients in so many variables, the first of which leads."""
    return fmpz_mpoly_ctx.get(("x", size), "lex")


@lru_cache(maxsize=8192)
def is_rational(expression: Expr) -> bool:
    """Whether it is built of atoms by arithmetic and low powers."""
    if expression.is_Pow:
        return (
            bool(expression.exp.is_Integer) and abs(expression.exp.p) <= _HIGHEST_POWER and is_rational(expression.base)
        )
    return bool(
        expression.is_Atom or ((expression.is_Add or expression.is_Mul) and all(map(is_rational, expression.args)))
    )


def quotient(expression: Expr, values: Mapping[Expr, Quotient], one: Poly) -> Quotient:
    """`values` has every part that is no sum, product, whole power or fraction."""
    if expression.is_Rational:
        return one * expression.p, one * expression.q
    if expression.is_Pow and expression.exp.is_Integer:
        top, bottom = (_raised(part, abs(expression.exp.p)) for part in quotient(expression.base, values, one))
        return (top, bottom) if expression.exp.p > 0 else (bottom, top)
    if not (expression.is_Add or expression.is_Mul):
        return values[expression]
    (top, bottom), *others = (quotient(argument, values, one) for argument in expression.args)
    for above, below in others:
        if expression.is_Mul:
            top, bottom = _product(top, above), _product(bottom, below)
        elif below == bottom:
            top += above
        else:
            common = bottom.gcd(below)
            below /= common
            top, bottom = _product(top, below) + _product(above, bottom / common), _product(bottom, below)
    return top, bottom


def _within_limit(terms: int) -> None:
    if terms > settings.MAX_TERMS * 5:
        raise NoDerivation(f"multiplying out would pass the limit of {settings.MAX_TERMS:,} terms")


def _product(first: Poly, second: Poly) -> Poly:
    _within_limit(len(first) * len(second) // 50)
    _within_limit(len(found := first * second))
    return found


def _raised(base: Poly, power: int) -> Poly:
    if len(base) < 2:
        return base**power
    half = _raised(_product(base, base), power // 2) if power > 1 else None
    return base if half is None else _product(half, base) if power % 2 else half


def as_expression(polynomial: Poly, variables: list[Expr]) -> Expr:
    return build.total(
        *(
            build.product(
                int(coefficient), *(build.power(part, int(k)) for part, k in zip(variables, powers, strict=True) if k)
            )
            for powers, coefficient in polynomial.terms()
        )
    )
