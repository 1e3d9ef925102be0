"""Changes of variable that may turn an integrand into a known kernel."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import sympy

from derive.algebra import growth
from derive.algebra.expansion import expanded, linear, polynomial, split, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import gathered, separated
from derive.algebra.kernels import shape_of
from derive.algebra.moves import Move
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, replaced, symbol
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative

# The new variable in terms of the old, and the old in terms of the new.
Change = tuple[Expr, Expr]


def fresh_symbol(letters: str, *expressions: Expr, signs: Signs) -> Expr:
    taken = {
        found.name for e in (*expressions, *(known for known, _ in signs.known)) for found in atoms(e, sympy.Symbol)
    }
    return symbol(
        next(letter for letter in (*letters, *(f"{letters[0]}_{k}" for k in range(1, 99))) if letter not in taken)
    )


def substitutions(integral: Expr, signs: Signs) -> Iterator[Move]:
    x, lower, upper = integral.limits[0]
    normal = len(polynomial(shape_of(integral.function, x).exponent, x) or ()) == 3 and lower.is_infinite
    u = fresh_symbol("zuvw" if normal else "uvwts", integral, signs=signs)
    for forward, backward in _candidates(integral, u, signs):
        if forward != x and (result := substituted(integral, u, forward, backward, signs)) is not None:
            yield Move(result, "put $#1 = #2$", (u, forward))


@lru_cache(maxsize=1024)
def substituted(integral: Expr, u: Expr, forward: Expr, backward: Expr, signs: Signs) -> Expr | None:
    x, lower, upper = integral.limits[0]
    direction = signs.under(integral).sign(factored(derivative(forward, x)))
    ends = [image(forward, x, end, signs) for end in (lower, upper)][:: direction or 1]
    if not direction or None in ends:
        return None
    inside = signs.between(u, ends[0], ends[1])
    body = build.product(build.put(integral.function, {x: backward}), direction * derivative(backward, u))
    constant, varying = split_integrand(_simplified(body, u, inside), u, inside)
    return build.product(constant, build.operation(sympy.Integral, varying, (u, *ends)))


def _simplified(body: Expr, u: Expr, signs: Signs) -> Expr:
    body = separated(body, signs)
    body = replaced(
        body,
        sympy.exp,
        lambda exponent: build.exp(build.total(*(tidy(c, signs) * t for t, c in terms_in(exponent, u).items()))),
    )
    return separated(body, signs)


@lru_cache(maxsize=2048)
def split_integrand(body: Expr, x: Expr, signs: Signs) -> tuple[Expr, Expr]:
    """The constant factor of an integrand or a summand, and the rest with like powers gathered."""
    factors = []
    for factor in sympy.Mul.make_args(separated(body, signs)):
        base, power = factor.as_base_exp()
        if isinstance(factor, sympy.exp) and (times := terms_in(power, x).get(build.log(x))) is not None:
            factors += [x**times, build.exp(expanded(power - times * build.log(x)))]
        elif base.is_Add and has(base, x) and power.is_Integer and not isinstance(factor, sympy.exp):
            for part in sympy.Mul.make_args(
                sympy.factor_terms(base) if polynomial(base, x) and len(base.args) > 2 else factored(base)
            ):
                inner, own = part.as_base_exp()
                turned = inner.is_Add and own.is_Integer and signs.sign(inner) < 0
                factors += [(-1) ** (own * power), (-inner) ** (own * power)] if turned else [part**power]
        else:
            factors.append(factor)
    constant, varying = split(body if tuple(factors) == body.args else build.product(*factors), x)
    varying = gathered(varying)
    for factor in atoms(varying, sympy.exp) & set(sympy.Mul.make_args(varying)):
        offset, rest = factor.args[0].as_independent(x, as_Add=True)
        if offset != 0 and not any(
            power.is_negative and has(base, sympy.exp) for base, power in varying.as_powers_dict().items()
        ):
            constant, varying = constant * build.exp(offset), varying / factor * build.exp(rest)
    for factor in atoms(varying, sympy.exp) & set(sympy.Mul.make_args(varying)):
        like: dict[Expr, Expr] = defaultdict(int)
        for term in sympy.Add.make_args(factor.args[0]):
            scale, part = split(term, x)
            like[part] += scale
        if (exponent := build.total(*(build.product(scale, part) for part, scale in like.items()))) != factor.args[0]:
            varying = build.put(varying, {factor: build.exp(exponent)})
    more, varying = split(varying, x)
    return gathered(build.product(constant, more)), varying


def image(forward: Expr, x: Expr, end: Expr, signs: Signs) -> Expr | None:
    """Where a monotone change of variable takes an end of the range."""
    if not has(forward, x):
        return forward
    if forward == x:
        return end
    if isinstance(forward, sympy.log | sympy.exp):
        inner = image(forward.args[0], x, end, signs)
        return (
            None
            if inner is None
            else -sympy.oo
            if inner == 0 and isinstance(forward, sympy.log)
            else forward.func(inner)
        )
    if forward.is_Pow and has(forward.exp, x):
        return image(sympy.exp(forward.exp * build.log(forward.base), evaluate=False), x, end, signs)
    if forward.is_Pow:
        inner, sign = image(forward.base, x, end, signs), signs.sign(forward.exp)
        if inner == -sympy.oo and forward.exp.is_Integer:
            return inner**forward.exp
        if inner in (0, sympy.oo):
            return None if not sign else sympy.S.Zero if (inner == 0) == (sign > 0) else sympy.oo
        return None if inner is None else inner**forward.exp
    constant, varying = forward.as_independent(x, as_Add=bool(forward.is_Add))
    if varying == forward:
        value = None if end.is_infinite else tidy(build.put(forward, {x: end}), signs)
        found = growth.limit(forward, x, end, signs) if value is None or value is sympy.nan else (value, ())
        if found is None and (power := growth.order(forward, x, end, signs)) is not None and signs.positive(power):
            return signs.sign(forward) * sympy.oo if signs.sign(forward) else sympy.zoo
        return None if found is None else found[0]
    inner = image(varying, x, end, signs)
    if inner is sympy.zoo:
        return inner
    if inner is None or not inner.is_infinite:
        return None if inner is None else tidy(separated(forward.func(constant, inner), signs), signs)
    return inner if forward.is_Add else signs.sign(constant) * inner if signs.sign(constant) else None


def _candidates(integral: Expr, u: Expr, signs: Signs) -> Iterator[Change]:
    x, lower, upper = integral.limits[0]
    body = integral.function
    shape = shape_of(body, x)
    square = polynomial(shape.exponent, x)
    if lower.is_infinite and upper.is_infinite and square and len(square) == 3:
        spread = tidy(sympy.sqrt(-1 / (2 * square[2])), signs)
        centre = tidy(square[1] * spread**2, signs)
        yield (x - centre) / spread, centre + spread * u
    if lower.is_infinite and upper.is_infinite:
        yield from _centring(body, x, u)
    for found in sorted(atoms(body, sympy.log), key=sympy.default_sort_key):
        if (line := linear(found.args[0], x)) and (lower == 0 or line[0] == 0):
            origin = next((end for end in (lower, upper) if not end.is_infinite and line[0] + line[1] * end != 0), None)
            level = 1 if origin is None else line[0] + line[1] * origin
            sign = -1 if origin == upper else 1
            yield sign * build.log(found.args[0] / level), (level * build.exp(sign * u) - line[0]) / line[1]
    if lower == 0:
        sums = [
            next(iter(terms.items())) for base in shape.others if len(terms := _varying_over_constant(base, x)) == 1
        ]
        for term, scale in [*terms_in(-shape.exponent, x).items(), *sums]:
            base, power = term.as_base_exp()
            if base == x and (sign := signs.sign(scale)):
                yield sign * scale * term, (u / (sign * scale)) ** (1 / power)
            elif base == x:
                yield term, u ** (1 / power)
    if not lower.is_infinite:
        yield (
            (x - lower, u + lower)
            if upper.is_infinite
            else ((x - lower) / (upper - lower), lower + (upper - lower) * u)
        )
        if upper.is_infinite and signs.positive(lower):
            yield lower / x, lower / u
    elif not upper.is_infinite:
        yield upper - x, upper - u
    for found in sorted({part for base in (*shape.others, shape.exponent) for part in atoms(base, sympy.exp)}, key=str):
        if line := linear(found.args[0], x):
            yield found, (build.log(u) - line[0]) / line[1]


def _varying_over_constant(base: Expr, x: Expr) -> dict[Expr, Expr]:
    """c + d x^k as {x^k: d/c}."""
    terms = terms_in(base, x)
    constant = terms.pop(sympy.S.One, None)
    return {term: scale / constant for term, scale in terms.items()} if constant is not None else {}


def _centring(body: Expr, x: Expr, u: Expr) -> Iterator[Change]:
    """On the whole line, a variable about the point that the integrand is built around."""
    for part in sympy.preorder_traversal(body):
        coefficients = polynomial(part, x) if part.is_Add else None
        if (
            coefficients
            and len(coefficients) in (2, 3)
            and not any(
                part == f.as_base_exp()[0] and f.as_base_exp()[1].is_positive for f in sympy.Mul.make_args(body)
            )
        ):
            centre = factored(-coefficients[-2] / (coefficients[-1] * (len(coefficients) - 1)))
            yield x - centre, u + centre
