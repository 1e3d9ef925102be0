"""The finite spaces on which a world's abstract variables and events live, one for each block that may be dependent."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

from mpmath import mp

from derive.judge.arithmetic import Number, real
from derive.judge.drawing import bounds
from derive.judge.draws import SCALES
from derive.meaning.term import sym

if TYPE_CHECKING:
    from derive.judge.worlds import World

_OUTCOMES = 5


def chances(world: World, block: str) -> list[Number]:
    facts = world.setting.facts
    members = [name for name, v in facts.variables.items() if v.law is None and world.block(name) == block]
    events = sum(facts.functions.get(name) == "event" for name in members)
    count = 2**events * (1 if events == len(members) else 3) if events else _OUTCOMES + 2 * (len(members) > 2)
    highest = 1 if world.style.tidy and not events else 3
    return _shares(tuple(real(world.free(f"{block}%{k}", 1, highest)) for k in range(count)), mp.prec)


@lru_cache(maxsize=64)
def _shares(roots: tuple[Number, ...], precision: int) -> list[Number]:
    total = mp.fsum(roots, squared=True)
    return [root * root / total for root in roots]


def value(world: World, name: str, place: int) -> Fraction | Number:
    """What a variable is at one outcome."""
    facts, key = world.setting.facts, f"{name}@{place}"
    if facts.functions.get(name) == "event":
        events = [other for other, kind in facts.functions.items() if kind == "event" and other in facts.variables]
        return Fraction(place >> [e for e in events if world.block(e) == world.block(name)].index(name) & 1)
    if key not in world.values:
        about = [c for c in world.premises.conditions if c.free == {name} and c.op == "cmp" and not c.has("item")]
        if about:
            lower, upper, _ = bounds(world, sym(name), about, False)
            world.values[key] = world.style.real(Random(f"{world.seed}:{key}"), lower, upper, 0)
        elif world.style in SCALES:
            world.values[key] = world.style.size(Random(f"{world.seed}:{key}")) * (place * 2 - 3)
    return world.free(key, -3 if world.style.negative else 1, 5)
