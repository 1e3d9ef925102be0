"""The joint law of abstract variables in a world: a mixture of laws under each of which they are independent.

A margin of such a mixture is found by leaving factors out, so every density, joint or conditional, costs a few
multiplications, and all of them agree with one another.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, TypeVar

from mpmath import mp, mpf

from derive.judge import analysis
from derive.judge.arithmetic import NIL, UNIT, Function, Number, Undefined, Unsure, Values, real, whole
from derive.judge.matrices import first_entry
from derive.meaning.shapes import factors_of
from derive.meaning.spaces import Joint, Space
from derive.meaning.term import ONE, Term, combined

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

_MOST_COUNTS = 200
_SPACINGS = (1, 0.25, 1.5, 0.5, 3)
Found = TypeVar("Found")


def _remembered(evaluator: Evaluator, key: tuple[object, ...], compute: Callable[[], Found]) -> Found:
    """While equations are being solved the world's numbers still move, so nothing outlasts one evaluation."""
    store = evaluator.world.tables if evaluator.world.is_settled else evaluator.tables
    key = (*key, mp.prec)
    if key not in store:
        store[key] = compute()
    return store[key]


def _ends(evaluator: Evaluator, space: Space) -> tuple[Number, Number]:
    return evaluator.value(space.lower, {}), evaluator.value(space.upper, {})


def points(evaluator: Evaluator, space: Space) -> tuple[list[Number], Number]:
    """The points of a finite space, and the weight of each."""

    def compute() -> tuple[list[Number], Number]:
        world, (lower, upper) = evaluator.world, _ends(evaluator, space)
        count = 5 if world.style.negative > 0.5 else 4
        if space.kind in ("counts", "items"):
            last = whole(lower) + count - 1 if mp.isinf(upper) else whole(upper)
            if not 0 <= last - lower < _MOST_COUNTS:
                raise Undefined
            span = range(whole(lower), last + 1)
            return [real(world.item(space.name, (k,))) if space.kind == "items" else mpf(k) for k in span], UNIT
        # Discrete variables share a lattice, so that the sum of two is on it.
        spacing = real(world.choice("spacing#" if space.kind == "masses" else f"{space.name}#spacing", _SPACINGS))
        spacing /= 8 if world.style.sizes[1] < 1 else 1
        weight = UNIT if space.kind == "masses" else real(world.choice(f"{space.name}#weight", (0.125, 0.5, 3, 7)))
        if mp.isfinite(lower) and mp.isfinite(upper):
            shift = real(world.choice(f"{space.name}#start", (0.25, 0.5, 0.75)))
            return [lower + (upper - lower) * (k + shift) / count for k in range(count)], weight
        if mp.isfinite(lower) or mp.isfinite(upper):
            steps = [(k + 1) * spacing for k in range(count)]
            return [lower + step if mp.isfinite(lower) else upper - step for step in steps], weight
        start = real(world.choice(f"{space.name}#start", (-4, -2, -1) if world.style.negative else (1, 2, 3)))
        return [(start + k) * spacing for k in range(count)], weight

    return _remembered(evaluator, (space,), compute)


def _factor(evaluator: Evaluator, law: str, space: Space, component: tuple[int, ...]) -> Function:
    """One variable's density under one component of the mixture."""

    def compute() -> Function:
        centre, width = (real(evaluator.world.free(f"{space.name}#{law}{component}{k}", 1, 4)) for k in range(2))
        if space.kind == "line":
            lower, upper = _ends(evaluator, space)
            return _bell(lower, upper, centre - 2, (width + 2) / 4)
        nodes, weight = points(evaluator, space)
        evaluator.work.add(len(nodes))
        return _hump(tuple(nodes), weight, centre, width, space.kind in ("masses", "counts"), mp.prec)

    return _remembered(evaluator, (law, space, component), compute)


# While equations are being solved, most factors stay as they were from one evaluation to the next.
@lru_cache(maxsize=512)
def _hump(
    nodes: tuple[Number, ...], weight: Number, centre: Number, width: Number, is_discrete: bool, bits: int
) -> Function:
    """A density of total mass 1 over some weighted points."""
    scale = 3 / (nodes[-1] - nodes[0]) if nodes[-1] != nodes[0] else UNIT
    floor, peak = width / 4, nodes[0] * scale + centre - 1

    def shape(x: Number) -> Number:
        return 1 / (floor + (x * scale - peak) ** 2)

    heights = list(map(shape, nodes))
    total = weight * mp.fsum(heights)
    table = {node: height / total for node, height in zip(nodes, heights, strict=True)}

    def density(x: Number) -> Number:
        if (mass := table.get(x)) is not None:
            return mass
        if is_discrete:
            return next((mass for node, mass in table.items() if mp.almosteq(node, x, 1e-18, 1e-18)), NIL)
        return shape(x) / total

    return density


