"""A random quantity in a world, with its constants computed and a symbol for each observation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mpmath import mpf

from derive.judge.arithmetic import NIL, UNIT, Unsure, Values, known, whole
from derive.judge.laws import Laws
from derive.meaning.term import BINDERS, ONE, Term, call, combined, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator


class MustUnroll(Exception):
    """A sum over the sample is used in a way that its moments do not settle."""


class Grounding(Laws):
    def __init__(self, evaluator: Evaluator, values: Values, names: frozenset[str], unroll: bool) -> None:
        """With `unroll`, a sum over a sample is written out term by term."""
        super().__init__(evaluator, values, names)
        self.unroll = unroll

    def ground(self, term: Term, values: Values, bound: frozenset[str]) -> Term:
        """The term with its constants computed, and a symbol such as `X[2]` for each observation."""
        evaluator = self.evaluator
        if not self.keys(term) or term.op in ("mean", "sym", "space"):
            return evaluator.fold(term, values, evaluator.live(*bound, *self.keys(term)))
        if term.op == "item" and term.data in self.names:
            if len(term.args) > 1 or term.args[0].free & bound:
                raise MustUnroll if not self.unroll else Unsure("these indices are not averaged over")
            return sym(f"{term.data}[{whole(evaluator.value(term.args[0], values))}]")
        if term.op in ("sum", "order") and (summand := self.summand(term, values)):
            name, key, body = summand
            if term.op == "sum":
                return Term("samplesum", (self.ground(body, values, bound),), key)
            if body == sym(key) and name in self.setting.densities:
                return sym(f"{name}[rank {whole(evaluator.value(term.args[2], values))}]")
        if term.op in ("sum", "prod", "order") and not any(self.keys(end) for end in term.args[1:]):
            ends = (ONE, term.args[1]) if term.op == "order" else term.args[1:]
            parts = [
                self.ground(term.args[0], {**values, term.data: mpf(k)}, bound)
                for k in evaluator.indices(ends[0], ends[1], values)
            ]
            if term.op == "order":
                return call("ranked", known(evaluator.value(term.args[2], values)), *parts)
            return combined("add" if term.op == "sum" else "mul", parts or [known(NIL if term.op == "sum" else UNIT)])
        inner = bound | {term.data} if term.op in BINDERS else bound
        return Term(
            term.op,
            tuple(self.ground(part, values, bound if k else inner) for k, part in enumerate(term.args)),
            term.data,
        )

    def summand(self, term: Term, values: Values) -> tuple[str, str, Term] | None:
        """For a sum over one whole sample: its name, a symbol for the running observation, and the summand in that."""
        index = term.data
        running = {part for part in term.args[0].walk() if part.op == "item" and part.args == (sym(index),)}
        name = next(
            (part.data for part in running if part.data in self.names and part.data in self.setting.sizes), None
        )
        if name is None or (self.unroll and term.op == "sum") or any(self.keys(end) for end in term.args[1:]):
            return None
        ends = [
            self.evaluator.value(end, values) for end in ((ONE, term.args[1]) if term.op == "order" else term.args[1:])
        ]
        key = f"{name}[each {index}]"

        def marked(part: Term) -> Term:
            if part.op == "item" and part.data == name and part in running:
                return sym(key)
            return part.map(marked) if index in part.free else part

        body = marked(term.args[0])
        return (name, key, body) if ends == [1, self.size(name)] and index not in body.free else None
