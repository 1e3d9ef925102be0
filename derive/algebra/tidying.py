"""The form in which a result is quoted."""

from functools import lru_cache
from itertools import combinations

import sympy

from derive.algebra.expansion import expanded, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import BOUND, as_gammas, gathered, separated
from derive.algebra.ink import size
from derive.meaning import build, symbolic
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Held, Mean, Ranked, Variance, release
from derive.meaning.signs import Signs


@lru_cache(maxsize=4096)
def tidy(expression: Expr, signs: Signs) -> Expr:
    expression = release(expression)
    if expression.is_Atom or has(expression, sympy.oo, -sympy.oo, sympy.nan, sympy.zoo):
        return expression
    factorials = has(expression, sympy.factorial, sympy.binomial)
    inner = _tidy_arguments(expression, signs)
    plain = as_gammas(separated(inner, signs))
    candidates = [_squares_joined(_absorbed(gathered(factored(plain)), signs, factorials))]
    if plain.is_Add and size(candidates[0]) > 14:
        candidates.append(build.total(*(_absorbed(gathered(factored(term)), signs, factorials) for term in plain.args)))
    if has(candidates[0], sympy.exp, sympy.log) and size(candidates[0]) < 60:
        candidates.append(gathered(expanded(candidates[0])))
    candidates = [_tidy_arguments(candidate, signs) for candidate in candidates]
    factored_form = candidates[0]
    if plain.is_Add and _grows(factored_form) and not _grows(plain):
        # 1 - e^(-x) is not to become (e^x - 1)e^(-x).
        decays = terms_in(plain, *atoms(plain, sympy.exp))
        candidates[0] = build.total(*(decay * factored(scale) for decay, scale in decays.items()))
    # A tie, or nearly, goes to the factored form.
    return min([*candidates, gathered(inner)], key=lambda candidate: size(candidate) - 3 * (candidate is factored_form))


def _grows(expression: Expr) -> bool:
    return has(expression, sympy.E) or any(
        not found.exp.could_extract_minus_sign() for found in atoms(expression, sympy.exp)
    )


@lru_cache(maxsize=4096)
def _tidy_arguments(expression: Expr, signs: Signs) -> Expr:
    if expression.is_Atom or isinstance(
        expression, (*BOUND, Mean, Variance, Ranked, Held, sympy.core.function.AppliedUndef)
    ):
        return expression
    if isinstance(expression, sympy.exp) or (expression.is_Pow and not expression.exp.is_Rational):
        base, exponent = expression.as_base_exp()
        exponent = min((exponent, expanded(exponent), factored(exponent)), key=size)
        base = min((base, factored(base)), key=size) if base.is_Add else base
        return build.power(base, exponent)
    return build.rebuilt(expression, [_tidy_arguments(argument, signs) for argument in expression.args])


def _absorbed(product: Expr, signs: Signs, factorials: bool) -> Expr:
    """aΓ(a) as Γ(a+1) again, and as a factorial where the argument is whole."""
    coefficient, rest = product.as_coeff_Mul()
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(gathered(rest)))
    if not any(isinstance(base, sympy.gamma) for base in powers):
        return product
    for found in [base for base in powers if isinstance(base, sympy.gamma)]:
        argument, power = found.args[0], powers.pop(found)
        while powers.get(argument) == power:
            del powers[argument]
            argument += 1
        whole = factorials and signs.is_integer(argument)
        found = sympy.factorial(argument - 1, evaluate=False) if whole else symbolic.gamma(argument)
        powers[found] = powers.get(found, 0) + power
    return build.product(coefficient, *(build.power(base, power) for base, power in powers.items()))


def _squares_joined(product: Expr) -> Expr:
    """(a + b)(a - b) as a² - b²."""
    coefficient, rest = product.as_coeff_Mul()
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(rest)]
    binomials = [(base, power) for base, power in pairs if base.is_Add and len(base.args) == 2 and power.is_Integer]
    for (first, power), (second, other) in combinations(binomials, 2):
        if power == other and len(binomials) == 2 and len((joined := expanded(first * second)).args) == 2:
            rest = rest / first**power / second**power * joined**power
            return (
                sympy.Mul(coefficient, rest, evaluate=False) if rest.is_Add and coefficient != 1 else coefficient * rest
            )
    return product
