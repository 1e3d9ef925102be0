"""The facts in force, read: conditions and laws as terms."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.meaning.facts import Facts, Law
from derive.meaning.reading import Reader
from derive.meaning.survey import Survey
from derive.meaning.term import Term, conjuncts
from derive.notation.tree import Node

POINT = "<point>"


@dataclass(frozen=True)
class Density:
    """A law as terms, in the symbol `POINT`."""

    term: Term
    lower: Term
    upper: Term
    discrete: bool

    @cached_property
    def parameters(self) -> frozenset[str]:
        return (self.term.free | self.lower.free | self.upper.free) - {POINT}


class Setting:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.survey = Survey(facts, ())

    def read(self, node: Node) -> Term:
        return Reader(self.facts, self.survey, {}).term(node)

    @cached_property
    def conditions(self) -> list[Term]:
        return list(dict.fromkeys(part for node in self.facts.conditions for part in conjuncts(self.read(node))))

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
