"""A reading made ready for the judge, with whatever had to be guessed on the way."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.meaning.setting import Density, Setting
from derive.meaning.term import LAWS, Term
from derive.notation.tree import Node


@dataclass(slots=True)
class Scene:
    setting: Setting
    terms: tuple[Term, ...]
    # Guesses on which a confirmation would rest.
    assumptions: tuple[str, ...] = ()
    # Why a failure here would not show that the step is wrong.
    doubt: str = ""
    # For a scene that takes more for granted than is fair: what to tell the author if the step holds in it.
    excuse: str = ""
    # A short cut, of which only a confirmation counts.
    optional: bool = False
    # Not to be tried where an earlier scene has found that something diverges.
    unless_divergent: bool = False
    # Whether a solved line has become its two sides, with the line before it among the conditions.
    is_equation: bool = False


class Recast(Setting):
    """A setting whose terms are all rewritten in one way. It keeps only the conditions that bear on a step."""

    def __init__(self, base: Setting, change: Callable[[Term], Term], laws: Mapping[str, Density | None]) -> None:
        self.facts, self.survey = base.facts, base.survey
        self.base, self.change, self.laws = base, change, laws
        self.kept: list[Term] = []

    def read(self, node: Node) -> Term:
        return self.base.read(node)

    @property
    def conditions(self) -> list[Term]:
        return self.kept

    @cached_property
    def densities(self) -> dict[str, Density]:
        return {name: law for name, law in {**self.base.densities, **self.laws}.items() if law}

    def keep(self, conditions: Sequence[Term]) -> Recast:
        self.kept = [self.change(condition) for condition in conditions]
        self.origins = {new: self.base.origins.get(old, old) for old, new in zip(conditions, self.kept, strict=True)}
        return self


def bearing_on(setting: Setting, terms: Sequence[Term]) -> list[Term]:
    """The conditions that share a name with some terms, directly or through one another."""
    return list(_linked_to(setting, frozenset().union(*(term.free for term in terms))))


@lru_cache(maxsize=128)
def _linked_to(setting: Setting, free: frozenset[str]) -> tuple[Term, ...]:
    names = set(free)
    chosen: dict[Term, None] = {}
    while True:
        if LAWS in names or names & setting.facts.variables.keys():
            names |= setting.parameters | {LAWS} | setting.facts.variables.keys()
        names |= {size for name in names & setting.sizes.keys() for size in setting.sizes[name].free}
        linked = [c for c in setting.conditions if c not in chosen and c.free & names]
        if not linked:
            return tuple(condition for condition in setting.conditions if condition in chosen)
        chosen.update(dict.fromkeys(linked))
        names.update(*(condition.free for condition in linked))
