"""Rewriting powers, logarithms and gamma functions into the form that the next move needs."""

from collections import defaultdict
from functools import lru_cache

import sympy

from derive.algebra.expansion import expanded
from derive.algebra.factoring import factored, factors_of
from derive.meaning import build, symbolic
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, replaced
from derive.meaning.signs import Signs

BOUND = (sympy.Sum, sympy.Product, sympy.Integral)
_MOST_SHIFTS = 60


@lru_cache(maxsize=4096)
def gathered(expression: Expr) -> Expr:
    """Powers of one base multiplied together, in each term."""
    if expression.is_Add:
        return build.rebuilt(expression, [gathered(term) for term in expression.args])
    if not expression.is_Mul or (
        len(expression.args) == 2 and expression.args[0].is_Rational and expression.args[1].is_Add
    ):
        return expression
    coefficient, rest = expression.as_coeff_Mul()
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest)]
    if len({base for base, _ in pairs}) == len(pairs) and not any(map(_is_power_of_a_fraction, expression.args)):
        return expression
    exponents: dict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    for base, exponent in pairs:
        exponents[base] += exponent
    return build.product(coefficient, *(build.power(base, exponent) for base, exponent in exponents.items()))


def _is_power_of_a_fraction(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.base.is_Rational and not factor.base.is_Integer)


def joined_powers(product: Expr) -> Expr:
    """2^k π^k v^k as (2πv)^k: powers with one exponent are joined where a number is among their bases."""
    bases: dict[Expr, list[Expr]] = defaultdict(list)
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.args if factor.is_Pow and not factor.exp.is_number else (factor, sympy.S.One)
        bases[exponent].append(base)
    return build.product(
        *(
            base**exponent
            for exponent, found in bases.items()
            for base in ([build.product(*found)] if any(base.is_number for base in found) else found)
        )
    )


def _positive_factors(base: Expr, signs: Signs) -> list[tuple[Expr, Expr]]:
    """A base that is positive, as powers of factors that are."""
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(base)]
    parts = [
        build.power(part, power)
        for inner, power in pairs
        for part in (factors_of(inner) if inner.is_Add and power.is_Integer else (inner,))
    ]
    is_scaled_sum = len(parts) == 2 and parts[0].is_Rational and parts[1].is_Add
    base = sympy.Mul(*parts, evaluate=False) if is_scaled_sum else build.product(*parts)
    coefficient, rest = base.as_coeff_Mul()
    factors: list[tuple[Expr, Expr]] = []
    unsigned = []
    for factor in sympy.Mul.make_args(rest) if rest != 1 else ():
        inner, power = factor.as_base_exp()
        sign = signs.sign(inner) if power.is_Integer else 1
        coefficient *= sign**power if sign < 0 else 1
        if not sign and power.is_odd:
            unsigned.append(len(factors))
        factors.append((sign * inner if sign else sympy.Abs(inner) if power.is_even else inner, power))
    if coefficient < 0 and unsigned:
        inner, power = factors[unsigned[-1]]
        factors[unsigned[-1]], coefficient = (-inner, power), -coefficient
    whole = [
        (sympy.Integer(number), sympy.Integer(power))
        for number, power in ((coefficient.p, 1), (coefficient.q, -1))
        if number != 1
    ]
    return whole + factors


def without_bars(expression: Expr, signs: Signs) -> Expr:
    return replaced(expression, sympy.Abs, lambda inner: inner if signs.positive(inner) else sympy.Abs(inner))


@lru_cache(maxsize=8192)
def separated(expression: Expr, signs: Signs) -> Expr:
    """Powers and logarithms of products split over their factors, and absolute values resolved where signs allow."""
    if expression.is_Atom or isinstance(expression, sympy.core.function.AppliedUndef | sympy.Derivative | sympy.Subs):
        return expression
    if isinstance(expression, BOUND):
        body = separated(expression.function, signs.under(expression) if len(expression.limits) == 1 else Signs())
        return build.rebuilt(expression, (body, *expression.limits))
    expression = build.rebuilt(expression, [separated(argument, signs) for argument in expression.args])
    if (
        expression.is_Pow
        and not expression.exp.is_Integer
        and not expression.base.is_Symbol
        and not expression.base.is_Integer
    ):
        return build.product(
            *(
                build.power(base, build.product(power, expression.exp))
                for base, power in _positive_factors(expression.base, signs)
            )
        )
    if isinstance(expression, sympy.log):
        return build.total(
            *(build.product(power, _log(base, signs)) for base, power in _positive_factors(expression.args[0], signs))
        )
    if isinstance(expression, sympy.Abs):
        return build.product(
            *(_absolute(factor, signs) for factor in sympy.Mul.make_args(factored(expression.args[0])))
        )
    return expression


def _log(base: Expr, signs: Signs) -> Expr:
    if isinstance(base, sympy.Product):
        return sympy.Sum(separated(build.log(base.function), signs.under(base)), *base.limits)
    return build.log(base)


def joined_logarithms(total: Expr, *variables: Expr) -> Expr:
    """A sum with each logarithm once, and those that are free of the variables joined where they share a factor."""
    scales: dict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    others = []
    for term in sympy.Add.make_args(total):
        logarithms = [factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.log)]
        if len(logarithms) == 1:
            scales[logarithms[0]] += term / logarithms[0]
        else:
            others.append(term)
    constants: dict[Expr, Expr] = defaultdict(lambda: sympy.S.One)
    for logarithm, scale in scales.items():
        if has(logarithm, *variables):
            others.append(scale * logarithm)
        else:
            constants[scale] *= logarithm.args[0]
    return build.total(*others, *(scale * build.log(argument) for scale, argument in constants.items()))


def _absolute(factor: Expr, signs: Signs) -> Expr:
    return sign * factor if (sign := signs.sign(factor)) else sympy.Abs(factor)


@lru_cache(maxsize=4096)
def as_gammas(expression: Expr) -> Expr:
    """Factorials as gamma functions, and those whose arguments differ by whole numbers by Γ(a+1) = aΓ(a)."""
    if not has(expression, sympy.gamma, sympy.factorial, sympy.binomial):
        return expression

    def gamma(argument: Expr) -> Expr:
        return symbolic.gamma(argument, bound=300)

    def choose(n: Expr, k: Expr) -> Expr:
        if k.is_Integer and k <= _MOST_SHIFTS:
            return build.product(*(n - step for step in range(k))) / sympy.factorial(k)
        return gamma(n + 1) / gamma(k + 1) / gamma(n - k + 1)

    expression = replaced(replaced(expression, sympy.factorial, lambda n: gamma(n + 1)), sympy.binomial, choose)
    shifted = {}
    least: dict[tuple[Expr, Expr], Expr] = {}
    parts = [(*expanded(found.args[0]).as_coeff_Add(), found) for found in atoms(expression, sympy.gamma)]
    for offset, rest, found in sorted(parts, key=lambda part: part[0]):
        if offset - least.setdefault((rest, offset % 1), offset) > _MOST_SHIFTS:
            least[rest, offset % 1] = offset
        start = least[rest, offset % 1]
        shifted[found] = gamma(rest + start) * build.product(*(rest + start + k for k in range(offset - start)))
    return build.put(expression, {old: new for old, new in shifted.items() if new != old})
