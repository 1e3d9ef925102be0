"""The values in a world of terms with vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import product
from math import prod
from random import Random
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from derive.judge import analysis, matrices
from derive.judge.arithmetic import NIL, UNIT, Number, Undefined, Unsure, Values, known, real, whole
from derive.judge.draws import DEGENERATE, Style
from derive.judge.matrices import Matrix, Value, entries, shape, tabulated, transpose
from derive.meaning.shapes import Array
from derive.meaning.term import INFINITY, Term, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator, Rule
    from derive.judge.worlds import World

_MOST_ROWS = 40


def _sizes(evaluator: Evaluator, terms: tuple[Term, ...], values: Values) -> list[int]:
    sizes = [whole(evaluator.value(term, values)) for term in terms]
    if max(sizes) > _MOST_ROWS:
        raise Unsure(f"matrices with more than {_MOST_ROWS} rows or columns are not computed")
    return sizes


def _array(evaluator: Evaluator, term: Term, values: Values) -> Value:
    """Where a sum over a variable's values gives the name a number, the array is a function of that number."""
    name, quality, world = term.data.name, term.data.quality, evaluator.world
    height, width = _sizes(evaluator, term.args[:2], values)
    bound = values.get(name)
    if isinstance(bound, Matrix) or (bound is not None and height == width == 1 and not quality):
        return bound
    indices = tuple(whole(evaluator.value(index, values)) for index in term.args[2:])
    evaluator.work.add(height * width * (3 if quality else 1))
    if not world.is_settled:
        return _drawn(world, term.data, indices, bound, height, width)
    key = (term.data, indices, bound, height, width, mp.prec)
    if key not in world.tables:
        world.tables[key] = _drawn(world, term.data, indices, bound, height, width)
    return world.tables[key]


def _drawn(
    world: World, array: Array, indices: tuple[int, ...], bound: Number | None, height: int, width: int
) -> Value:
    name, quality = array.name, array.quality
    keys = [(name, (*indices, i + 1, *[j + 1] * (width > 1))) for i in range(height) for j in range(width)]
    held = world.values if bound is None else {}
    if not all(key in held for key in keys):
        random = Random(f"{world.seed}:{name}{indices}{'' if bound is None else mp.nstr(bound, 15)}")
        for key in keys:
            held.setdefault(key, world.style.entry(random))
    if bound is None:
        world.touched.update(dict.fromkeys(keys))
    raw = tabulated(height, width, lambda i, j: real(held[keys[i * width + j]]))
    if quality in ("", "symmetric") and min(height, width) > 1 and world.style is DEGENERATE:
        # A matrix drawn at random has full rank, which no step may take for granted.
        rows = matrices.rows_of(_with_quality(raw, quality, world.style) if quality else raw)
        ratio = mpf(sum(name.encode())) / 64
        return tabulated(
            height,
            width,
            lambda i, j: rows[i % (height - 1)][j % (width - 1)] * ratio ** ((i == height - 1) + (j == width - 1)),
        )
    return _with_quality(raw, quality, world.style) if quality else raw


def _with_quality(raw: Value, quality: str, style: Style) -> Value:
    rows, size = matrices.rows_of(raw), shape(raw)[0]
    if quality == "small":
        return raw * (UNIT / 8 / max(UNIT, *map(abs, entries(raw))))
    if quality == "positive definite":
        return matrices.product(raw, transpose(raw)) * (UNIT / size) + matrices.identity(size) * (rows[0][0] ** 2 / 2)
    if quality in ("symmetric", "diagonal"):
        return tabulated(
            size, size, lambda i, j: rows[min(i, j)][max(i, j)] if i == j or quality == "symmetric" else NIL
        )
    if quality == "orthogonal":
        # Cayley's transform gives a rotation; turning a row over gives the others.
        skew = raw + transpose(raw) * -1
        turn = matrices.rows_of(matrices.solved(matrices.identity(size) + skew, matrices.identity(size) + skew * -1))
        return tabulated(size, size, lambda i, j: turn[i][j] * (-1 if i == 0 and style.negative else 1))
    rank = size if style.negative == 1 else 1 + int(abs(rows[0][0]) * 1009) % max(size - 1, 1)
    basis = matrices.made(row[:rank] for row in rows)
    dual = transpose(basis) if quality == "projection" else matrices.made(rows[-rank:])
    return matrices.product(basis, matrices.solved(matrices.product(dual, basis), dual))


def _entry(evaluator: Evaluator, term: Term, values: Values) -> Number:
    operand, *written = (evaluator.value(part, values) for part in term.args)
    place = [whole(index) - 1 for index in written]
    rows = matrices.rows_of(operand) if len(place) == 2 else (entries(operand),)
    i, j = place if len(place) == 2 else (0, place[0])
    if not (0 <= i < len(rows) and 0 <= j < len(rows[0])):
        raise Undefined
    return rows[i][j]


