"""The equations that a document has stated so far, and the ways in which a later step may be using them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from derive.homework import shapes
from derive.homework.rewriting import bound_in, canonical, occurrences, rewritten
from derive.meaning.names import name_tree
from derive.notation.terminal import plain
from derive.notation.tree import Node, relation

# "sure": a definition, a given, or confirmed. "unsure": reached by a step that is not settled. "goal": what a theorem
# announces. "supposed": a hypothesis, which holds only where it is referred to. "slipped": reached by a wrong step.
Standing = Literal["sure", "unsure", "goal", "supposed", "slipped"]
_ROUNDS, _SINGLES = 4, 4
MOST_EQUATIONS = 150


@dataclass(frozen=True, eq=False)
class Equation:
    left: Node
    right: Node
    line: int
    standing: Standing = "sure"
    labels: frozenset[str] = frozenset()
    # Whether it is true in every world: it is among the facts, or was confirmed from them.
    held: bool = False
    # Whether it ends a chain of several links, of which the last was confirmed.
    worked: bool = False
    proportional: bool = False
    # As `Cues.case` was, where it was stated.
    case: int = 0

    @property
    def source(self) -> str:
        return f"line {self.line}" if self.line else plain(relation(self.left, "=", self.right))

    @cached_property
    def key(self) -> Node:
        return canonical(self.left)

    @cached_property
    def symbols(self) -> set[str]:
        return shapes.symbols(self.left) | shapes.symbols(self.right)


@dataclass(frozen=True)
class Rewriting:
    left: Node
    right: Node
    used: tuple[Equation, ...] = ()

    @property
    def is_trivial(self) -> bool:
        return canonical(self.left) == canonical(self.right)

    def by(self, equations: Iterable[Equation]) -> "Rewriting":
        chosen = tuple(equations)
        values = {equation.key: equation.right for equation in chosen}
        return Rewriting(rewritten(self.left, values), rewritten(self.right, values), self.used + chosen)


def rewritings(
    ledger: Sequence[Equation], left: Node, right: Node, references: frozenset[str] = frozenset()
) -> Iterator[Rewriting]:
    """The two sides with earlier equations put in, the likeliest choices first."""
    start, seen = Rewriting(left, right), {(left, right)}
    usable = [
        equation
        for equation in reversed(ledger)
        if (equation.standing != "supposed" or equation.labels & references)
        and not (equation.standing == "goal" and equation.key in (canonical(left), canonical(right)))
    ]
    # What is named comes first, then the latest; a theorem's claim only where its proof has not yet reached one.
    usable.sort(key=lambda equation: (not equation.labels & references, equation.standing == "goal"))
    for found in _choices(start, usable, references) if usable else ():
        if (found.left, found.right) not in seen:
            seen.add((found.left, found.right))
            yield found


def _choices(start: Rewriting, usable: list[Equation], references: frozenset[str]) -> Iterator[Rewriting]:
    telling = _applicable(start, usable, uneven=True)
    named = _one_each(equation for equation in telling if equation.labels & references)
    yield from _deepened(start.by(named), usable) if named else ()
    whole = [equation for equation in telling if equation.key == canonical(start.left)]
    for equation in whole[:1]:
        yield from _deepened(start.by([equation]), usable)
    yield from _deepened(start, usable)
    for equation in telling[:_SINGLES]:
        yield start.by([equation])
    for equation in whole[1:3]:
        *_, last = _deepened(start.by([equation]), usable)
        yield last
    *_, last = _deepened(start, usable, uneven=False)
    yield last


def _deepened(state: Rewriting, usable: list[Equation], uneven: bool = True) -> Iterator[Rewriting]:
    yield state
    for _ in range(_ROUNDS):
        spent = {equation.key for equation in state.used}
        more = _one_each(equation for equation in _applicable(state, usable, uneven) if equation.key not in spent)
        if not more or sum(1 for side in (state.left, state.right) for _ in side.walk()) > 1500:
            return
        state = state.by(more)
        yield state


def _applicable(state: Rewriting, usable: list[Equation], uneven: bool) -> list[Equation]:
    """Those whose left side stands in the step; with `uneven`, more often on one side than on the other."""
    keys = {equation.key for equation in usable} - {*map(name_tree, bound_in(state.left) | bound_in(state.right))}
    counts: list[Mapping[Node, int]] = [occurrences(side, keys) for side in (state.left, state.right)]
    found = [e for e in usable if e.key in counts[0] or e.key in counts[1]]
    if not uneven:
        return found
    one_sided = [e for e in found if e.key not in counts[0] or e.key not in counts[1]]
    return one_sided or [e for e in found if counts[0][e.key] != counts[1][e.key]]


def _one_each(equations: Iterable[Equation]) -> list[Equation]:
    first: dict[Node, Equation] = {}
    for equation in equations:
        first.setdefault(equation.key, equation)
    return list(first.values())
