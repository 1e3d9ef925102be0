"""How long an expression looks, by which one of two equal forms is preferred."""

from functools import lru_cache

import sympy

from derive.meaning.held import Expr


@lru_cache(maxsize=8192)
def size(expression: Expr) -> int:
    """Roughly, the ink that an expression takes."""
    if expression.is_Rational:
        return (
            0
            if abs(expression.p) == expression.q
            else 1 + (expression.q > 1) + (abs(expression.p) + expression.q).bit_length() // 12
        )
    if expression.is_Atom:
        return 2
    if expression.is_Pow and expression.base.is_Add and expression.exp.is_negative:
        # A fraction within a fraction is hard on the eye.
        factors = [factor for term in expression.base.args for factor in sympy.Mul.make_args(term)]
        nested = sum(bool(factor.is_Pow and factor.exp.is_negative) for factor in factors)
        return size(expression.base) + size(expression.exp) + 6 * nested
    return sum(map(size, expression.args)) + (
        len(expression.args) if expression.is_Add else int(not expression.is_Mul and not expression.is_Pow)
    )
