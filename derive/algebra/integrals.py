"""The next move on a definite integral, chosen so that the moves after it reach a value."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import sympy

from derive.algebra import growth, kernels
from derive.algebra.expansion import linear, polynomial, terms_in
from derive.algebra.factoring import Masks, factored
from derive.algebra.forms import gathered, separated
from derive.algebra.moves import Diverges, Move
from derive.algebra.normal import is_zero
from derive.algebra.substitutions import split_integrand, substitutions
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Bracket, Expr, Held
from derive.meaning.signs import Signs

_DEPTH = 4
_SHORT_POLYNOMIAL = 6
_HIGH_POWER = 40


@lru_cache(maxsize=2048)
def pull_constants(operation: Expr, signs: Signs) -> Move | None:
    x = operation.limits[0][0]
    constant, varying = split_integrand(operation.function, x, signs.under(operation))
    if varying == operation.function:
        return None
    return Move(
        build.product(constant, build.rebuilt(operation, (varying, *operation.limits))),
        "take out the constant" if constant != 1 else "collect powers",
    )


@lru_cache(maxsize=4096)
def next_move(integral: Expr, signs: Signs, depth: int = _DEPTH) -> Move | None:
    if move := _plain_move(integral, signs):
        # The test for divergence is slow, and is met again on the way to a value.
        if _finishes(move, signs, depth):
            return move
        growth.refuse_divergent(integral, signs)
        return None
    growth.refuse_divergent(integral, signs)
    # A high power would multiply out to more terms than anyone could read.
    if kernels.shape_of(integral.function, integral.limits[0][0]).power.as_coeff_Add()[0] > _HIGH_POWER:
        if part := kernels.incomplete(integral, signs):
            return part
    # The shortest way first, so that following the moves one by one cannot go round in a circle.
    moves = (move for rest in range(depth) for move in _indirect(integral, signs) if _finishes(move, signs, rest))
    return next(moves, None) or (kernels.incomplete(integral, signs) if depth == _DEPTH else None)


@lru_cache(maxsize=2048)
def _plain_move(integral: Expr, signs: Signs) -> Move | None:
    try:
        return pull_constants(integral, signs) or _direct(integral, signs)
    except Diverges:
        # This gives the better reason.
        growth.refuse_divergent(integral, signs)
        raise


def _finishes(move: Move, signs: Signs, depth: int) -> bool:
    for quantity in move.needs:
        signs = signs.given(quantity)
    try:
        return all(next_move(part, signs, depth) for part in atoms(move.result, sympy.Integral)) and all(
            between_limits(part, signs) for part in atoms(move.result, Bracket)
        )
    except Diverges:
        # A part may diverge where the whole does not.
        return False


def _direct(integral: Expr, signs: Signs) -> Move | None:
    x, lower, upper = integral.limits[0]
    if lower == upper or integral.function == 0:
        return Move(sympy.S.Zero, "the range is empty")
    is_bounded = not any(has(end, sympy.oo, -sympy.oo) for end in (lower, upper))
    coefficients = polynomial(integral.function, x) if is_bounded and not integral.function.has(1 - x) else None
    if coefficients is not None and len(coefficients) <= _SHORT_POLYNOMIAL:
        return kernels.by_antiderivative(integral, signs)
    return (
        kernels.known_kernel(integral, signs)
        or kernels.normal_kernel(integral, signs)
        or kernels.as_binomial_tails(integral)
    )


def _indirect(integral: Expr, signs: Signs) -> Iterator[Move]:
    early = (_by_linearity,) * (integral.limits[0][1] == 0)
    for way in (_at_kinks, _by_antiderivative, *early):
        yield from _moves(way, integral, signs)
    yield from substitutions(integral, signs)
    for way in (_by_linearity, _by_symmetry, _by_partial_fractions):
        yield from _moves(way, integral, signs)


@lru_cache(maxsize=4096)
def _moves(way: Callable[[Expr, Signs], Iterator[Move]], integral: Expr, signs: Signs) -> tuple[Move, ...]:
    return tuple(way(integral, signs))


def _by_antiderivative(integral: Expr, signs: Signs) -> Iterator[Move]:
    x, lower, upper = integral.limits[0]
    body, inside = integral.function, signs.under(integral)
    if not (lower.is_infinite and upper.is_infinite or (lower, upper) == (0, sympy.oo)) or not has(body, sympy.exp):
        if not any(inside.positive(p - lower) and inside.positive(upper - p) for p in growth.poles(body, x)):
            yield from filter(None, [kernels.by_antiderivative(integral, signs)])


def _by_symmetry(integral: Expr, signs: Signs) -> Iterator[Move]:
    (x, lower, upper), body = integral.limits[0], integral.function
    if lower == -upper and (upper.is_infinite or not has(body, sympy.exp)):
        half, mirrored = build.operation(sympy.Integral, body, (x, 0, upper)), build.put(body, {x: -x})
        if is_zero(mirrored - body, signs):
            yield Move(2 * half, "the integrand is even")
        elif is_zero(mirrored + body, signs) and next_move(half, signs, 2):
            yield Move(sympy.S.Zero, "the integrand is odd")


def _by_partial_fractions(integral: Expr, signs: Signs) -> Iterator[Move]:
    (x, lower, upper), body = integral.limits[0], integral.function
    if body.is_rational_function(x):
        masks = Masks("apart")
        fractions = masks.show(sympy.apart(masks.hide(body), x))
        if fractions != body and fractions.is_Add:
            found = [kernels.antiderivative(factored(term), x, signs.under(integral)) for term in fractions.args]
            if all(found):
                primitive = build.total(*(part[0] for part in found if part))
                yield Move(Bracket(primitive, x, lower, upper), "integrate the partial fractions")


def _at_kinks(integral: Expr, signs: Signs) -> Iterator[Move]:
    x, lower, upper = integral.limits[0]
    for found in sorted(atoms(integral.function, sympy.Abs), key=sympy.default_sort_key):
        line = linear(found.args[0], x)
        kink = factored(-line[0] / line[1]) if line else None
        if (
            line
            and (lower.is_infinite or signs.nonnegative(kink - lower))
            and (upper.is_infinite or signs.nonnegative(upper - kink))
        ):
            halves = [(x, lower, kink), (x, kink, upper)]
            parts = [sympy.Integral(separated(integral.function, signs.between(*half)), half) for half in halves]
            yield Move(build.total(*parts), "split the range at $#1 = #2$", (x, kink))


def _by_linearity(operation: Expr, signs: Signs) -> Iterator[Move]:
    x, lower, upper = operation.limits[0]
    kept = [
        f for f in sympy.Mul.make_args(operation.function) if f.as_base_exp()[0] == 1 - x and (lower, upper) == (0, 1)
    ]
    terms = terms_in(build.quotient(operation.function, build.product(*kept)), x)
    if len(terms) > 1:
        parts = [
            build.product(constant, build.rebuilt(operation, (gathered(build.product(term, *kept)), *operation.limits)))
            for term, constant in terms.items()
        ]
        yield Move(build.total(*parts), "multiply out, and integrate term by term")


@lru_cache(maxsize=1024)
def between_limits(bracket: Expr, signs: Signs) -> Move | None:
    primitive, x, lower, upper = bracket.args
    inside = signs.between(x, lower, upper)
    top, bottom = (growth.limit(primitive, x, end, inside) for end in (upper, lower))
    if top is None or bottom is None:
        return None
    return Move(Held(build.difference(top[0], bottom[0])), "put in the limits", needs=top[1] + bottom[1])
