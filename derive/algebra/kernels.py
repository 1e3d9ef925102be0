"""The integrals that a statistician knows at sight: gamma, beta and normal kernels, and plain antiderivatives."""

from dataclasses import dataclass, field
from math import perm

import sympy

from derive.algebra.expansion import linear, polynomial, split, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import gathered, separated
from derive.algebra.moves import Diverges, Move
from derive.algebra.tidying import tidy
from derive.meaning import build, symbolic
from derive.meaning.contents import atoms, has
from derive.meaning.held import Bracket, Expr, Held, NormalQuantile, Phi, symbol
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative

_ZERO = sympy.S.Zero
_MOST_MULTIPLIED = 6
STANDARDISE = "standardise"


@dataclass
class Shape:
    """An integrand as x^power · log(x)^logs · exp(exponent) · the other powers."""

    power: Expr = _ZERO
    logs: Expr = _ZERO
    exponent: Expr = _ZERO
    others: dict[Expr, Expr] = field(default_factory=dict)


def shape_of(integrand: Expr, x: Expr) -> Shape:
    shape = Shape()
    for factor in sympy.Mul.make_args(integrand) if integrand != 1 else ():
        base, power = factor.as_base_exp()
        if not has(base, x):
            shape.exponent += power if base is sympy.E else power * build.log(base)
        elif base == x and not has(power, x):
            shape.power += power
        elif isinstance(base, sympy.log) and base.args[0] == x and power.is_Integer and power > 0:
            shape.logs += power
        else:
            shape.others[base] = power
    return shape


def _gamma(argument: Expr) -> Expr:
    return sympy.gamma(argument, evaluate=False)


def _converging(signs: Signs, *required: Expr) -> tuple[Expr, ...]:
    if any(signs.nonnegative(-quantity) for quantity in required):
        raise Diverges("a shape or rate of the kernel is not positive")
    return tuple(quantity for quantity in required if not signs.positive(quantity))


def _gamma_value(a: Expr, b: Expr) -> Expr:
    return build.quotient(_gamma(a), build.power(b, a)) if a != 1 else build.power(b, -1)


def _beta_value(a: Expr, b: Expr) -> Expr:
    return build.quotient(build.product(_gamma(a), _gamma(b)), _gamma(a + b))


def known_kernel(integral: Expr, signs: Signs) -> Move | None:
    x, lower, upper = integral.limits[0]
    shape = shape_of(integral.function, x)
    if lower != 0 or any(has(power, x) for power in shape.others.values()):
        return None
    # The shape is a letter while the value is differentiated in it.
    a, line = shape.power + 1, linear(shape.exponent, x)
    first = sympy.Symbol("<shape>", positive=True) if shape.logs else a
    if upper == sympy.oo and not shape.others and line and line[0] == 0:
        name, value, second = "gamma", _gamma_value, -line[1]
    elif upper == 1 and shape.exponent == 0 and set(shape.others) == {1 - x}:
        name, value, second = "beta", _beta_value, shape.others[1 - x] + 1
    elif upper == sympy.oo and shape.exponent == 0 and set(shape.others) == {1 + x}:
        name, value, second = "beta", _beta_value, -shape.others[1 + x] - first
    else:
        return None
    needs = _converging(signs, a, build.put(second, {first: a}) if shape.logs else second)
    if shape.logs:
        held = tidy(build.put(value(first, second).diff(first, shape.logs), {first: a}), signs)
        return Move(Held(held), f"differentiate the {name} integral in its shape", needs=needs)
    return Move(Held(value(a, second)), f"the {name} integral", needs=needs)


def normal_kernel(integral: Expr, signs: Signs) -> Move | None:
    x, lower, upper = integral.limits[0]
    shape = shape_of(integral.function, x)
    coefficients = polynomial(shape.exponent, x)
    if not coefficients or len(coefficients) != 3:
        return None
    if (lower, upper) != (-sympy.oo, sympy.oo):
        bare = not (shape.others or shape.power or shape.logs) and signs.positive(-coefficients[2])
        return _standardised(coefficients, lower, upper, signs) if bare else None
    needs = _converging(signs, -coefficients[2])
    variance = tidy(-1 / (2 * coefficients[2]), signs)
    mean = tidy(coefficients[1] * variance, signs)
    rest = tidy(coefficients[0] + mean**2 / (2 * variance), signs)
    outside = build.product(
        x**shape.power, build.log(x) ** shape.logs, *(base**power for base, power in shape.others.items())
    )
    if rest != 0:
        completed = outside * build.exp(-((x - mean) ** 2) / (2 * variance))
        return Move(build.exp(rest) * sympy.Integral(completed, integral.limits[0]), "complete the square", needs=needs)
    if outside == 1:
        return Move(Held(separated(sympy.sqrt(2 * sympy.pi * variance), signs)), "the normal integral", needs=needs)
    if (mean, variance) != (0, 1) or shape.others or shape.logs or not (shape.power.is_Integer and shape.power > 0):
        return None
    value = _ZERO if shape.power % 2 else sympy.factorial2(shape.power - 1) * sympy.sqrt(2 * sympy.pi)
    return Move(
        Held(value) if value else value, "by parts, to the normal integral" if value else "odd powers integrate to 0"
    )


