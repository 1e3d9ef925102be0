"""A search for where an inequality, or an identity with a kink such as |u|, fails.

The usual worlds give all symbols one scale, and miss a narrow valley beside a tight bound. What is found here is only a
suspect: the exact trial decides.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

from derive.judge import rough
from derive.judge.draws import STYLES
from derive.judge.rough import Point, closure, is_elementary
from derive.judge.testing import Test, has_kink
from derive.judge.worlds import Key, Premises, World
from derive.meaning.term import ZERO, Term, roots_in, sym

_POOL, _DRAWS, _VALLEYS, _DESCENTS, _MOVES = 100, 500, 40, 6, 80
_LARGEST_TERM, _RESCALINGS = 300, 24
_FINITE = ("sum", "prod", "item", "mean")
_FAR_OUT = next(style for style in STYLES if style.is_extreme)
# Rounding does not reach this far, so a descent may stop.
_CLEARLY_BELOW = -1e-9


def _summands(term: Term) -> list[Term]:
    return [summand for part in term.args for summand in _summands(part)] if term.op == "add" else [term]


class _Search:
    def __init__(self, smaller: Term, larger: Term, conditions: list[Term], integers: frozenset[str]) -> None:
        self.sides = closure(smaller), closure(larger)
        self.terms = [closure(term) for term in (*_summands(larger), *(-term for term in _summands(smaller)))]
        self.conditions = [(condition.free, closure(condition)) for condition in conditions]
        self.names = sorted(smaller.free.union(larger.free, *(condition.free for condition in conditions)))
        self.integers, self.random = integers, Random(0)

    def margin(self, point: Point) -> float:
        """Between -1 and 1, and negative where the inequality fails."""
        low, high = self.sides[0](point), self.sides[1](point)
        return (high - low) / (abs(low) + abs(high))

    def discord(self, point: Point) -> float:
        """The gap, against the size of all the terms. Against a side of 0, mere rounding would look large."""
        terms = [term(point) for term in self.terms]
        return abs(sum(terms)) / sum(map(abs, terms))

    def admits(self, point: Point) -> bool:
        return all(rough.value(holds, point, False) for names, holds in self.conditions if names <= point.keys())

    def tidied(self, name: str, value: float) -> float:
        value = max(-1e6, min(value, 1e6))
        return float(round(value)) if name in self.integers else round(value, 6)

    def pool(self, name: str) -> list[float]:
        sizes = (10 ** self.random.gauss(0.3, self.random.choice((0.6, 1.8))) for _ in range(_POOL))
        values = (self.tidied(name, value) for size in sizes for value in (size, -size, size / (1 + size)))
        return [value for k, value in enumerate(values) if (k % 3 < 2 or k % 4 == 0) and self.admits({name: value})]

    def descended(self, margin: float, point: Point) -> tuple[float, Point]:
        for _ in range(_MOVES * (margin > _CLEARLY_BELOW)):
            stride, together = 10 ** self.random.uniform(-1.7, 0.4), self.random.random() < 0.25
            factor = math.exp(self.random.gauss(0, stride))
            moving = self.names if together else [self.random.choice(self.names)]
            moved = dict(point) | {name: self.tidied(name, point[name] * factor) for name in moving}
            if (found := rough.value(self.margin, moved, math.inf)) < margin and self.admits(moved):
                margin, point = found, moved
        return margin, point

    def gap(self, point: Point) -> float:
        return self.sides[1](point) - self.sides[0](point)

    def in_valley(self, point: Point) -> Point:
        """The point moved along each axis to the bottom of a parabola through the gap. Scaling never finds z + 9 ≈ 0."""
        here = rough.value(self.gap, point)
        for name in self.random.sample(self.names, len(self.names)) * 2:
            x = point[name]
            step = 1 if name in self.integers else abs(x) / 50 + 1e-4
            below, above = (rough.value(self.gap, {**point, name: x + move}) for move in (-step, step))
            if here >= 0 and (bend := below - 2 * here + above) > 0:
                moved = {**point, name: self.tidied(name, x + step * (below - above) / (2 * bend))}
                if (found := rough.value(self.gap, moved)) < here and self.admits(moved):
                    point, here = moved, found
        return point

    def drawn(self, count: int) -> list[Point]:
        pools = {name: self.pool(name) for name in self.names}
        if not pools or not all(pools.values()):
            return []
        columns = [self.random.choices(pool, k=count) for pool in pools.values()]
        return [dict(zip(pools, row, strict=True)) for row in zip(*columns, strict=True)]

    def furthest_apart(self) -> Point | None:
        """For an identity. Where that holds the margin is flat, so there is no slope to follow."""
        margins = ((-rough.value(self.discord, point, 0), point) for point in self.drawn(_DRAWS * 4))
        apart = sorted((pair for pair in margins if pair[0] < _CLEARLY_BELOW), key=lambda pair: pair[0])
        return next((point for _, point in apart if self.admits(point)), None)

    def worst(self) -> Point | None:
        points = self.drawn(_DRAWS)
        points += map(self.in_valley, points[:_VALLEYS])
        ranked = sorted(((rough.value(self.margin, p, math.inf), p) for p in points), key=lambda pair: pair[0])
        # The very lowest tend to lie along one asymptote, so the starts thin out down the list.
        starts = list(islice((pair for pair in ranked if self.admits(pair[1])), (_DESCENTS - 1) ** 3 + 1))
        ends = [self.descended(*starts[k**3]) for k in range(_DESCENTS) if k**3 < len(starts)]
        margin, point = min(ends, key=lambda pair: pair[0], default=(0, {}))
        return point if margin < 0 else None


def _searched(smaller: Term, larger: Term, premises: Premises, is_identity: bool = False) -> Iterator[World]:
    """Elementary functions of plain symbols are cheap enough, in floating point, to be searched."""
    facts = premises.setting.facts
    try:
        search = _Search(smaller, larger, list(filter(is_elementary, premises.conditions)), premises.integers)
    except OverflowError:
        return
    if {*facts.variables, *facts.sizes, *facts.data} & set(search.names):
        return
    if point := search.furthest_apart() if is_identity else search.worst():
        world = World(premises, _FAR_OUT, "hunt")
        world.values.update((name, Fraction(repr(value))) for name, value in point.items())
        yield world


def _owner(key: Key) -> str:
    return key[0] if isinstance(key, tuple) else key.partition("@")[0]


def _rescaled(world: World, names: frozenset[str]) -> Iterator[World]:
    """The world with each symbol, list and lawless variable multiplied by a factor of its own."""
    premises, random = world.premises, Random(0)
    facts, bounded = premises.setting.facts, {name for condition in premises.conditions for name in condition.free}
    names |= {name for name, variable in facts.variables.items() if variable.law is None}
    names -= {*premises.integers, *premises.setting.cells, *facts.functions, *facts.data}
    for _ in range(_RESCALINGS):
        factors = {
            name: Fraction(random.choice(("1/30", "1/4", "1", "5", "40", "500")))
            * (1 if name in bounded else random.choice((1, -1)))
            for name in sorted(names)
        }
        other = World(premises, _FAR_OUT, world.seed)
        other.values = {key: value * factors.get(_owner(key), 1) for key, value in world.values.items()}
        yield other


def _as_symbols(term: Term) -> Term:
    return sym(term.data) if term.op == "item" else term.map(_as_symbols)


def _past_listed_kink(world: World, inner: Term, names: frozenset[str]) -> Iterator[World]:
    """For |u(y_i)|: the world with every item of a list at one value, on either side of the kink."""
    premises, flat = world.premises, _as_symbols(inner)
    if not (is_elementary(flat) and flat.free <= names - premises.setting.facts.data.keys()):
        return
    for smaller, larger in ((flat, ZERO), (ZERO, flat)):
        with suppress(OverflowError):
            if point := _Search(smaller, larger, [], premises.integers).worst():
                other = World(premises, _FAR_OUT, world.seed)
                values = {name: Fraction(repr(value)) for name, value in point.items()}
                other.values = {key: values.get(_owner(key), value) for key, value in world.values.items()}
                yield other


def _may_turn(terms: tuple[Term, ...]) -> bool:
    """The root of a square is a kink too."""
    return has_kink(terms) or any(base.has("pow", "mul") for term in terms for base, _ in roots_in(term))


def suspects(test: Test, premises: Premises) -> Iterator[World]:
    """Further worlds to try, which meet all that is stated."""
    if premises.equations or not (test.ordered or (test.is_equality and _may_turn(test.terms))):
        return
    if len(sides := test.ordered or test.terms) != 2 or max(side.size for side in sides) > _LARGEST_TERM:
        return
    if is_plain := all(map(is_elementary, sides)):
        yield from filter(World.settle, _searched(sides[0], sides[1], premises, is_identity=not test.ordered))
        if test.ordered:
            return
    free = sides[0].free | sides[1].free
    kinks = [part.args[0] for side in sides for part in side.walk() if part.op == "fn" and part.data == "abs"]
    for inner in dict.fromkeys(kink for kink in kinks if kink.free <= free and is_elementary(kink)):
        for smaller, larger in ((inner, ZERO), (ZERO, inner)):
            yield from filter(World.settle, _searched(smaller, larger, premises))
    if not is_plain and all(is_elementary(side, _FINITE) for side in sides) and (first := premises.world(STYLES[0])):
        # Under a law with a density, each world costs a quadrature.
        if not premises.setting.densities:
            yield from filter(World.settle, _rescaled(first, free))
            for inner in dict.fromkeys(kink for kink in kinks if kink.has("item")):
                yield from filter(World.settle, _past_listed_kink(first, inner, free))
