"""The mean of a term over some variables, by their laws: a sum over a finite space, or against each density."""

from __future__ import annotations

from itertools import product
from math import comb, prod
from typing import TYPE_CHECKING

from mpmath import mp

from derive.judge.arithmetic import NIL, Exhausted, NoValue, Number, Unsure, Values, real, whole
from derive.judge.matrices import Matrix
from derive.meaning.setting import POINT
from derive.meaning.term import ONE, ZERO, Term, call, combined, number, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

_MOST_OUTCOMES = 2_500


def base_of(key: str) -> str:
    """The variable of which a key, such as `X[2]`, stands for one observation."""
    return key.partition("[")[0]


class Laws:
    """Those of the variables `names`, with their parameters at `values` or else at the world's."""

    def __init__(self, evaluator: Evaluator, values: Values, names: frozenset[str]) -> None:
        self.evaluator, self.values, self.names = evaluator, values, names
        self.world, self.setting = evaluator.world, evaluator.world.setting

    def size(self, name: str) -> int:
        return whole(self.evaluator.value(self.setting.sizes[name], self.values))

    def keys(self, term: Term) -> set[str]:
        return {key for key in term.free if base_of(key) in self.names}

    def unit_of(self, key: str) -> str:
        """What a variable shares with all those that it may depend on."""
        variable = self.setting.facts.variables[base_of(key)]
        if variable.cells:
            return variable.cells.names[0]
        return (
            key
            if variable.name in self.setting.densities
            else self.world.block(variable.name) + key[len(variable.name) :]
        )

    def joint(self, body: Term, keys: list[str]) -> Number:
        """The mean over some variables, by nested sums and integrals."""
        variables = self.setting.facts.variables
        abstract = [key for key in keys if base_of(key) not in self.setting.densities]
        counts = [key for key in keys if variables[base_of(key)].cells and len(keys) > 1]
        laws = [self.setting.densities[base_of(key)] for key in keys if key not in abstract]
        if sum(not law.discrete and not law.space for law in laws) + self.evaluator.depth > 2:
            raise Exhausted("an integral in more than two dimensions is not computed")
        for key in keys:
            body = body if key in abstract or key in counts else self.against_density(body, key)
        for joint in dict.fromkeys(self.unit_of(key) for key in counts):
            body = self.against_multinomial(body, joint)
        blocks = list(dict.fromkeys(map(self.unit_of, abstract)))
        tables = [self.world.outcomes(base_of(block)) for block in blocks]
        if prod(map(len, tables)) > _MOST_OUTCOMES:
            raise Unsure("there are too many outcomes to average over")
        if not abstract:
            return self.evaluator.value(body, self.values)
        body = self.evaluator.fold(body, self.values, frozenset(abstract))
        owners, parts = [(key, base_of(key), blocks.index(self.unit_of(key))) for key in abstract], []
        for outcome in product(*(range(len(table)) for table in tables)):
            self.evaluator.work.add(1 + body.size // 25)
            drawn = {key: real(self.world.outcome(name, outcome[block])) for key, name, block in owners}
            part = self.evaluator.value(body, {**self.values, **drawn})
            for table, place in zip(tables, outcome, strict=True):
                part = part * table[place]
            parts.append(part)
        return sum(parts[1:], parts[0]) if any(isinstance(part, Matrix) for part in parts) else self.added(parts)

    def added(self, parts: list[Number]) -> Number:
        """What is left of parts that cancel is only rounding."""
        total = mp.fsum(parts)
        if mp.isnan(total):
            raise NoValue
        return NIL if parts and abs(total) * 10 ** (self.evaluator.digits - 1) < max(map(abs, parts)) else total

    def against_density(self, body: Term, key: str) -> Term:
        law = self.setting.densities[base_of(key)]
        over = "sum" if law.discrete else "int"
        density = law.term.put(POINT, sym(key))
        if law.space and "[rank" not in key:
            return Term("over", (density * body, law.space), key)
        if law.space:
            raise Unsure("the order statistics of an unknown law are not averaged over")
        if "[rank" in key:
            size, rank = self.size(base_of(key)), int(key[:-1].rpartition(" ")[2])

            def up_to(point: Term) -> Term:
                return Term(over, (law.term, law.lower, point), POINT)

            def at_most(point: Term) -> Term:
                terms = [
                    number(comb(size, k)) * up_to(point) ** number(k) * (ONE - up_to(point)) ** number(size - k)
                    for k in range(rank, size + 1)
                ]
                return combined("add", terms)

            tails = [up_to(sym(key)) ** number(rank - 1)] * (rank > 1)
            tails += [Term(over, (law.term, sym(key), law.upper), POINT) ** number(size - rank)] * (rank < size)
            continuous = combined("mul", [number(size * comb(size - 1, rank - 1)), density, *tails])
            density = at_most(sym(key)) - at_most(sym(key) - ONE) if law.discrete else continuous
        return Term(over, (density * body, law.lower, law.upper), key)

    def against_multinomial(self, body: Term, first: str) -> Term:
        cells, (trials, weights) = self.setting.facts.variables[first].cells, self.setting.cells[first]
        if cells is None or trials is None:
            raise Unsure("a joint Dirichlet law is not averaged over")
        counts = [sym(name) for name in cells.names]
        mass = [weight**count / call("factorial", count) for weight, count in zip(weights, counts, strict=True)]
        body = combined("mul", [call("factorial", trials), *mass, body])
        left = [combined("add", [trials, *(-count for count in counts[:k])]) for k in range(len(counts))]
        body = Term("at", (body, left[-1]), cells.names[-1])
        for name, most in reversed(list(zip(cells.names[:-1], left, strict=False))):
            body = Term("sum", (body, ZERO, most), name)
        return body
