"""Ways to change one moment of a variable in a finite space, and leave the lower ones as they are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from mpmath import mp

from derive.judge.arithmetic import Number, Undefined, real

if TYPE_CHECKING:
    from derive.judge.worlds import World

# From one number, the values that a variable takes. The moment to be met is linear in that number.
Reshaping = Callable[[Number], list[Number]]


def reshapings(world: World, name: str, others: list[str]) -> Iterator[Reshaping]:
    """A shift, for the mean; a stretch, for the variance; and a turn towards another variable, for their covariance."""
    chances = world.outcomes(world.block(name))

    def mean(values: list[Number]) -> Number:
        return mp.fdot(chances, values)

    def centred(variable: str) -> tuple[Number, list[Number]]:
        values = [real(world.outcome(variable, place)) for place in range(len(chances))]
        return mean(values), [value - mean(values) for value in values]

    def inner(first: list[Number], second: list[Number]) -> Number:
        return mean([a * b for a, b in zip(first, second, strict=True)])

    centre, own = centred(name)
    yield lambda shift: [shift + value for value in own]
    yield lambda square: [centre + _root(square) * value for value in own]
    for other in others:
        along = centred(other)[1] if world.block(other) == world.block(name) else []
        if along and inner(along, along):
            across = [a - b * inner(own, along) / inner(along, along) for a, b in zip(own, along, strict=True)]
            if inner(across, across) > mp.sqrt(mp.eps):
                yield _turn(centre, *([x * mp.sqrt(inner(own, own) / inner(v, v)) for x in v] for v in (along, across)))


def _turn(centre: Number, *axes: list[Number]) -> Reshaping:
    return lambda cosine: [centre + cosine * a + _root(1 - cosine**2) * b for a, b in zip(*axes, strict=True)]


def _root(square: Number) -> Number:
    if square < 0:
        raise Undefined
    return mp.sqrt(square)
