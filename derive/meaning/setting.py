"""The facts in force, read: conditions and laws as terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import MappingProxyType

from derive.meaning.facts import Facts, Law
from derive.meaning.reading import Reader
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.survey import Survey
from derive.meaning.term import LAWS, Term, conjuncts, number
from derive.notation.tree import Node

POINT = "<point>"


@dataclass(frozen=True)
class Density:
    """A law as terms, in the symbol `POINT`."""

    term: Term
    lower: Term
    upper: Term
    discrete: bool
    # For an abstract law, the space over which it is integrated.
    space: Term | None = None

    @cached_property
    def parameters(self) -> frozenset[str]:
        return (self.term.free | self.lower.free | self.upper.free) - {POINT, LAWS}


class Setting:
    # Where conditions have been rewritten, what each was at first.
    origins: Mapping[Term, Term] = MappingProxyType({})

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.survey = Survey(facts, ())
        self._read: dict[Node, Term] = {}

    def read(self, node: Node) -> Term:
        if node not in self._read:
            self._read[node] = Reader(self.facts, self.survey, {}).term(node)
        return self._read[node]

    @cached_property
    def conditions(self) -> list[Term]:
        parts = (part for node in self.facts.conditions for part in conjuncts(self.read(node)))
        return list(dict.fromkeys(map(self._of_the_first, parts)))

    def _of_the_first(self, condition: Term) -> Term:
        """E[X_i] = μ holds of a sample if it holds of X_1."""
        lists = {part.data for part in condition.walk() if part.op == "item"}
        if condition.has("mean") and lists and lists <= self.facts.variables.keys():
            for place, index in enumerate(sorted(condition.free & INDEX_LETTERS - self.facts.symbols), 1):
                condition = condition.put(index, number(place))
        return condition

    @cached_property
    def densities(self) -> dict[str, Density]:
        return {name: self._density(variable.law) for name, variable in self.facts.variables.items() if variable.law}

    @cached_property
    def sizes(self) -> dict[str, Term]:
        return {name: self.read(size) for name, size in self.facts.sizes.items()}

    @cached_property
    def tallies(self) -> dict[str, list[tuple[int, int]]]:
        """For each list of data, its distinct values in rising order: where each stands, from 1, and how often."""
        found = {}
        for name, values in self.facts.data.items():
            places = {value: place for place, value in enumerate(values, 1)}
            found[name] = [(places[value], count) for value, count in sorted(Counter(values).items())]
        return found

    @cached_property
    def cells(self) -> dict[str, tuple[Term | None, tuple[Term, ...]]]:
        """For each cell of a joint law, the number of trials and all the weights."""
        return {
            name: (self.read(cells.trials) if cells.trials else None, tuple(map(self.read, cells.weights)))
            for name, variable in self.facts.variables.items()
            if (cells := variable.cells)
        }

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The symbols on which some law depends."""
        names = {name for density in self.densities.values() for name in density.parameters}
        names |= {
            name for variable, size in self.sizes.items() if variable in self.facts.variables for name in size.free
        }
        return frozenset(names)

    @cached_property
    def ranges(self) -> dict[str, tuple[Term | None, Term | None]]:
        """The bounds that are stated of abstract functions, as in 0 ≤ φ(x) ≤ 1."""
        found: dict[str, list[Term | None]] = {}
        for condition in setting_of(self.facts).conditions:
            for side, subject in enumerate(condition.args if condition.data in ("<", "<=") else ()):
                if subject.op == "apply" and subject.free and not condition.args[1 - side].free:
                    found.setdefault(subject.data, [None, None])[1 - side] = condition.args[1 - side]
        return {name: (ends[0], ends[1]) for name, ends in found.items()}

    @cached_property
    def blocks(self) -> dict[str, str]:
        """For each variable, the first of the abstract variables that may depend on it."""
        return {name: min(self._linked(name)) for name in self.facts.variables}

    def _linked(self, name: str) -> set[str]:
        facts, linked = self.facts, {name}
        is_sample = facts.variables[name].size is not None
        abstract = [v.name for v in facts.variables.values() if v.law is None and (v.size is not None) == is_sample]
        while more := {
            one
            for one in abstract
            for other in linked
            if one not in linked and not any({one, other} <= group for group in facts.independent)
        }:
            linked |= more
        return linked

    def parents(self, name: str) -> frozenset[str]:
        return self.densities[name].parameters & self.facts.variables.keys() if name in self.densities else frozenset()

    def _density(self, law: Law) -> Density:
        reader = Reader(self.facts, self.survey, {})
        with reader.scoped({law.point: Term("sym", (), POINT)}):
            term = reader.term(law.density)
        return Density(term, self.read(law.lower), self.read(law.upper), law.discrete)


@lru_cache(maxsize=64)
def setting_of(facts: Facts) -> Setting:
    return Setting(facts)
