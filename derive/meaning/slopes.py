"""Derivatives. The commonest rules are applied here, since SymPy spends most of its time before and after them."""

from functools import lru_cache

import sympy

from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr


@lru_cache(maxsize=2048)
def derivative(expression: Expr, variable: Expr) -> Expr:
    if expression == variable or not has(expression, variable):
        return sympy.Integer(expression == variable)
    parts = expression.args
    if expression.is_Add:
        return build.total(*(derivative(term, variable) for term in parts))
    if expression.is_Mul:
        varying = (k for k, factor in enumerate(parts) if has(factor, variable))
        return build.total(
            *(build.product(*parts[:k], derivative(parts[k], variable), *parts[k + 1 :]) for k in varying)
        )
    if expression.is_Pow and not has(parts[1], variable):
        return build.product(
            expression, build.quotient(build.product(derivative(parts[0], variable), parts[1]), parts[0])
        )
    if isinstance(expression, sympy.exp):
        return build.product(expression, derivative(parts[0], variable))
    if isinstance(expression, sympy.log):
        return build.quotient(derivative(parts[0], variable), parts[0])
    return expression.diff(variable)