def _probe(evaluator: Evaluator, term: Term, values: Values) -> Number:
    """A random combination of the entries: two arrays that differ almost never agree in it."""
    operand = evaluator.value(term.args[0], values)
    return matrices.inner(operand, _weights(evaluator.world.seed, *shape(operand)))


@lru_cache(maxsize=256)
def _weights(seed: str, height: int, width: int) -> Value:
    random = Random(seed)
    return tabulated(height, width, lambda i, j: mpf(random.randint(2**20, 2**21)) / 2**20)


def _diagonal(operand: Value) -> Value:
    listed, (height, width) = entries(operand), shape(operand)
    if min(height, width) == 1:
        return tabulated(len(listed), len(listed), lambda i, j: listed[i] if i == j else NIL)
    return matrices.made([entry] for entry in listed[:: width + 1])


def _gradient(evaluator: Evaluator, term: Term, values: Values) -> Value:
    """By central differences in each entry. That of a vector has a row for each entry of the variable."""
    half = evaluator.digits // 2 + 2
    with evaluator.finer(half):
        point, step = evaluator.value(term.args[1], values), mpf(10) ** -half
        function, (height, width) = evaluator.function_of(term.args[0], term.data, values), shape(point)

        def slope(i: int, j: int) -> Value:
            nudge = tabulated(height, width, lambda *place: step / 2 if place == (i, j) else NIL)
            after, before = function(point + nudge), function(point + nudge * -1)
            change = after + before * -1
            return (
                change
                * (matrices.size_of(change) * 10 ** (evaluator.digits - 1) >= matrices.size_of(after))
                * (1 / step)
            )

        slopes = [[slope(i, j) for j in range(width)] for i in range(height)]
    return matrices.made([entry for cell in row for entry in entries(cell)] for row in slopes)


def _normal(point: Value, mean: Value, covariance: Value) -> Number:
    lower, offset = matrices.cholesky(covariance), point + mean * -1
    distance = mp.fsum(entries(matrices.solved(matrices.made(lower), offset)), squared=True)
    return mp.exp(-distance / 2) / mp.fprod(row[k] * mp.sqrt(2 * mp.pi) for k, row in enumerate(lower))


def _gauss(evaluator: Evaluator, term: Term, values: Values) -> Value:
    """The mean under a normal law of a polynomial: of degree 3 if two rules that are exact for those agree, or up to 5."""
    body, variable = term.args[0], term.data
    mean, covariance = (evaluator.value(part, values) for part in term.args[1:])
    size = shape(mean)[0]
    root = matrices.made(matrices.cholesky(covariance))
    function = evaluator.function_of(body, variable, values)

    def at(score: list[Number]) -> Value:
        return function(mean + matrices.product(root, matrices.made([z] for z in score)))

    def along(axes: list[list[Number]], radius: Number) -> Value:
        sides = [at([sign * radius * z for z in axis]) for axis in axes for sign in (1, -1)]
        return sum(sides, NIL) * (1 / (2 * radius**2)) + centre * (1 - size / radius**2)

    centre, plain = at([NIL] * size), [[UNIT * (i == j) for j in range(size)] for i in range(size)]
    mirror = [mpf(k + 2) ** 2 for k in range(size)]
    turned = [
        [plain[i][j] - 2 * mirror[i] * mirror[j] / mp.fdot(mirror, mirror) for j in range(size)] for i in range(size)
    ]
    first, second = along(plain, UNIT), along(turned, mpf(7.25))
    if (
        matrices.size_of(first + second * -1)
        <= (matrices.size_of(first) + matrices.size_of(centre)) * mpf(10) ** -evaluator.digits
    ):
        return first
    if _degree(body, variable) <= 5 and size <= 4:
        rule = ((NIL, UNIT * 2 / 3), (mp.sqrt(3), UNIT / 6), (-mp.sqrt(3), UNIT / 6))
        return sum((at([z for z, _ in nodes]) * prod(w for _, w in nodes) for nodes in product(rule, repeat=size)), NIL)
    if isinstance(centre, Matrix):
        raise Unsure("this mean under a normal law is not computed")
    weighted = body * Term("normal", (sym(variable), known(mean), known(covariance)))
    if size == 1:
        return analysis.integral(evaluator, Term("int", (weighted, -INFINITY, INFINITY), variable), values)
    return _gaussian_integral(lambda x: function(x) * _normal(x, mean, covariance), size, 1, evaluator.digits)


def _degree(term: Term, variable: str) -> float:
    if variable not in term.free:
        return 0
    if term.op in ("sym", "array"):
        return 1
    degrees = [_degree(part, variable) for part in term.args]
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].data in range(6):
        return degrees[0] * int(term.args[1].data or 1)
    if term.op in ("mul", "matmul", "kron"):
        return sum(degrees)
    is_linear = term.op in ("add", "matadd", "sum", "matsum", "transpose", "trace", "entry", "block", "probe")
    return max(degrees) if is_linear else float("inf")


