"""Newton's method for fewer equations than unknowns, by the shortest step that meets them to first order."""

from collections.abc import Callable

from flint import arb_mat
from mpmath import mp, mpf

from derive.judge.arithmetic import Number, Undefined
from derive.judge.balls import Ball, ball, centre, precision

Misses = Callable[[list[Number]], list[Number]]
_MOST_STEPS = 24
# Near a simple root the misses fall ever faster. So many steps that do not even halve them show that none is near.
_MOST_SLOW_STEPS = 5


def is_solved(misses: Misses, point: list[Number], digits: int, is_met: Callable[[Number], bool]) -> bool:
    """Whether the equations came to be met. The last call of `misses` was then at the solution."""
    nudge, missed, gain = mpf(10) ** -(digits // 2), misses(point), 1
    stalls = slow_steps = 0
    for _ in range(_MOST_STEPS):
        # Where the equations are linear, the slopes of the first step serve again.
        if gain > nudge**0.5:
            moved = [misses([*point[:k], x + nudge, *point[k + 1 :]]) for k, x in enumerate(point)]
            with precision(mp.prec):
                slopes = ((_matrix(moved) - _matrix([missed] * len(point))) / ball(nudge)).mid()
        before, step = max(map(abs, missed)), _shortest_step(slopes, missed, nudge)
        point = [x - move for x, move in zip(point, step, strict=True)]
        missed = misses(point)
        if all(map(is_met, missed)):
            return True
        gain = max(map(abs, missed)) / before
        stalls, slow_steps = stalls + (abs(gain - 1) < 0.01), slow_steps + (gain > 0.5)
        if stalls > 1 or slow_steps > _MOST_SLOW_STEPS:
            break
    return False


def _matrix(rows: list[list[Number]]) -> Ball:
    return arb_mat([list(map(ball, row)) for row in rows])


def _shortest_step(slopes: Ball, missed: list[Number], ridge: Number) -> list[Number]:
    """`slopes` has a row for each unknown. The ridge lets one equation repeat another."""
    with precision(mp.prec):
        normal = slopes.transpose() * slopes
        for k in range(len(missed)):
            normal[k, k] += ball(ridge)
        try:
            step = slopes * normal.solve(_matrix([missed]).transpose(), algorithm="approx")
        except ZeroDivisionError:
            raise Undefined from None
    if not all(move.is_finite() for move in step.entries()):
        raise Undefined
    return list(map(centre, step.entries()))
