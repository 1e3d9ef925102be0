"""The joint moments of sums of independent copies, from those of one."""

from itertools import product
from math import comb, prod

from mpmath import mp

from derive.judge.arithmetic import NIL, UNIT, Number

# By the power of each summand.
Moments = dict[tuple[int, ...], Number]


def orders_up_to(highest: tuple[int, ...]) -> list[tuple[int, ...]]:
    return list(product(*(range(top + 1) for top in highest)))


def of_one_trial(order: tuple[int, ...], chances: list[Number]) -> Number:
    used = [chance for power, chance in zip(order, chances, strict=True) if power]
    return UNIT if not used else used[0] if len(used) == 1 else NIL


def convolved(single: Moments, count: int) -> Moments:
    """The joint moments of a sum of `count` independent copies, by repeated doubling."""

    def of_sum(first: Moments, second: Moments) -> Moments:
        return {
            order: mp.fsum(
                prod(map(comb, order, part))
                * first[part]
                * second[tuple(a - b for a, b in zip(order, part, strict=True))]
                for part in orders_up_to(order)
            )
            for order in single
        }

    if count <= 1:
        return single if count else {order: NIL if any(order) else UNIT for order in single}
    half = convolved(single, count // 2)
    return of_sum(of_sum(half, half), single) if count % 2 else of_sum(half, half)
