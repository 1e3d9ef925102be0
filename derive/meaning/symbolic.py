"""Readings as SymPy expressions. No text ever reaches SymPy."""

import math
from collections.abc import Callable
from functools import lru_cache

import sympy

from derive import settings
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, Mean, NormalQuantile, Phi, Ranked, item, symbol
from derive.meaning.slopes import derivative
from derive.meaning.term import Term


def _is_large(argument: Expr, bound: int = 12) -> bool:
    return bool(argument.is_Rational and abs(argument) > bound)


def gamma(argument: Expr, bound: int = 12) -> Expr:
    """Γ, left as it is where its value would be a long number."""
    return sympy.gamma(argument, evaluate=not _is_large(argument, bound))


def binomial(n: Expr, k: Expr) -> Expr:
    """SymPy is slow to find that it can do nothing where k is no number."""
    return sympy.binomial(n, k, evaluate=bool(k.is_number) and not _is_large(k))


_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    name: getattr(sympy, name)
    for name in "sin cos tan cot sec sinh cosh tanh atan asin acos floor erf erfc erfinv sign polygamma".split()
} | {
    "exp": build.exp,
    "log": build.log,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "max": sympy.Max,
    "min": sympy.Min,
    "gamma": gamma,
    "factorial": lambda n: sympy.factorial(n, evaluate=not _is_large(n)),
    "binomial": binomial,
    "beta": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "Phi": Phi,
    "qnorm": lambda p, mean=0, sd=1: mean + sd * NormalQuantile(p),
}
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "infty": sympy.oo}


class Symbolic:
    """Converts terms, leaving sums, integrals and expectations undone. A subclass may do them as it goes."""

    def __call__(self, term: Term) -> Expr:
        match term.op:
            case "num":
                return sympy.Rational(term.data.numerator, term.data.denominator)
            case "decimal":
                return sympy.Rational(term.data[0].numerator, term.data[0].denominator)
            case "const":
                return _CONSTANTS[term.data]
            case "sym":
                return symbol(term.data)
            case "within":
                return self(term.args[0])
        parts = [self(argument) for argument in (self.factors(term) if term.op == "mul" else term.args)]
        match term.op:
            case "add":
                return build.total(*parts)
            case "mul":
                return build.product(*parts)
            case "pow":
                return self.power(*parts)
            case "item":
                return item(term.data, *parts)
            case "fn" if term.data in _FUNCTIONS:
                return _FUNCTIONS[term.data](*parts)
            case "fn" | "apply":
                return sympy.Function(term.data, real=True)(*parts)
            case "density":
                return sympy.Function(f"{term.data.letter}({term.data})", real=True)(*parts)
            case "sum" | "prod" | "int":
                operator = {"sum": sympy.Sum, "prod": sympy.Product, "int": sympy.Integral}[term.op]
                return self.bound(build.operation(operator, parts[0], (symbol(term.data), parts[1], parts[2])))
            case "order":
                return Ranked(parts[0], symbol(term.data), parts[1], parts[2])
            case "mean":
                return self.bound(Mean(parts[0], *map(symbol, sorted(term.data[1]))))
            case "diff" | "at" if not has(parts[0], Mean, *[sympy.Product] * (term.op == "diff")):
                variable, value = symbol(term.data), parts[0]
                if term.op == "diff" and not (parts[2].is_Integer and parts[2] < 10):
                    raise NoDerivation("exact algebra does not cover a derivative of this order")
                for _ in range(parts[2] if term.op == "diff" else 0):
                    value = self.slope(value, variable)
                return value if parts[1] == variable else value.subs(variable, parts[1])
            case "lim":
                return self.limit(parts[0], symbol(term.data), parts[1])
        raise NoDerivation(f"exact algebra does not cover `{term.op}`")

    def factors(self, product: Term) -> list[Term]:
        """Those of the products within it too, so that one product is built and not many."""
        return [factor for part in product.args for factor in (self.factors(part) if part.op == "mul" else [part])]

    def power(self, base: Expr, exponent: Expr) -> Expr:
        if digits_of_power(base, exponent) > settings.MAX_NUMBER_DIGITS:
            raise NoDerivation(f"a number would pass the limit of {settings.MAX_NUMBER_DIGITS:,} digits")
        return build.power(base, exponent)

    def slope(self, body: Expr, variable: Expr) -> Expr:
        return derivative(body, variable)

    def bound(self, operation: Expr) -> Expr:
        return operation

    def limit(self, body: Expr, variable: Expr, point: Expr) -> Expr:
        raise NoDerivation("exact algebra does not cover this limit")


class _Plain(Symbolic):
    def __call__(self, term: Term) -> Expr:
        return to_sympy(term)


@lru_cache(maxsize=4096)
def to_sympy(term: Term) -> Expr:
    return Symbolic.__call__(_Plain(), term)


def digits_of_power(base: Expr, exponent: Expr) -> Expr:
    """The length of the number that SymPy would work out in building a power."""
    if base.is_Symbol or base.is_Function:
        return 0
    whole = exponent.as_coeff_Add()[0]
    if not whole.is_Rational or abs(whole.p) <= whole.q:
        return 0
    coefficient = base.as_content_primitive()[0]
    height = max(abs(coefficient.p), coefficient.q)
    return abs(whole) * math.log10(height) if height > 1 else 0
