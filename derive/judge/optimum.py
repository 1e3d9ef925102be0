"""Maxima, found by search from the function's values alone, and claims about them."""

from collections.abc import Callable, Sequence
from functools import partial

from mpmath import mp, mpf

from derive.judge import compiled, roots
from derive.judge.arithmetic import Number, Overflow, Undefined, Unsure, Work, real, summit
from derive.judge.balls import Ball, BallFunction, ball, centre, on_numbers, precision
from derive.judge.evaluate import Evaluator
from derive.judge.trials import Failure, Trial
from derive.judge.worlds import World
from derive.meaning.term import Term

Point = list[Number]
Height = Callable[[Point], Number]
_NOWHERE = ball(-mp.inf)


def landscape(evaluator: Evaluator, function: Term, variables: Sequence[str]) -> BallFunction:
    """The function at a point of the parameter space or its edge; -∞ anywhere else."""
    world, live = evaluator.world, evaluator.live(*variables)
    folded = evaluator.fold(function, {}, live)
    value = compiled.function(evaluator, folded, variables, {}, cost=folded.size // 60)
    lists = frozenset(world.setting.sizes)
    for name in lists - world.setting.facts.variables.keys() - world.setting.facts.data.keys():
        for place in range(world.count(name)):
            world.item(name, (place + 1,))
    bounds = [
        evaluator.fold(c, {}, live) for c in dict.fromkeys(world.instances(ignoring=lists)) if c.free & set(variables)
    ]
    bounds = [Term("cmp", bound.args, "<=") if bound.data == "<" else bound for bound in bounds]

    admits = compiled.function(evaluator, Term("and", tuple(bounds)), variables, {}, cost=4)

    def height(*point: Ball) -> Ball:
        try:
            return _NOWHERE if admits(*point).is_zero() else value(*point)
        except (Undefined, Overflow):
            return _NOWHERE

    return height


def _on_points(height: BallFunction) -> Height:
    converted = on_numbers(height)
    return lambda point: converted(*point)


def _scan(world: World, variable: str, here: Number) -> list[Number]:
    """Where to look along one variable: at every scale, and among the data."""
    data = sorted({*(value for values in world.setting.facts.data.values() for value in values)})
    data = [
        *data[:: len(data) // 24 + 1],
        *data[-1:],
        *(v for key, v in world.values.items() if isinstance(key, tuple)),
    ]
    points = {*roots.grid(-mp.inf, mp.inf), mpf(0), mpf(1), here, *map(real, data)}
    points = set(map(mp.nint, points)) if variable in world.premises.integers else points
    return sorted(points, key=lambda point: (float(point), point))


def _moved(point: Point, axis: int, value: Number) -> Point:
    return [*point[:axis], value, *point[axis + 1 :]]


def _on_line(height: Height, point: Point, axis: int, value: Number) -> Number:
    return height(_moved(point, axis, value))


def is_greatest(function: Term, variables: Sequence[str], claimed: Sequence[Term]) -> Trial:
    def trial(world: World, work: Work) -> Failure | None:
        evaluator = Evaluator(world, 30, work)
        with mp.workdps(40), precision(mp.prec):
            height = landscape(evaluator, function, variables)
            point = [evaluator.value(coordinate, {}) for coordinate in claimed]
            balls = list(map(ball, point))
            top = centre(height(*balls))
            if mp.isinf(top):
                return Failure((), dict(zip(variables, point, strict=True)), "the point is not in the parameter space")
            bar = ball(top + abs(top) * 1e-24)
            for axis, variable in enumerate(variables):
                whole = variable in world.premises.integers
                steps = [1] if whole else [(abs(point[axis]) or 1) * mpf(size) for size in ("1e-7", "1e-3", "0.1")]
                near = [point[axis] + sign * step for step in steps for sign in (1, -1)]
                for value in (*near, *_scan(world, variable, real(world.number(variable)))):
                    if (found := height(*_moved(balls, axis, ball(value)))) > bar:
                        rival = dict(zip(variables, _moved(point, axis, value), strict=True))
                        return Failure((centre(found), top), rival, "the function is greater here")
        return None

    return trial


def maximise(world: World, function: Term, variables: Sequence[str], digits: int, work: Work) -> Point:
    """Scans each variable in turn, then sharpens: by Newton's method at a smooth peak, by golden section elsewhere."""
    evaluator = Evaluator(world, 2 * digits + 6, work)
    with mp.workdps(2 * digits + 16):
        height = _on_points(landscape(evaluator, function, variables))
        point = [real(world.number(variable)) for variable in variables]
        whole = [variable in world.premises.integers for variable in variables]
        axes = range(len(variables))
        with mp.workdps(25):
            for _ in range(1 if len(variables) == 1 else 3):
                for axis in axes:
                    point[axis] = _along(height, point, axis, _scan(world, variables[axis], point[axis]), whole[axis])
        smooth = [axis for axis in axes if not whole[axis] and _is_smooth(height, point, axis)]
        for axis in set(axes) - set(smooth):
            reach = (abs(point[axis]) or 1) * mpf("1e-3")
            if not whole[axis]:
                line = partial(_on_line, height, point, axis)
                point[axis] = summit(line, point[axis] - reach, point[axis] + reach, 5 * digits)
                point[axis] = _middle_of_plateau(line, point[axis], digits)
        return _newton(height, point, smooth, digits) if smooth else point


def _middle_of_plateau(line: Callable[[Number], Number], x: Number, digits: int) -> Number:
    """Where the greatest value is taken on a whole stretch, as at an even sample's median, its midpoint."""
    top, ends = line(x), []
    level = top - abs(top) * mpf(10) ** -(digits + 4)
    for sign in (1, -1):
        near, far = mpf(0), (abs(x) + 1) * mpf("1e-6")
        while far < 1e12 and line(x + sign * far) >= level:
            near, far = far, 2 * far
        for _ in range(4 * digits):
            middle = (near + far) / 2
            near, far = (middle, far) if line(x + sign * middle) >= level else (near, middle)
        ends.append(x + sign * near)
    return (ends[0] + ends[1]) / 2


def _along(height: Height, point: Point, axis: int, scan: list[Number], whole: bool) -> Number:
    def at(x: Number) -> Number:
        return height(_moved(point, axis, mp.nint(x) if whole else x))

    heights = [at(x) for x in scan]
    peaks = [
        k for k, found in enumerate(heights) if found == max(heights[max(k - 1, 0) : k + 2]) and not mp.isinf(found)
    ]
    best = []
    for k in sorted(peaks, key=lambda k: -heights[k])[:3]:
        for side in (scan[max(k - 1, 0)], scan[min(k + 1, len(scan) - 1)]):
            # Searching from the peak's side keeps a tie at -∞ from leading away from it.
            share = summit(lambda t, k=k, side=side: at(scan[k] + t * (side - scan[k])), mpf(0), mpf(1), 26)  # type: ignore[misc]
            best += [scan[k], scan[k] + share * (side - scan[k])]
    if not best:
        raise Unsure("the function is nowhere finite")
    return mp.nint(max(best, key=at)) if whole else max(best, key=at)


def _is_smooth(height: Height, point: Point, axis: int) -> bool:
    """At a smooth peak the second difference falls with the square of the step; at a corner or an edge it does not."""
    bends = []
    for size in ("1e-2", "1e-3"):
        step = (abs(point[axis]) or 1) * mpf(size)
        bends.append(
            sum(height(_moved(point, axis, point[axis] + sign * step)) for sign in (1, -1)) - 2 * height(point)
        )
    flat = abs(bends[1]) <= abs(height(point)) * 1e-40
    return bool(mp.isfinite(bends[1]) and not flat and (mp.isinf(bends[0]) or abs(bends[0] / bends[1]) > 50))


def _newton(height: Height, point: Point, axes: list[int], digits: int) -> Point:
    def shifted(*moves: tuple[int, Number]) -> Number:
        return height([value + sum(move for axis, move in moves if axis == k) for k, value in enumerate(point)])

    for _ in range(60):
        steps = {axis: (abs(point[axis]) + mpf("1e-3")) * mpf(10) ** -(digits // 2 + 3) for axis in axes}
        slope = mp.matrix([(shifted((a, steps[a])) - shifted((a, -steps[a]))) / (2 * steps[a]) for a in axes])
        bend = mp.matrix([[
            sum(s * t * shifted((a, s * steps[a]), (b, t * steps[b])) for s in (1, -1) for t in (1, -1)) / (4 * steps[a] * steps[b])
            for b in axes
        ] for a in axes])  # fmt: skip
        try:
            change = list(mp.lu_solve(bend, -slope))
        except (ZeroDivisionError, TypeError):
            break
        top = height(point)
        while shifted(*zip(axes, change, strict=True)) < top - abs(top) * mpf(10) ** (-2 * digits):
            change = [move / 2 for move in change]
        point = [value + (change[axes.index(k)] if k in axes else 0) for k, value in enumerate(point)]
        if all(abs(move) <= steps[axis] / 10 for axis, move in zip(axes, change, strict=True)):
            return point
    raise Unsure("the search for the maximum does not settle")
