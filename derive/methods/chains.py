"""Chains of relations, and solved equations: lines that are judged as they are added."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

import sympy

from derive.algebra import calculus
from derive.algebra.moves import Move
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.judge.claims import Claim, Follows, Relation, Verdict
from derive.judge.verdicts import judge
from derive.meaning.contents import has
from derive.meaning.held import Expr, release
from derive.meaning.names import name_tree, symbols_in
from derive.methods.record import (
    Step,
    Text,
    Working,
)
from derive.notation.latex import latex
from derive.notation.parser import parse
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node, relation, substitute

if TYPE_CHECKING:
    from derive.methods.derivation import Derivation


_LONGEST_NUMERAL = 24

# A SymPy expression, LaTeX, or a tree from `Derivation.formula`.
Formula: TypeAlias = Expr | str | Node


Words: TypeAlias = str | Text


class Chain:
    def __init__(
        self,
        owner: Derivation,
        first: Node,
        variables: tuple[str, ...] = (),
        limit: Node | None = None,
        value: Formula | None = None,
    ) -> None:
        self.owner, self.first, self.variables, self.limit = owner, first, variables, limit
        # The last line, and the last that was exact.
        self.last = self.exact = first
        # The earliest line that can be computed, against which the result is checked.
        self.basis = first
        self._value = value
        self._step: Step | None = None

    @property
    def value(self) -> Expr:
        """The last line, in SymPy."""
        return release(self.owner.expression(self.exact if self._value is None else self._value))

    def keep(self, sign: str, right: Node, reason: Words, verdict: Verdict, claim: Claim | None) -> None:
        owner = self.owner
        block = owner.blocks[-1] if owner.blocks else None
        runs_on = isinstance(block, Working) and block.steps[-1] is self._step
        left = EMPTY if runs_on else self.last
        self._step = Step(left, sign, right, owner.text(reason), verdict, self.last, claim, owner.facts)
        owner.add(self._step, runs_on)
        self.last = right
        self.exact = self.exact if sign == "approx" else right

    def then(self, sign: str, formula: Formula, reason: Words, cited: bool = False) -> Chain:
        """One more line. A line that rests on a `cited` theorem is tested all the same."""
        right = as_read(self.owner.formula(formula))
        if right != self.last or sign not in ("=", "propto"):
            claim = Relation(self.last, sign, right, self.variables, limit=self.limit)
            verdict = self.owner.confirm(claim, relation(self.last, sign, right))
            self.keep(sign, right, reason, replace(verdict, kind="cited") if cited else verdict, claim)
        self._value = self._value if sign == "approx" else formula
        return self

    def by_theorem(self, formula: Formula, reason: Words) -> Chain:
        """A line that a theorem gives. It is cited where the judge can neither confirm nor refute it."""
        right = as_read(self.owner.formula(formula))
        claim = Relation(self.last, "=", right)
        verdict = judge(self.owner.facts, claim, as_usual=True)
        if verdict.kind == "wrong":
            raise NoDerivation(f"the step `{plain(relation(self.last, '=', right))}` is wrong: {verdict.reason}")
        self.basis = self.basis if verdict.confirmed else right
        self.keep("=", right, reason, verdict if verdict.confirmed else Verdict("cited"), claim)
        self._value = formula
        return self

    def equals(self, formula: Formula, reason: Words, cited: bool = False) -> Chain:
        return self.then("=", formula, reason, cited)

    def proportional(self, formula: Formula, reason: Words) -> Chain:
        return self.then("propto", formula, reason)

    def substituted(self, reason: Words = "put in the values") -> Chain:
        """The last line, with each symbol that is defined as a number replaced by it."""
        numbers = {
            name_tree(key.removesuffix("/0")): definition.body
            for key, definition in self.owner.facts.definitions.items()
            if key.endswith("/0") and not set(symbols_in(definition.body))
        }
        return self.equals(substitute(self.last, numbers), reason)

    def simplified(self, reason: Words = "simplify") -> Chain:
        return self.equals(tidy(self.value, self.owner.signs), reason)

    def rounded(self, digits: int = 6) -> Chain:
        """Ends a chain whose value is a number with its decimal, where that says more."""
        value, exact = self.value, self.exact
        if (
            not value.free_symbols
            and not (value.is_Integer and self.last.kind in ("num", "neg"))
            and not (has(value, sympy.oo, -sympy.oo, sympy.zoo) and value.is_infinite)
        ):
            rounded = self.owner.number(self.last, digits)
            self.then("=" if self.owner.expression(rounded) == value else "approx", rounded, "as a decimal")
            self.exact, self._value = exact, value
        return self

    def follow(self, moves: Sequence[Move]) -> Chain:
        """A line with a number too long to read is judged, and serves as the exact value, but is not shown."""
        for move in moves:
            line = self.owner.formula(move.result)
            if not (_has_long_numeral(line) and move.result.is_number):
                self.equals(move.result, self.owner.text(move.reason, *move.shown))
            elif move is moves[-1]:
                self.owner.confirm(Relation(self.last, "=", line), relation(self.last, "=", line))
                self.exact, self._value = line, move.result
        return self

    def worked_out(self) -> Chain:
        """Does the sums and integrals of the last line, a move at a time."""
        moves = list(calculus.working(self.value, self.owner.signs))
        if needs := [quantity for move in moves for quantity in move.needs]:
            self.owner.provide(needs, ", so that this converges")
        return self.follow(moves)


class Solution:
    def __init__(self, owner: Derivation, equation: Node, unknown: str, reason: Text) -> None:
        self.owner, self.last, self.unknown = owner, equation, unknown
        owner.add(Step(equation.args[0], equation.signs[0], equation.args[2], reason, Verdict("given")), runs_on=False)

    def iff(self, equation: Formula, reason: Words) -> Solution:
        line = as_read(self.owner.formula(equation))
        if line != self.last:
            claim = Follows(self.last, line, True, self.unknown)
            verdict = self.owner.confirm(claim, relation(self.last, "iff", line))
            self.owner.add(
                Step(EMPTY, "iff", line, self.owner.text(reason), verdict, self.last, claim, self.owner.facts),
                runs_on=True,
            )
            self.last = line
        return self


def _has_long_numeral(line: Node) -> bool:
    return any(len(part.text) > _LONGEST_NUMERAL for part in line.walk())


def as_read(tree: Node) -> Node:
    """The judge is given what the reader will see: the formula printed, and parsed again."""
    return parse(latex(tree))
