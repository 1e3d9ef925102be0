"""Giving each part of a reading its shape, once it is said which names are vectors and matrices.

As read                 data                    args
transpose               "soft" if of any shape  operand
trace, det, diag, vec, rank, norm, kron         operands
block                   its width               entries, row by row
identity, filled        for `filled`, its value sizes, where written
entry                                           operand, indices
length                  0 or 1                  operand: how many rows or columns it has
column                  bound name              body, length
normal                                          point, mean, covariance
gauss                   bound name              body, mean, covariance: the mean under a normal law

With shapes, a name becomes an `array`, and sums, products and powers that are not of numbers become `matadd`,
`matsum`, `matmul` and `matpow`. A derivative by an array is a `gradient`, and an integral over one an `arrayint`.
Whatever has one row and one column is a plain number.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from derive.errors import Unread
from derive.meaning.dimensions import Mismatch, Shape, Size, Sizes, is_scalar, joined, scalar
from derive.meaning.term import BINDERS, MINUS_ONE, ONE, ZERO, Term, combined, factors_of, number, sym

ARRAY_OPS = frozenset(
    "transpose trace det diag vec rank norm kron block identity filled length entry column normal gauss".split()
)
Build = Callable[[], Term]
Typed = tuple[Shape, Build]


@dataclass(frozen=True)
class Array:
    name: str
    quality: str = ""


class Misfit(Exception):
    """A part of a formula whose shapes do not fit, and how many parts before it did."""

    def __init__(self, term: Term, progress: int) -> None:
        self.term, self.progress = term, progress


def key_of(term: Term) -> str:
    """A name, its primed copies and its bound uses have one shape; the items of a list have another."""
    return term.data.rstrip("'") + ("_" * len(term.args) if term.op == "item" else "")


class Shaper:
    """`sorts` says of each name that is not a number whether it is a "column", a "row" or a "matrix"."""

    def __init__(
        self, sorts: Mapping[str, str], stated: Mapping[str, tuple[Term | None, Term | None]], lists: Mapping[str, Term]
    ) -> None:
        self.sorts, self.stated, self.lists = sorts, stated, lists
        self.sizes, self.progress = Sizes(), 0
        self.shapes: dict[str, Shape] = {}
        # The variables that each mean is over, and its shape.
        self.means: list[tuple[frozenset[str], Shape]] = []
        self.ranges: dict[str, Term] = {}
        # Pairs of sizes of which the first must not exceed the second, so that a product has an inverse.
        self.ranks: list[tuple[Size, Size]] = []
        self._inner: list[Size] = []
        # Set before terms are built: the array, or the transposed one, that a name stands for.
        self.arrays: Callable[[str, str], tuple[Array, bool]] = lambda name, key: (Array(name), False)

    def shape_of(self, key: str) -> Shape:
        if key not in self.sorts:
            return scalar()
        if key not in self.shapes:
            sort, written = self.sorts[key], self.stated.get(key, (None, None))
            rows, columns = (self.sizes.stated(term) if term else Size() for term in written)
            if key in self.lists and not written[0] and sort == "column":
                rows = self.sizes.stated(self.lists[key])
            rows, columns = Size(ONE) if sort == "row" else rows, Size(ONE) if sort == "column" else columns
            (columns if rows.is_one else rows).guards.append((columns,) if rows.is_one else (rows,))
            self.shapes[key] = rows, columns
        return self.shapes[key]

    def __call__(self, term: Term) -> Typed:
        if (
            not term.ops & ARRAY_OPS
            and not any(self._is_array(name) for name in term.free)
            and not self._binds_array(term)
        ):
            return scalar(), lambda: term
        try:
            typed = getattr(self, f"_{term.op}", self._of_numbers)(term)
        except Mismatch:
            raise Misfit(term, self.progress) from None
        self.progress += 1
        return typed

    def _is_array(self, name: str) -> bool:
        name = name.rstrip("'")
        return name in self.sorts or f"{name}_" in self.sorts or f"{name}__" in self.sorts

    def _binds_array(self, term: Term) -> bool:
        return bool(term.ops & (BINDERS | {"mean"})) and any(
            part.op in ("sym", "item") and self._is_array(part.data) for part in term.walk()
        )

    def fit(self, first: Shape, second: Shape) -> None:
        self.sizes.equate(first[0], second[0])
        self.sizes.equate(first[1], second[1])

    def number(self, term: Term) -> Build:
        shape, build = self(term)
        self.fit(shape, scalar())
        return build

    def alike(self, terms: Sequence[Term]) -> tuple[Shape, list[Build]]:
        """Terms of one shape, among which 0 may be a matrix of zeros."""
        typed = [self(Term("filled", (), 0) if term == ZERO else term) for term in terms]
        for shape, _ in typed[1:]:
            self.fit(typed[0][0], shape)
        return typed[0][0], [build for _, build in typed]

    def _made(self, op: str, builds: Sequence[Build], data: object = None) -> Build:
        return lambda: Term(op, tuple(build() for build in builds), data)

    def _measures(self, shape: Shape) -> list[Build]:
        return [lambda: self.sizes.term(shape[0]), lambda: self.sizes.term(shape[1])]

    def _of_numbers(self, term: Term) -> Typed:
        return scalar(), self._made(term.op, [self.number(part) for part in term.args], term.data)

    def _sym(self, term: Term) -> Typed:
        key = key_of(term)
        if key not in self.sorts:
            return scalar(), lambda: term
        rows, columns = shape = self.shape_of(key)

        def build() -> Term:
            sizes = [self.sizes.term(size) for size in shape]
            if term.op == "sym" and key in self.lists and columns.is_one and f"{key}_" not in self.sorts:
                return Term("column", (Term("item", (sym("<row>"),), term.data), sizes[0]), "<row>")
            array, is_mirrored = self.arrays(term.data, key)
            made = Term("array", (*(sizes[::-1] if is_mirrored else sizes), *term.args), array)
            return Term("transpose", (made,)) if is_mirrored else made

        return shape, build

    def _item(self, term: Term) -> Typed:
        whole = term.data.rstrip("'")
        if key_of(term) in self.sorts or whole not in self.sorts:
            return self._sym(term)
        if (
            self.sorts[whole] == "matrix"
            and len(term.args) == 1
            and not self.shape_of(whole)[1].is_one
            and whole not in self.lists
        ):
            raise Mismatch
        shape, build = self._entry(Term("entry", (sym(term.data), *term.args)))
        return shape, (lambda: term) if whole in self.lists else build

    def _entry(self, term: Term) -> Typed:
        (rows, columns), operand = self(term.args[0])
        indices = term.args[1:]
        if len(indices) > 2 or is_scalar((rows, columns)):
            raise Mismatch
        if len(indices) == 1 and not rows.is_one:
            self.sizes.equate(columns, Size(ONE))
        for index, size in zip(
            indices, (columns,) if len(indices) == 1 and rows.is_one else (rows, columns), strict=False
        ):
            if index.op == "sym" and index.data in self.ranges:
                self.sizes.equate(size, self.sizes.stated(self.ranges[index.data]))
        return scalar(), self._made("entry", [operand, *map(self.number, indices)])

    def _length(self, term: Term) -> Typed:
        return scalar(), self._measures(self(term.args[0])[0])[term.data]

    def _column(self, term: Term) -> Typed:
        shape = self.sizes.stated(term.args[1]), Size(ONE)
        return shape, self._made("column", [self.number(part) for part in term.args], term.data)

    def _add(self, term: Term) -> Typed:
        shape, builds = self.alike(term.args)
        return shape, lambda: self._made("add" if is_scalar(shape) else "matadd", builds)()

    def _cases(self, term: Term) -> Typed:
        shape, values = self.alike(term.args[::2])
        pairs = zip(values, map(self.number, term.args[1::2]), strict=True)
        return shape, self._made("cases", [build for pair in pairs for build in pair], term.data)

    def _mul(self, term: Term) -> Typed:
        numbers: list[Build] = []
        chain: list[Typed] = []
        for shape, build in map(self, term.args):
            if is_scalar(shape):
                numbers.append(build)
                continue
            chain.append((shape, build))
            start = next((k for k in reversed(range(len(chain))) if chain[k][0][0].is_one), None)
            if start is not None and shape[1].is_one:
                # From a row to a column, the product is a number.
                numbers.append(self._chain(chain[start:])[1])
                del chain[start:]
        shape, build = self._chain(chain) if chain else (scalar(), lambda: ONE)
        factors = [*numbers, build] if chain else numbers
        return shape, lambda: combined("mul", [factor() for factor in factors])

    def _chain(self, factors: list[Typed]) -> Typed:
        for (before, _), (after, _) in zip(factors, factors[1:], strict=False):
            self.sizes.equate(before[1], after[0])
        builds = [build for _, build in factors]
        self._inner = [shape[1] for shape, _ in factors[:-1]] or self._inner
        return (factors[0][0][0], factors[-1][0][1]), lambda: combined("matmul", [build() for build in builds])

    def _pow(self, term: Term) -> Typed:
        self._inner = []
        (shape, base), exponent = self(term.args[0]), term.args[1]
        inner = self._inner
        is_plain = not exponent.free or (
            exponent.op == "sym" and term.args[0].op == "sym" and key_of(term.args[0]) in self.stated
        )
        self.fit(shape, (shape[1], shape[0]) if is_plain else scalar())
        if exponent != number(2) and exponent.op != "sym" and term.args[0].op == "mul":
            self.ranks += [(shape[0], size) for size in inner]
        power = self.number(exponent)
        return shape, lambda: Term("pow" if is_scalar(shape) else "matpow", (base(), power()))

    def _transpose(self, term: Term) -> Typed:
        (rows, columns), operand = self(term.args[0])
        if is_scalar((rows, columns)) and not term.data and not term.args[0].has("transpose"):
            raise Mismatch
        return (columns, rows), lambda: operand() if is_scalar((rows, columns)) else Term("transpose", (operand(),))

    def _trace(self, term: Term) -> Typed:
        shape, operand = self(term.args[0])
        if is_scalar(shape) and not term.args[0].has("transpose"):
            raise Mismatch
        if term.op != "rank":
            self.sizes.equate(*shape)
        return scalar(), self._made(term.op, [operand])

    _det = _rank = _trace

    def _norm(self, term: Term) -> Typed:
        shape, operand = self(term.args[0])
        if is_scalar(shape):
            raise Mismatch
        return scalar(), self._made("norm", [operand])

    def _fn(self, term: Term) -> Typed:
        if term.data != "abs":
            return self._of_numbers(term)
        shape, operand = self(term.args[0])
        if not shape[0].is_one and not shape[1].is_one:
            self.sizes.equate(*shape)

        def build() -> Term:
            op = "fn" if is_scalar(shape) else "norm" if shape[0].is_one or shape[1].is_one else "det"
            return Term(op, (operand(),), "abs" if op == "fn" else None)

        return scalar(), build

    def _diag(self, term: Term) -> Typed:
        (rows, columns), operand = self(term.args[0])
        if is_scalar((rows, columns)):
            raise Mismatch
        if rows.is_one or columns.is_one:
            size = columns if rows.is_one else rows
            return (size, size), self._made("diag", [operand])
        self.sizes.equate(rows, columns)
        return (rows, Size(ONE)), self._made("diag", [operand])

    def _vec(self, term: Term) -> Typed:
        shape, operand = self(term.args[0])
        return (joined("mul", [shape[1], shape[0]]), Size(ONE)), self._made("vec", [operand])

    def _kron(self, term: Term) -> Typed:
        (first, left), (second, right) = map(self, term.args)
        return (joined("mul", [first[0], second[0]]), joined("mul", [first[1], second[1]])), self._made(
            "kron", [left, right]
        )

    def _block(self, term: Term) -> Typed:
        width = term.data
        heights, widths = [Size() for _ in term.args[::width]], [Size() for _ in range(width)]
        cells = []
        for place, cell in enumerate(term.args):
            shape, build = self(Term("filled", (), 0) if cell == ZERO else cell)
            self.fit(shape, (heights[place // width], widths[place % width]))
            cells.append(build)
        return (joined("add", heights), joined("add", widths)), self._made("block", cells, width)

    def _identity(self, term: Term) -> Typed:
        size = self.sizes.stated(term.args[0]) if term.args else Size()
        return (size, size), self._made("identity", self._measures((size, size))[:1])

    def _filled(self, term: Term) -> Typed:
        sizes = [self.sizes.stated(size) for size in term.args]
        # One subscript on a zero may be a vector's length, or a square matrix's.
        rows, columns = (*sizes, Size(ONE) if sizes and term.data else Size(), Size())[:2]
        if term.data and not sizes:
            columns = Size(ONE)
        return (rows, columns), self._made("filled", self._measures((rows, columns)), term.data)

    def _sum(self, term: Term) -> Typed:
        outer = dict(self.ranges)
        self.ranges |= {term.data: term.args[2]} if term.args[1] == ONE and term.args[2].op in ("sym", "num") else {}
        shape, body = self(term.args[0])
        self.ranges = outer
        if term.op == "prod":
            self.fit(shape, scalar())
        builds = [body, *map(self.number, term.args[1:])]
        return shape, lambda: self._made(term.op if is_scalar(shape) else "matsum", builds, term.data)()

    _prod = _sum

    def _mean(self, term: Term) -> Typed:
        shape, body = self(term.args[0])
        if term.op == "mean":
            self.means.append((term.args[0].free & term.data[0], shape))
        return shape, self._made(term.op, [body], term.data)

    def _setsum(self, term: Term) -> Typed:
        return self._mean(term)

    def _bound(self, term: Term) -> Shape:
        return self.shape_of(term.data.rstrip("'"))

    def _at(self, term: Term) -> Typed:
        (shape, body), (own, point) = map(self, term.args)
        self.fit(own, self._bound(term))
        return shape, self._made("at", [body, point], term.data)

    def _diff(self, term: Term) -> Typed:
        if is_scalar(own := self._bound(term)):
            return self._of_numbers(term)
        if term.args[2] == number(2):
            inner = Term("diff", (term.args[0], sym(term.data), ONE), term.data)
            return self(Term("diff", (inner, term.args[1], ONE), term.data))
        (shape, body), (at, point) = map(self, term.args[:2])
        self.fit(at, own)
        if term.args[2] != ONE:
            raise Mismatch
        gradient = self._made("gradient", [body, point], term.data)
        if not is_scalar(shape):
            self.sizes.equate(own[1], Size(ONE))
            own = (own[0], shape[1] if shape[0].is_one else shape[0])
            self.sizes.equate(shape[0] if shape[0].is_one else shape[1], Size(ONE))
        is_turned = self.sorts.get("<layout>") == "row" and (own[1].is_one or not is_scalar(shape))
        return (own[::-1], self._made("transpose", [gradient])) if is_turned else (own, gradient)

    def _int(self, term: Term) -> Typed:
        own = self._bound(term)
        if term.op == "setint" and term.has("density", "apply") and not term.has("normal"):
            return self._mean(term)
        factors = list(factors_of(term.args[0]))
        laws = [part for part in factors if part.op == "normal" and part.args[0] == sym(term.data)]
        is_whole = term.op == "setint" or all(end.has("const") for end in term.args[1:])
        if laws and is_whole and not any(term.data in part.free for part in laws[0].args[1:]):
            factors.remove(laws[0])
            if not any(part.op == "normal" and term.data in part.free for part in factors):
                return self(Term("gauss", (combined("mul", [ONE, *factors]), *laws[0].args[1:]), term.data))
        if is_scalar(own):
            return self._of_numbers(term) if term.op == "int" else self._mean(term)
        if not is_whole:
            raise Unread("the region of this integral is not read")
        return scalar(), self._made("arrayint", [self.number(term.args[0]), *self._measures(own)], term.data)

    _setint = _int

    def _law(self, own: Shape, mean: Term, covariance: Term) -> list[Build]:
        (centre, first), (spread, second) = self(Term("filled", (), 0) if mean == ZERO else mean), self(covariance)
        self.fit(centre, own)
        self.fit(own, (own[0], Size(ONE)))
        self.fit(spread, (own[0], own[0]))
        return [first, second]

    def _normal(self, term: Term) -> Typed:
        own, point = self(term.args[0])
        return scalar(), self._made("normal", [point, *self._law(own, *term.args[1:])])

    def _gauss(self, term: Term) -> Typed:
        law = self._law(self._bound(term), *term.args[1:])
        shape, body = self(term.args[0])
        return shape, self._made("gauss", [body, *law], term.data)

    def _apply(self, term: Term) -> Typed:
        """An unknown function sees an array through one number: for a density, the number that it is drawn from."""
        is_density = term.op == "density" or term.data in ("p", "q", "pi", "f")
        builds = [
            (lambda part=part: part) if is_density and part.op in ("sym", "item") else self.probed(self(part))
            for part in term.args
        ]
        return scalar(), self._made(term.op, builds, term.data)

    _density = _member = _apply

    def probed(self, typed: Typed) -> Build:
        return lambda: typed[1]() if is_scalar(typed[0]) else Term("probe", (typed[1](),))

    def _cmp(self, term: Term) -> Typed:
        shape, sides = self.alike(term.args)

        def build() -> Term:
            if is_scalar(shape):
                return self._made("cmp", sides, term.data)()
            if term.data != "=":
                raise Unread("an inequality between vectors or matrices is not read")
            return Term("vanishes", (Term("matadd", (sides[0](), MINUS_ONE * sides[1]())),))

        return scalar(), build