def _standardised(square: list[Expr], lower: Expr, upper: Expr, signs: Signs) -> Move:
    spread = tidy(sympy.sqrt(-1 / (2 * square[2])), signs)
    centre = tidy(square[1] * spread**2, signs)
    scale = spread * sympy.sqrt(2 * sympy.pi) * build.exp(tidy(square[0] + centre**2 / (2 * spread**2), signs))

    def standard(end: Expr) -> Expr:
        if end.is_infinite:
            return end
        terms = (
            terms_in((end - centre) / spread, *atoms(end, NormalQuantile))
            if has(end, NormalQuantile)
            else {1: (end - centre) / spread}
        )
        return build.total(*(term * tidy(constant, signs) for term, constant in terms.items()))

    return Move(scale * (Phi(standard(upper)) - Phi(standard(lower))), STANDARDISE)


def recognise(kernel: Expr, x: Expr, lower: Expr, upper: Expr) -> tuple[str, tuple[Expr, ...]] | None:
    """The continuous family whose density is a multiple of the kernel, with its arguments. The normal is not tried."""
    shape = shape_of(kernel, x)
    rates = {term: -scale for term, scale in terms_in(shape.exponent, x).items() if term != 1}
    if shape.logs or any(has(power, x) for power in shape.others.values()):
        return None
    if (lower, upper) == (0, 1) and not rates and set(shape.others) <= {1 - x}:
        return "Beta", (shape.power + 1, shape.others.get(1 - x, _ZERO) + 1)
    if shape.others or upper != sympy.oo:
        return None
    if lower == 0 and set(rates) == {x}:
        return "Gamma", (shape.power + 1, rates[x])
    if lower == 0 and set(rates) == {1 / x}:
        return "InverseGamma", (-shape.power - 1, rates[1 / x])
    return ("Pareto", (lower, -shape.power - 1)) if not rates and lower != 0 and not lower.is_infinite else None


def antiderivative(integrand: Expr, x: Expr, signs: Signs) -> tuple[Expr, str] | None:
    """An antiderivative of a sum of powers and of polynomials times exponentials, with the rule's name."""
    whole = _primitive(integrand, x, signs)
    if whole is not None:
        return whole
    parts = [(constant, _primitive(term, x, signs)) for term, constant in terms_in(integrand, x).items()]
    if any(found is None for _, found in parts):
        return None
    return build.total(*(constant * found[0] for constant, found in parts if found)), "integrate term by term"


def _primitive(term: Expr, x: Expr, signs: Signs) -> tuple[Expr, str] | None:
    constant, term = split(term, x)
    base, power = term.as_base_exp() if term != 1 else (x, _ZERO)
    if not has(power, x) and (line := linear(base, x)):
        if power == -1:
            sign = signs.sign(base)
            return constant * build.log(sign * base if sign else sympy.Abs(base)) / line[1], "integrate"
        return build.quotient(
            build.product(constant, build.power(base, power + 1)), line[1] * (power + 1)
        ), "integrate the power"
    if isinstance(term, sympy.sin | sympy.cos) and (line := linear(term.args[0], x)):
        found = sympy.sin(term.args[0]) if isinstance(term, sympy.cos) else -sympy.cos(term.args[0])
        return constant * found / line[1], "integrate"
    if found := _by_chain_rule(term, x, signs):
        return constant * found[0], found[1]
    shape = shape_of(term, x)
    if shape.others:
        return None
    if shape.logs == 1 and shape.exponent == 0 and shape.power != -1:
        raised = x ** (shape.power + 1) / (shape.power + 1)
        return constant * raised * build.log(x) - constant * raised / (shape.power + 1), "integrate by parts"
    line = linear(shape.exponent, x)
    if not line or shape.logs or not (shape.power.is_Integer and 0 <= shape.power <= 40):
        return None
    by_parts = build.total(
        *(
            (-1) ** k * perm(shape.power, k) * x ** (shape.power - k) / line[1] ** (k + 1)
            for k in range(shape.power + 1)
        )
    )
    return build.product(
        constant, factored(by_parts), build.exp(shape.exponent)
    ), "integrate by parts" if shape.power else "integrate"


