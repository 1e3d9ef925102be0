"""The facts in force at a step, as they were written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property
from operator import attrgetter

from derive.meaning.names import name_tree, symbols_in
from derive.notation.tree import EMPTY, Node, substitute

MATRIX_QUALITIES = ("symmetric", "positive definite", "diagonal", "orthogonal", "idempotent")


@dataclass(frozen=True)
class Law:
    """A density or mass function in the letter `point`, on lower..upper."""

    point: str
    density: Node
    lower: Node
    upper: Node
    discrete: bool = False
    closed: tuple[bool, bool] = (False, False)
    label: Node = EMPTY
    family: str = ""

    def at(self, point: Node) -> Node:
        return substitute(self.density, {name_tree(self.point): point})

    @cached_property
    def mentions(self) -> frozenset[str]:
        return frozenset(found for part in (self.density, self.lower, self.upper) for found in symbols_in(part)) - {
            self.point
        }


@dataclass(frozen=True)
class Cells:
    """Counts that are jointly multinomial, or shares that are jointly Dirichlet (and have no `trials`)."""

    names: tuple[str, ...]
    trials: Node | None
    weights: tuple[Node, ...]
    label: Node


@dataclass(frozen=True)
class Variable:
    """A random variable, or with a `size` an iid sample. With no law, it may have any."""

    name: str
    law: Law | None = None
    size: Node | None = None
    cells: Cells | None = None


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]
    body: Node


def definition_key(head: str, arity: int = 0, indexed: bool = False) -> str:
    return f"{head}{'_' if indexed else ''}/{arity}"


@dataclass(frozen=True, eq=False)
class Facts:
    conditions: tuple[Node, ...] = ()
    integers: frozenset[str] = frozenset()
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    variables: Mapping[str, Variable] = field(default_factory=dict)
    # Lists such as x_1..x_n: their lengths, and their values where those are known.
    sizes: Mapping[str, Node] = field(default_factory=dict)
    data: Mapping[str, tuple[Fraction, ...]] = field(default_factory=dict)
    # Names of which only the kind is known. Of functions: "density", "cdf", "increasing", "decreasing", "statistic"
    # (many to one) or "smooth". Of variables: "event" or "partition".
    functions: Mapping[str, str] = field(default_factory=dict)
    # Names known to be numbers, so that a bracket after one multiplies.
    symbols: frozenset[str] = frozenset()
    # Sets of abstract variables, each set mutually independent.
    independent: tuple[frozenset[str], ...] = ()
    # Rows and columns of vectors and matrices; `EMPTY` where a size is not stated.
    shapes: Mapping[str, tuple[Node, Node]] = field(default_factory=dict)
    # Names, each with a word: of a matrix, one of `MATRIX_QUALITIES`; of a variable, "discrete" or "continuous".
    qualities: frozenset[tuple[str, str]] = frozenset()
    exact_decimals: bool = False

    @cached_property
    def _content(self) -> tuple[object, ...]:
        return tuple([tuple(value.items()) if isinstance(value, dict) else value for value in _HASHED(self)])

    @cached_property
    def _hash(self) -> int:
        return hash(self._content)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Equal facts share their worlds and verdicts, as the same step in many scripts does."""
        return self is other or (
            isinstance(other, Facts) and (self._content, self.data) == (other._content, other.data)
        )

    def __getstate__(self) -> dict[str, object]:
        """A hash does not hold in another process."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def assuming(self, *conditions: Node) -> Facts:
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def with_integers(self, *names: str) -> Facts:
        return replace(self, integers=self.integers | set(names))

    def with_symbols(self, *names: str) -> Facts:
        return replace(self, symbols=self.symbols | set(names))

    def defining(self, key: str, definition: Definition) -> Facts:
        return replace(self, definitions={**self.definitions, key: definition})

    def with_variable(self, variable: Variable) -> Facts:
        sizes = self.sizes if variable.size is None else {**self.sizes, variable.name: variable.size}
        return replace(self, variables={**self.variables, variable.name: variable}, sizes=sizes)

    def with_list(self, name: str, size: Node) -> Facts:
        return replace(self, sizes={**self.sizes, name: size})

    def with_data(self, name: str, values: tuple[Fraction, ...]) -> Facts:
        return replace(self, data={**self.data, name: values})

    def with_function(self, name: str, kind: str = "smooth") -> Facts:
        return replace(self, functions={**self.functions, name: kind})

    def with_partition(self, name: str, size: Node) -> Facts:
        """Events E_1, ..., E_size, of which exactly one occurs."""
        return self.with_variable(Variable(name)).with_list(name, size).with_function(name, "partition")

    def with_shape(self, name: str, rows: Node = EMPTY, columns: Node = EMPTY) -> Facts:
        return replace(self, shapes={**self.shapes, name: (rows, columns)})

    def with_quality(self, name: str, quality: str) -> Facts:
        return replace(self, qualities=self.qualities | {(name, quality)})

    def having(self, *qualities: str) -> set[str]:
        return {name for name, quality in self.qualities if quality in qualities}

    def parents(self, name: str) -> frozenset[str]:
        """The random variables among the parameters of a variable's law."""
        law = self.variables[name].law
        return (law.mentions if law else frozenset()) & (self.variables.keys() - {name})


_HASHED = attrgetter(*(part.name for part in fields(Facts) if part.name != "data"))
