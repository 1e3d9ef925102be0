"""Drawing one number of a world, within the bounds and the other conditions that can be applied so far."""

from __future__ import annotations

import math
from fractions import Fraction
from random import Random
from typing import TYPE_CHECKING

from mpmath import mp

from derive.judge.arithmetic import Undefined
from derive.meaning.term import Term, compare

if TYPE_CHECKING:
    from derive.judge.worlds import Key, World

ATTEMPTS = 25


def draw(world: World, key: Key, name: str, subject: Term, about: list[Term]) -> None:
    if key in world.drawing:
        raise Undefined
    world.drawing.add(key)
    try:
        if law := world.setting.densities.get(name):
            sign = "<=" if law.discrete else "<"
            about = [compare(law.lower, sign, subject), compare(subject, sign, law.upper), *about]
            for parameter in sorted(law.lower.free | law.upper.free):
                world.number(parameter)
        ready = [c for c in about if c not in world.premises.equations and _is_drawn(world, c, name)]
        world.values[key] = _candidate(world, key, name, subject, ready)
    finally:
        world.drawing.discard(key)


def _is_drawn(world: World, condition: Term, name: str) -> bool:
    lists = {part.data for part in condition.walk() if part.op == "item"}
    if condition.has("mean", "sum", "prod", "order", "int", "array", "over"):
        return False
    return all(other in world.values or other in lists for other in condition.free - {name})


def _candidate(world: World, key: Key, name: str, subject: Term, conditions: list[Term]) -> Fraction:
    is_whole, random = name in world.premises.integers, Random(f"{world.seed}:{key}")
    lower, upper, others = bounds(world, subject, conditions, is_whole)
    if lower is not None and upper is not None and lower > upper:
        raise Undefined
    for attempt in range(ATTEMPTS):
        if is_whole:
            least, most = (None if end is None else int(end) for end in (lower, upper))
            value = Fraction(world.style.integer(random, least, most, attempt))
            if least is not None and most is not None and name in world.premises.dimensions and not world.style.tidy:
                # By turns, so that a few worlds are sure to have both odd and even sizes.
                turn = world.style.counts[0] + sum(name.encode()) + attempt + int(world.seed[-1])
                value = Fraction(least + turn % (most - least + 1))
        else:
            value = world.style.real(random, lower, upper, attempt)
        world.values[key] = value
        if all(_holds(world, condition) for condition in others):
            return value
    del world.values[key]
    raise Undefined


def _holds(world: World, condition: Term) -> bool:
    try:
        return bool(world.evaluate(condition))
    except Undefined:
        return False


def bounds(
    world: World, subject: Term, conditions: list[Term], is_whole: bool
) -> tuple[Fraction | None, Fraction | None, list[Term]]:
    ends: tuple[list[Fraction], list[Fraction]] = ([], [])
    others = []
    for condition in conditions:
        ordered = condition.op == "cmp" and condition.data in ("<", "<=") and subject in condition.args
        is_upper = ordered and condition.args[0] == subject
        if not ordered or subject in condition.args[is_upper].walk():
            others.append(condition)
        elif (end := _end(world, condition.args[is_upper])) is not None:
            if is_whole:
                inward = math.floor(end) if is_upper else math.ceil(end)
                end = Fraction(inward + (inward == end and condition.data == "<") * (-1 if is_upper else 1))
            ends[is_upper].append(end)
    return max(ends[0], default=None), min(ends[1], default=None), others


def _end(world: World, bound: Term) -> Fraction | None:
    """None for a bound that is infinite, or has no value."""
    if bound.op == "num" and abs(bound.data.numerator) < 10**20:
        return Fraction(bound.data)
    try:
        found = world.evaluate(bound)
    except Undefined:
        return None
    if mp.isinf(found):
        return None
    return Fraction(mp.nstr(found, 20)).limit_denominator(10**12) if mp.mag(found) < 3000 else Fraction(0)
