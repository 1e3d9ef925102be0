"""Exact proofs, which raise a step that no world refutes from `checked` to `proved`. The cheapest way is tried first."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from derive.algebra import identities
from derive.algebra.functionals import as_functionals
from derive.meaning.setting import Setting
from derive.meaning.term import Term

if TYPE_CHECKING:
    from derive.judge.reduction import SymbolicProver


def _is_rational(term: Term) -> bool:
    exponents = (part.args[1] for part in term.walk() if part.op == "pow")
    return term.ops <= {"num", "decimal", "sym", "add", "mul", "pow"} and all(
        exponent.op == "num" and exponent.data.denominator == 1 and exponent.data < 10 for exponent in exponents
    )


@dataclass
class Prover:
    setting: Setting
    conditions: tuple[Term, ...]
    integers: frozenset[str]

    @cached_property
    def symbolic(self) -> SymbolicProver:
        # Importing SymPy takes longer than checking a page that does not need it.
        from derive.judge.reduction import SymbolicProver

        return SymbolicProver(self.setting, self.conditions, self.integers)

    def keeps_signs(self, *terms: Term) -> bool:
        from derive.algebra.branches import may_lose_a_sign

        return not may_lose_a_sign(terms, self.symbolic.signs)

    def relation(self, left: Term, sign: str, right: Term) -> bool:
        if sign == "=" and identities.are_identical(left, right, self.conditions):
            return True
        # Of rational functions the normal form has the last word, unless an equation is stated.
        if sign == "=" and _is_rational(left + right) and not any(c.data == "=" for c in self.conditions):
            return False
        if sign == "=" and (left.has("int", "sum") or right.has("int", "sum")):
            sides = as_functionals(left, self.setting), as_functionals(right, self.setting)
            if sides != (left, right) and identities.are_identical(*sides, self.conditions):
                return True
        return self.symbolic.relation(left, sign, right) and self.keeps_signs(left, right)

    def constant(self, left: Term, right: Term, variables: tuple[str, ...], ratio: bool) -> bool:
        if identities.differ_by_constant(left, right, variables, ratio, self.conditions):
            return True
        return self.symbolic.constant(left, right, variables, ratio) and self.keeps_signs(left, right)

    def follows(self, premise: Term, conclusion: Term) -> bool:
        if all(line.op == "cmp" and line.data == "=" for line in (premise, conclusion)):
            first, second = (line.args[0] - line.args[1] for line in (premise, conclusion))
            if identities.are_multiples(first, second, self.conditions):
                return True
        return self.symbolic.follows(premise, conclusion) and self.keeps_signs(premise, conclusion)
