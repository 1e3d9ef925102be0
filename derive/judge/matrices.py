"""Small matrices, which never change; 1 × 1 results are plain numbers. Arb does their arithmetic, at mpmath's precision."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence

from flint import arb_mat
from mpmath import mp

from derive.judge.arithmetic import NIL, UNIT, Number, Undefined, Unsure
from derive.judge.balls import ONE, Ball, ball, centre, precision

Rows = tuple[tuple[Number, ...], ...]


class Matrix:
    """Its entries as Arb's balls, of no width, and as mpmath's numbers only once those are asked for."""

    def __init__(self, balls: Ball, rows: Rows | None = None) -> None:
        self.balls, self._rows = balls, rows
        self.shape: tuple[int, int] = balls.nrows(), balls.ncols()

    @property
    def rows(self) -> Rows:
        if self._rows is None:
            self._rows = tuple(tuple(map(centre, row)) for row in self.balls.tolist())
        return self._rows

    def __mul__(self, factor: Number) -> Value:
        """By a number. Matrices are multiplied by `product`, so that nothing can reorder them."""
        return _computed(operator.mul, self.balls, ball(factor))

    __rmul__ = __mul__

    def __add__(self, other: Value) -> Value:
        if not isinstance(other, Matrix) and not other:
            return self
        if self.shape != shape(other):
            raise Undefined
        return _computed(operator.add, self.balls, _balls(other))

    __radd__ = __add__


Value = Matrix | Number


def made(rows: Iterable[Iterable[Number]]) -> Value:
    held = tuple(map(tuple, rows))
    if any(len(row) != len(held[0]) for row in held):
        raise Undefined
    return held[0][0] if len(held) == len(held[0]) == 1 else Matrix(arb_mat([list(map(ball, r)) for r in held]), held)


def _balls(value: Value) -> Ball:
    return value.balls if isinstance(value, Matrix) else arb_mat([[ball(value)]])


def _computed(operation: Callable[..., Ball], *operands: Ball) -> Value:
    with precision(mp.prec):
        found = operation(*operands).mid()
    return centre(found[0, 0]) if found.nrows() == found.ncols() == 1 else Matrix(found)


def rows_of(value: Value) -> Rows:
    return value.rows if isinstance(value, Matrix) else ((value,),)


def shape(value: Value) -> tuple[int, int]:
    return value.shape if isinstance(value, Matrix) else (1, 1)


def entries(value: Value) -> list[Number]:
    return [entry for row in rows_of(value) for entry in row]


def first_entry(value: Value) -> Number:
    return value.rows[0][0] if isinstance(value, Matrix) else value


def tabulated(height: int, width: int, entry: Callable[[int, int], Number]) -> Value:
    if min(height, width) < 1:
        raise Undefined
    return made([entry(i, j) for j in range(width)] for i in range(height))


def identity(size: int) -> Value:
    return tabulated(size, size, lambda i, j: UNIT if i == j else NIL)


def transpose(value: Value) -> Value:
    return Matrix(value.balls.transpose()) if isinstance(value, Matrix) else value


def product(first: Value, second: Value) -> Value:
    if shape(first)[1] != shape(second)[0]:
        raise Undefined
    return _computed(operator.mul, _balls(first), _balls(second))


def inner(first: Value, second: Value) -> Number:
    """The sum of the products of their entries."""
    return _computed(lambda a, b: arb_mat([[(a.transpose() * b).trace()]]), _balls(first), _balls(second))


def kronecker(first: Value, second: Value) -> Value:
    return made([a * b for a in upper for b in lower] for upper in rows_of(first) for lower in rows_of(second))


def blocks(cells: Sequence[Value], width: int) -> Value:
    bands = [[rows_of(cell) for cell in cells[start : start + width]] for start in range(0, len(cells), width)]
    if any(len({len(cell) for cell in band}) > 1 for band in bands):
        raise Undefined
    return made([entry for part in parts for entry in part] for band in bands for parts in zip(*band, strict=True))


def _pivots(value: Value) -> tuple[int, Number]:
    """The rank and the product of the pivots, by Gauss's method. Arb would take a pivot that is only rounding."""
    rows, rank, volume = _balls(value).tolist(), 0, ONE
    with precision(mp.prec):
        least = max(entry.abs_upper() for row in rows for entry in row) / 2 ** (mp.prec * 7 // 10)
        for column in range(shape(value)[1]):
            sizes = [row[column].mid().abs_upper() for row in rows[rank:]]
            if not sizes or not max(sizes) > least:
                continue
            best = rank + sizes.index(max(sizes))
            rows[best], rows[rank] = rows[rank], (top := rows[best])
            volume *= top[column] if best == rank else -top[column]
            rank += 1
            for k, row in enumerate(rows[rank:], rank):
                factor = row[column] / top[column]
                rows[k] = [(a - factor * b).mid() for a, b in zip(row, top, strict=True)]
    return rank, centre(volume)


def rank(value: Value) -> int:
    return _pivots(value)[0]


def determinant(value: Value) -> Number:
    found, volume = _pivots(value)
    return volume if (found, found) == shape(value) else NIL


def solved(square: Value, right: Value) -> Value:
    if shape(square)[0] != shape(right)[0] or not determinant(square):
        raise Undefined
    return _computed(lambda a, b: a.solve(b, algorithm="approx"), _balls(square), _balls(right))


def inverse(value: Value) -> Value:
    return solved(value, identity(shape(value)[0]))


def cholesky(value: Value) -> Rows:
    rows, size = rows_of(value), shape(value)[0]
    lower = [[NIL] * size for _ in rows]
    for i in range(size):
        for j in range(i + 1):
            rest = rows[i][j] - mp.fdot(lower[i][:j], lower[j][:j])
            if (i == j and rest <= rows[i][i] * mp.eps**0.7) or abs(rows[i][j] - rows[j][i]) > abs(
                rows[i][i]
            ) * mp.eps**0.5:
                raise Undefined
            lower[i][j] = mp.sqrt(rest) if i == j else rest / lower[j][j]
    return tuple(map(tuple, lower))


def square_root(value: Value) -> Value:
    """Of a positive definite matrix, by Denman and Beavers's iteration."""
    cholesky(value)
    root, reciprocal = value, identity(shape(value)[0])
    for _ in range(60):
        previous = root
        root, reciprocal = (root + inverse(reciprocal)) * 0.5, (reciprocal + inverse(root)) * 0.5
        if size_of(root + previous * -1) <= size_of(root) * mp.eps**0.6:
            return root
    raise Unsure("the root of a matrix does not settle")


def power(value: Value, exponent: Number) -> Value:
    if not mp.isint(exponent * 2) or abs(exponent) > 200:
        raise Unsure("this power of a matrix is not computed")
    if not mp.isint(exponent):
        value, exponent = square_root(value), exponent * 2
    base = inverse(value) if exponent < 0 else value
    result = base if exponent else identity(shape(value)[0])
    for _ in range(abs(int(exponent)) - 1):
        result = product(result, base)
    return result


def size_of(value: Value) -> Number:
    return mp.sqrt(mp.fsum(entries(value), squared=True))