def _by_chain_rule(term: Expr, x: Expr, signs: Signs) -> tuple[Expr, str] | None:
    """g'(x) times a power or the exponential of g(x), and the arctangent."""
    for factor in sympy.Mul.make_args(term):
        base, power = factor.as_base_exp()
        inner = power if base is sympy.E else base
        if inner == x or not has(inner, x) or (base is not sympy.E and has(power, x)) or linear(inner, x):
            continue
        scale = tidy(term / factor / derivative(inner, x), signs)
        if not has(scale, x):
            outer = factor if base is sympy.E else build.log(base) if power == -1 else base ** (power + 1) / (power + 1)
            return scale * outer, "the chain rule in reverse"
    square = polynomial(1 / term, x) if term.is_Pow and term.exp == -1 else None
    if square and len(square) == 3 and signs.positive(width := tidy(4 * square[0] * square[2] - square[1] ** 2, signs)):
        root = tidy(sympy.sqrt(width), signs)
        return 2 * sympy.atan(tidy((2 * square[2] * x + square[1]) / root, signs)) / root, "the arctangent"
    return None


def incomplete(integral: Expr, signs: Signs) -> Move | None:
    """Part of a gamma, beta or Student integral, by the distribution functions that R calls pgamma, pbeta and pt."""
    x, lower, upper = integral.limits[0]
    base, power = integral.function.as_base_exp()
    square = polynomial(base, x)
    if square and square[1:] == [0, 1] and signs.positive(square[0]) and signs.positive(freedom := -2 * power - 1):
        scale = square[0] ** (-freedom / 2) * sympy.sqrt(sympy.pi) * _gamma(freedom / 2) / _gamma(-power)
        ends = [end * sympy.sqrt(freedom / square[0]) for end in (upper, lower)]
        top, bottom = (
            int(bool(e > 0)) if e.is_infinite and e.is_number else sympy.Function("pt", real=True)(e, freedom)
            for e in ends
        )
        return Move(scale * Held(top - bottom), "Student's distribution function")
    found = recognise(integral.function, x, _ZERO, sympy.oo) or recognise(integral.function, x, _ZERO, sympy.S.One)
    if (
        found is None
        or found[0] not in ("Gamma", "Beta")
        or not all(map(signs.positive, found[1]))
        or not signs.nonnegative(lower)
    ):
        return None
    a, b = found[1]
    is_gamma = found[0] == "Gamma"
    whole = _gamma(a) / b**a if is_gamma else _beta_value(a, b)
    cdf = sympy.Function("pgamma" if is_gamma else "pbeta", real=True)
    top = 1 if upper == (sympy.oo if is_gamma else 1) else cdf(upper, a, b)
    return Move(
        whole * Held(top - (cdf(lower, a, b) if lower != 0 else 0)), f"the {found[0].lower()} distribution function"
    )


def as_binomial_tails(integral: Expr) -> Move | None:
    """Part of a beta integral with whole shapes, where multiplying out would fill the page."""
    x, lower, upper = integral.limits[0]
    found = recognise(integral.function, x, _ZERO, sympy.S.One)
    if (
        found is None
        or not all(shape.is_Integer and shape > 1 for shape in found[1])
        or found[1][1] <= _MOST_MULTIPLIED
    ):
        return None
    if not (lower.is_Rational and upper.is_Rational and 0 <= lower < upper <= 1):
        return None
    (a, b), j = found[1], symbol("j")

    def tail(end: Expr) -> Expr:
        term = sympy.binomial(a + b - 1, j) * end**j * (1 - end) ** (a + b - 1 - j)
        return end if end in (0, 1) else build.operation(sympy.Sum, gathered(term), (j, a, a + b - 1))

    whole = symbolic.gamma(a) * symbolic.gamma(b) / symbolic.gamma(a + b)
    return Move(build.product(whole, Held(tail(upper) - tail(lower))), "by parts, repeatedly")


def by_antiderivative(integral: Expr, signs: Signs) -> Move | None:
    x, lower, upper = integral.limits[0]
    found = antiderivative(integral.function, x, signs.under(integral))
    return Move(Bracket(found[0], x, lower, upper), found[1]) if found else None
