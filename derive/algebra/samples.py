"""Sums and products over a sample: what is constant comes out, and what is left is its statistics."""

from functools import lru_cache

import sympy

from derive.algebra.expansion import split, terms_in
from derive.algebra.forms import gathered, separated
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, items_in
from derive.meaning.signs import Signs


def is_over_sample(operation: Expr) -> bool:
    index = operation.limits[0][0]
    return not isinstance(operation, sympy.Integral) and any(
        has(found, index) for found in items_in(operation.function)
    )


def _shielded(body: Expr, index: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """The body with a symbol for each inner sum that is constant in the index, and the way back."""
    inner = {
        part: sympy.Dummy(real=True) for part in atoms(body, sympy.Sum, sympy.Product) if index not in part.free_symbols
    }
    return build.put(body, inner), {mask: part for part, mask in inner.items()}


@lru_cache(maxsize=4096)
def spread(operation: Expr, signs: Signs, multiply_out: bool = True) -> Expr:
    """One sum or integral by linearity, or one product factor by factor."""
    index, lower, upper = operation.limits[0]
    body, back = _shielded(separated(operation.function, signs.under(operation)), index)
    count = upper - lower + (0 if isinstance(operation, sympy.Integral) else 1)
    if isinstance(operation, sympy.Product):
        factors = [_product_of(factor, operation, signs, multiply_out) for factor in sympy.Mul.make_args(body)]
        return build.put(gathered(build.product(*factors)), back)
    terms = terms_in(body, index).items() if multiply_out else _terms(body, index)
    parts = [
        c * (count if term == 1 and not count.is_infinite else operation.func(gathered(term), *operation.limits))
        for term, c in terms
    ]
    return build.put(build.total(*parts), back)


def _terms(body: Expr, index: Expr) -> list[tuple[Expr, Expr]]:
    """The terms of a summand, with brackets opened but squares such as (x - μ)² left whole."""
    if any(part.exp.is_negative and part.base.is_Add and has(part, index) for part in atoms(body, sympy.Pow)):
        return [split(term, index)[::-1] for term in sympy.Add.make_args(body)]
    squares = {
        part: sympy.Function(f"<square {k}>")(index)
        for k, part in enumerate(atoms(body, sympy.Pow))
        if part.base.is_Add and has(part, index)
    }
    back = {mask: part for part, mask in squares.items()}
    return [(build.put(term, back), constant) for term, constant in terms_in(build.put(body, squares), index).items()]


def _product_of(factor: Expr, operation: Expr, signs: Signs, multiply_out: bool) -> Expr:
    base, power = factor.as_base_exp()
    index = operation.limits[0][0]
    if not has(base, index):
        return base ** spread(sympy.Sum(power, *operation.limits), signs, multiply_out)
    if has(power, index):
        return sympy.Product(base**power, *operation.limits)
    constant, varying = split(base, index)
    return (
        constant ** (operation.limits[0][2] - operation.limits[0][1] + 1) * sympy.Product(varying, *operation.limits)
    ) ** power


def spread_all(expression: Expr, signs: Signs, multiply_out: bool = True) -> Expr:
    """Every sum and product in an expression spread, from the inside out."""
    if not has(expression, sympy.Sum, sympy.Product):
        return expression
    if isinstance(expression, sympy.Sum | sympy.Product):
        inner = spread_all(expression.function, signs.under(expression), multiply_out)
        return spread(expression.func(inner, *expression.limits), signs, multiply_out)
    return build.rebuilt(expression, [spread_all(argument, signs, multiply_out) for argument in expression.args])