def _bell(lower: Number, upper: Number, centre: Number, spread: Number) -> Function:
    """A normal density, carried onto an interval by a smooth rising map that leaves its tails light.

    Given two ends in place of a point, it returns the mass between them.
    """
    height, rate = 1 / (spread * mp.sqrt(2 * mp.pi)), -1 / (2 * spread**2)
    ends = [end for end in (lower, upper) if mp.isfinite(end)]
    origin = ends[0] if ends else NIL

    def below(x: Number) -> Number:
        if not lower < x < upper:
            return UNIT if x >= upper else NIL
        score = (x - origin - centre + mp.fsum(1 / (end - x) for end in ends)) / spread
        return mp.ncdf(score) if abs(score) < 1e4 else UNIT * (score > 0)

    def density(x: Number) -> Number:
        if type(x) is tuple:
            return below(x[1]) - below(x[0])
        if ends and not lower < x < upper:
            return NIL
        place, slope = x - origin - centre, UNIT
        for end in ends:
            place, slope = place + 1 / (end - x), slope + 1 / (end - x) ** 2
        exponent = rate * place * place
        return height * slope * mp.exp(exponent) if exponent > -1e9 else NIL

    return density


def _mixture(evaluator: Evaluator, joint: Joint, spaces: tuple[Space, ...]) -> list[tuple[Number, list[Function]]]:
    """Each component's weight and factors. An independent variable has a hidden coin to itself; the rest see all."""

    def compute() -> list[tuple[Number, list[Function]]]:
        apart = joint.apart
        sides = [range(2)] * len(apart) if apart else [range(1 if apart is None else 3)]
        chances = [
            [real(evaluator.world.free(f"#{joint.name}{c}.{k}", 1, 3)) for k in side] for c, side in enumerate(sides)
        ]
        found = []
        for tosses in product(*sides):
            weight = mp.fprod(odds[k] / mp.fsum(odds) for odds, k in zip(chances, tosses, strict=True))
            seen = [(tosses[apart.index(s.name)],) if apart and s.name in apart else tosses for s in spaces]
            found.append((weight, [_factor(evaluator, joint.name, *pair) for pair in zip(spaces, seen, strict=True)]))
        return found

    return _remembered(evaluator, (joint.name, joint.apart, spaces), compute)


def density(evaluator: Evaluator, term: Term, values: Values) -> Number:
    count, joint = len(term.args) // 2, term.data
    if joint.outcomes > count:
        raise Unsure("a density that names one variable twice is not computed")
    arguments = [first_entry(evaluator.value(argument, values)) for argument in term.args[:count]]
    evaluator.work.add(count)
    whole_mass = given_mass = NIL
    for mass, factors in _mixture(evaluator, joint, tuple(space.data for space in term.args[count:])):
        for k in range(joint.outcomes, count):
            mass *= factors[k](arguments[k])
        given_mass += mass
        for k in range(joint.outcomes):
            mass *= factors[k](arguments[k])
        whole_mass += mass
    if not given_mass:
        raise Undefined
    return whole_mass / given_mass


def over(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """The integral over all of a space."""
    body, space = term.args[0], term.args[1].data
    if space.kind == "line":
        return integral(evaluator, Term("int", (body, space.lower, space.upper), term.data), values)
    nodes, weight = points(evaluator, space)
    evaluator.work.add(len(nodes) * 3)
    return sum((evaluator.value(body, {**values, term.data: node}) for node in nodes), NIL) * weight


def integral(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """Where the integrand is an abstract density, cut off by events, its mass is known; else by quadrature."""
    variable, factors = term.data, factors_of(term.args[0])
    moving = [part for part in factors if variable in part.free and part.op not in ("cmp", "and", "or", "not")]
    if len(moving) != 1 or not _is_density_of(moving[0], variable):
        return analysis.integral(evaluator, term, values)
    lower, upper = (evaluator.value(end, values) for end in term.args[1:])
    rest = combined("mul", [ONE, *(part for part in factors if part is not moving[0])])
    rest = evaluator.fold(rest, values, evaluator.live(variable))
    inside = analysis.kinks(evaluator, rest, variable, values, min(lower, upper), max(lower, upper))
    cuts = [lower, *(inside if lower < upper else inside[::-1]), upper]
    evaluator.approximate = True
    evaluator.work.add(40)
    return mp.fsum(
        evaluator.value(rest, {**values, variable: _between(*sorted(piece))})
        * evaluator.value(moving[0], {**values, variable: piece})
        for piece in zip(cuts, cuts[1:], strict=False)
    )


def _is_density_of(term: Term, variable: str) -> bool:
    places = [k for k, argument in enumerate(term.args) if variable in argument.free]
    if term.op != "joint" or len(places) != 1 or places[0] >= term.data.outcomes or term.args[places[0]].op != "sym":
        return False
    return bool(term.args[len(term.args) // 2 + places[0]].data.kind == "line")


def _between(low: Number, high: Number) -> Number:
    if mp.isinf(low):
        return NIL if mp.isinf(high) else high - 1
    return low + 1 if mp.isinf(high) else (low + high) / 2


def point(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """One of the points of a space; which one depends on a symbol's value."""
    nodes, _ = points(evaluator, term.args[1].data)
    return nodes[int(abs(evaluator.value(term.args[0], values)) * 5003.3) % len(nodes)]


def member(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """Whether a point lies in a set of which nothing is known."""
    if evaluator.depth:
        raise Unsure("the set is not described; its members would settle the step")
    place = mp.nstr(evaluator.value(term.args[0], values), 12)
    return real(evaluator.world.choice(f"{term.data}#has {place}", (0, 1)))
