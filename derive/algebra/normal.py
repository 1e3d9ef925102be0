"""Deciding that a SymPy expression is zero, by its normal form as a polynomial in generators."""

from fractions import Fraction

import sympy

from derive.algebra.factoring import factored
from derive.algebra.forms import BOUND, as_gammas, separated
from derive.algebra.polynomials import Polynomial, Ring, added, constant, multiplied, raised
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Ranked
from derive.meaning.signs import Signs


def is_zero(expression: Expr, signs: Signs) -> bool:
    if expression == 0:
        return True
    if has(expression, sympy.oo, -sympy.oo, sympy.nan, sympy.zoo):
        return False
    form = NormalForm()
    return form.vanishes(form.of(separated(as_gammas(expression), signs)))


def are_equal(left: Expr, right: Expr, signs: Signs) -> bool:
    if left == right or is_zero(build.difference(left, right), signs):
        return True
    if not (has(left, sympy.exp) and right != 0):
        return False
    # Exponents over different denominators meet only in the logarithm of the ratio.
    ratio = separated(as_gammas(factored(left) / factored(right)), signs)
    return signs.nonnegative(ratio) and is_zero(sympy.log(ratio, evaluate=False), signs)


class NormalForm(Ring):
    def __init__(self) -> None:
        super().__init__()
        self.seen: dict[Expr, Polynomial] = {}

    def of(self, expression: Expr) -> Polynomial:
        if expression not in self.seen:
            self.seen[expression] = self.convert(expression)
        return self.seen[expression]

    def convert(self, expression: Expr) -> Polynomial:
        if expression.is_Rational:
            return constant(Fraction(expression.p, expression.q))
        if expression.is_Add or expression.is_Mul:
            result = self.of(expression.args[0])
            for argument in expression.args[1:]:
                result = (added if expression.is_Add else multiplied)(result, self.of(argument))
            return result
        if expression is sympy.E or isinstance(expression, sympy.exp):
            return self.exponential(self.of(expression.as_base_exp()[1] if expression.args else sympy.S.One))
        if expression.is_Pow and expression.exp.is_Integer:
            return self.power(self.of(expression.base), int(expression.exp))
        if expression.is_Pow:
            return self.exponential(multiplied(self.of(expression.exp), self.logarithm(self.of(expression.base))))
        if isinstance(expression, sympy.log):
            return self.logarithm(self.of(expression.args[0]))
        if isinstance(expression, sympy.Abs):
            return self.power(raised(self.of(expression.args[0]), 2), Fraction(1, 2))
        if isinstance(expression, BOUND) and len(expression.limits) == 1:
            variable, lower, upper = expression.limits[0]
            depth = len(atoms(expression.function, *BOUND))
            body = build.put(expression.function, {variable: sympy.Symbol(f"<bound {depth}>", real=True)})
            return self.opaque(expression.func, body, lower, upper)
        if isinstance(expression, Ranked):
            body, index, *rest = expression.args
            return self.opaque(Ranked, build.put(body, {index: sympy.Symbol("<rank>")}), *rest)
        return self.opaque(expression.func, *expression.args) if expression.is_Function else self.atom(expression)

    def opaque(self, head: object, *arguments: Expr) -> Polynomial:
        return self.atom(head, *map(self.of, arguments))
