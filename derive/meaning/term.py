"""A reading of a formula: one definite meaning, with nothing simplified.

op                      data                    args
num                     a Fraction
decimal                 value, last place
const                   pi, e, infty
sym                     name
item                    name                    indices
add, mul, pow                                   operands
fn, apply               name                    arguments, of a known function or of an abstract one
sum, prod, int          bound name              body, lower, upper
order                   bound name              body, size, rank: an order statistic
diff                    bound name              body, point, order
at                      bound name              body, point
lim                     bound name              body, point, side
mean                    averaged, given names   body
cmp                     = != < <=               left, right; like `and`, `or` and `not`, its value is 1 or 0
cases                                           value, condition, value, condition ...
remainder               O or o                  its order
value                   a computed number
inverse                 bound name              body, value: where the body takes the value
within                  a family, if in doubt   value, the condition on which it has one, whole numbers
setsum, setint          bound name              body: over all the values of a variable
member                  a set's name            a point
density                 a `Signature`           arguments

`spaces` turns the last three into `over`, `joint` and `point`. Vectors and matrices are described in `shapes`.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

BINDERS = frozenset(
    "sum prod int order diff at lim setsum setint over inverse column gauss matsum gradient arrayint".split()
    + "formalint formalsum formalarrayint".split()
)
# Stands among the free names of an expectation, for the parameters of the laws that it averages over.
LAWS = "<laws>"


_NO_NAMES: frozenset[str] = frozenset()
# Operations whose free names are not just those of their arguments.
_NAMING = BINDERS | {"sym", "item", "array", "density", "joint", "mean"}


# Terms share their sets of operations, which would otherwise take more memory than all else in them.
@lru_cache(maxsize=4096)
def _joined(first: frozenset[str], second: frozenset[str]) -> frozenset[str]:
    return first | second


@lru_cache(maxsize=256)
def _only(op: str) -> frozenset[str]:
    return frozenset((op,))


class Term:
    __slots__ = ("_below", "_hash", "args", "data", "free", "op", "ops", "size")

    def __init__(self, op: str, args: tuple[Term, ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        free, ops, size, digest = _NO_NAMES, _only(op), 1, hash((op, data))
        for argument in args:
            if not argument.free <= free:
                free = argument.free if free <= argument.free else free | argument.free
            ops = _joined(ops, argument.ops)
            size += argument.size
            digest = hash((digest, argument._hash))
        self.free: frozenset[str] = self._named(free) if op in _NAMING else free
        self.ops: frozenset[str] = ops
        self.size: int = size
        self._hash: int = digest
        self._below: tuple[Term, ...] | None = None if args else ()

    def _named(self, of_arguments: frozenset[str]) -> frozenset[str]:
        if self.op in ("sym", "item"):
            return of_arguments | {self.data}
        if self.op in BINDERS:
            return (self.args[0].free - {self.data}).union(*[part.free for part in self.args[1:]])
        if self.op == "mean":
            return (of_arguments - self.data[0]) | self.data[1] | {LAWS}
        return of_arguments | {self.data.name if self.op == "array" else LAWS}

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term)
            and self._hash == other._hash
            and (self.op, self.data, self.args) == (other.op, other.data, other.args)
        )

    def __repr__(self) -> str:
        inside = [str(self.data)] * (self.data is not None) + [repr(argument) for argument in self.args]
        return f"{self.op}({', '.join(inside)})"

    def walk(self) -> tuple[Term, ...]:
        """The term and all its parts, the last argument's first."""
        if self._below is None:
            below: list[Term] = []
            stack = list(self.args)
            while stack:
                below.append(part := stack.pop())
                stack += part.args
            self._below = tuple(below)
        return (self, *self._below)

    def has(self, *ops: str) -> bool:
        return not self.ops.isdisjoint(ops)

    def map(self, change: Callable[[Term], Term]) -> Term:
        return Term(self.op, tuple(map(change, self.args)), self.data) if self.args else self

    def put(self, name: str, value: Term) -> Term:
        """The term with a value for each free use of a symbol."""
        if name not in self.free:
            return self
        if self.op == "sym":
            return value
        if self.op in BINDERS and self.data == name:
            return Term(self.op, (self.args[0], *(part.put(name, value) for part in self.args[1:])), self.data)
        if self.op in BINDERS and self.data in value.free:
            renamed = f"{self.data}'"
            return Term(self.op, (self.args[0].put(self.data, sym(renamed)), *self.args[1:]), renamed).put(name, value)
        if self.op == "mean" and name in self.data[1]:
            return Term("at", (self, value), name)
        return self.map(lambda part: part.put(name, value))

    def __add__(self, other: Term) -> Term:
        return Term("add", (self, other))

    def __sub__(self, other: Term) -> Term:
        return self + -other

    def __neg__(self) -> Term:
        return MINUS_ONE * self

    def __mul__(self, other: Term) -> Term:
        return Term("mul", (self, other))

    def __truediv__(self, other: Term) -> Term:
        return self * other**MINUS_ONE

    def __pow__(self, other: Term) -> Term:
        return Term("pow", (self, other))


@lru_cache(maxsize=1024)
def number(value: int | Fraction) -> Term:
    return Term("num", (), Fraction(value))


@lru_cache(maxsize=1024)
def sym(name: str) -> Term:
    return Term("sym", (), name)


def call(function: str, *arguments: Term) -> Term:
    return Term("fn", arguments, function)


def compare(left: Term, sign: str, right: Term) -> Term:
    if sign in (">", ">="):
        return Term("cmp", (right, left), sign.replace(">", "<"))
    return Term("cmp", (left, right), sign)


def combined(op: str, terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else Term(op, tuple(terms))


def conjuncts(term: Term) -> list[Term]:
    return [part for member in term.args for part in conjuncts(member)] if term.op == "and" else [term]


def roots_in(term: Term) -> list[tuple[Term, Term]]:
    """The base and exponent of each power that may not be whole. exp(c log b) counts as one of b, with its exponent."""
    found = []
    for part in term.walk() if term.has("pow", "fn") else ():
        exponent = part.args[-1] if part.op == "pow" or (part.op == "fn" and part.data == "exp") else ZERO
        if exponent.op != "num" or exponent.data.denominator > 1:
            logarithms = [inner.args[0] for inner in exponent.walk() if inner.op == "fn" and inner.data == "log"]
            found += [(base, exponent) for base in (*part.args[:-1], *logarithms) if base.free]
    return found


ZERO, ONE, TWO, MINUS_ONE, HALF = number(0), number(1), number(2), number(-1), number(Fraction(1, 2))
INFINITY = Term("const", (), "infty")


def factors_of(term: Term) -> list[Term]:
    return [factor for part in term.args for factor in factors_of(part)] if term.op == "mul" else [term]