def _gaussian_integral(function: Callable[[Value], Number], height: int, width: int, digits: int) -> Number:
    """The integral over all arrays of a function whose logarithm proves to be quadratic."""
    size = height * width

    def logarithm(place: dict[int, Number]) -> Number:
        value = function(tabulated(height, width, lambda i, j: place.get(i * width + j, NIL)))
        if value <= 0:
            raise Unsure("an integral over vectors is computed only for a normal kernel")
        return mp.log(value)

    centre = logarithm({})
    up, down = ([logarithm({k: sign * UNIT}) - centre for k in range(size)] for sign in (1, -1))
    mixed = {(i, j): up[i] + up[j] + centre - logarithm({i: UNIT, j: UNIT}) for i in range(size) for j in range(i)}
    curvature = tabulated(size, size, lambda i, j: -up[i] - down[i] if i == j else mixed[max(i, j), min(i, j)])
    slope = [(a - b) / 2 for a, b in zip(up, down, strict=True)]
    trial = [mpf(3 * k - 4) / 1.75 for k in range(size)]
    bent = matrices.product(curvature, matrices.made([z] for z in trial))
    expected = centre + mp.fdot(slope, trial) - mp.fdot(trial, entries(bent)) / 2
    if abs(logarithm(dict(enumerate(trial))) - expected) > (1 + abs(expected)) * mpf(10) ** -digits:
        raise Unsure("an integral over vectors is computed only for a normal kernel")
    peak = centre + mp.fdot(slope, entries(matrices.solved(curvature, matrices.made([z] for z in slope)))) / 2
    return mp.exp(peak) * mp.fprod(mp.sqrt(2 * mp.pi) / row[k] for k, row in enumerate(matrices.cholesky(curvature)))


def _integral(evaluator: Evaluator, term: Term, values: Values) -> Number:
    height, width = _sizes(evaluator, term.args[1:], values)
    return _gaussian_integral(evaluator.function_of(term.args[0], term.data, values), height, width, evaluator.digits)


def _sum(evaluator: Evaluator, term: Term, values: Values) -> Value:
    span = evaluator.indices(term.args[1], term.args[2], values)
    if not span:
        raise Undefined
    return sum((evaluator.value(term.args[0], {**values, term.data: mpf(k)}) for k in span), NIL)


def _column(evaluator: Evaluator, term: Term, values: Values) -> Value:
    [size] = _sizes(evaluator, term.args[1:], values)
    return tabulated(size, 1, lambda i, _: evaluator.value(term.args[0], {**values, term.data: mpf(i + 1)}))


def _vanishes(evaluator: Evaluator, term: Term, values: Values) -> Number:
    return UNIT * (matrices.size_of(evaluator.value(term.args[0], values)) < mpf(10) ** (2 - evaluator.digits))


def _on_values(function: Callable[..., Value], weight: int = 1) -> Rule:
    def rule(evaluator: Evaluator, term: Term, values: Values) -> Value:
        operands = [evaluator.value(part, values) for part in term.args]
        evaluator.work.add(2 + sum(prod(shape(operand)) for operand in operands) * weight // 3)
        return function(*operands)

    return rule


RULES: dict[str, Rule] = {
    "array": _array,
    "entry": _entry,
    "probe": _probe,
    "column": _column,
    "matsum": _sum,
    "gradient": _gradient,
    "gauss": _gauss,
    "arrayint": _integral,
    "vanishes": _vanishes,
    "identity": lambda self, term, values: matrices.identity(*_sizes(self, term.args, values)),
    "filled": lambda self, term, values: tabulated(*_sizes(self, term.args, values), lambda i, j: mpf(term.data)),  # type: ignore[call-arg, arg-type]
    "block": lambda self, term, values: matrices.blocks([self.value(part, values) for part in term.args], term.data),
    "matadd": _on_values(lambda *operands: sum(operands[1:], operands[0])),
    "matmul": _on_values(lambda *operands: reduce(matrices.product, operands), 2),
    "matpow": _on_values(matrices.power, 12),
    "transpose": _on_values(transpose),
    "trace": _on_values(lambda operand: mp.fsum(entries(operand)[:: shape(operand)[1] + 1])),
    "det": _on_values(matrices.determinant, 6),
    "rank": _on_values(lambda operand: mpf(matrices.rank(operand))),
    "norm": _on_values(matrices.size_of),
    "diag": _on_values(_diagonal),
    "vec": _on_values(lambda operand: matrices.made([entry] for entry in entries(transpose(operand)))),
    "kron": _on_values(matrices.kronecker),
    "normal": _on_values(_normal, 12),
}
