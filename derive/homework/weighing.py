"""One claim, put to the judge under every meaning that the document allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.errors import InputError
from derive.homework import randomness, ranges, shapes
from derive.homework.doubts import Sides, doubts, shown
from derive.homework.scope import Scope, focused, without
from derive.judge.claims import Follows, Relation, Verdict
from derive.judge.verdicts import judge
from derive.meaning.facts import Facts
from derive.meaning.term import INFINITY, Term
from derive.notation.terminal import plain
from derive.notation.tree import Node


def undecided(reason: str) -> Verdict:
    return Verdict("undecided", reason)


def _put_in(claim: Relation | Follows, values: dict[Node, Node]) -> Relation | Follows:
    if isinstance(claim, Follows):
        return replace(claim, premise=_replaced(claim.premise, values), conclusion=_replaced(claim.conclusion, values))
    return replace(claim, left=_replaced(claim.left, values), right=_replaced(claim.right, values))


def _replaced(tree: Node, values: dict[Node, Node]) -> Node:
    """Substitution that also finds a call, such as E[X], among the factors of a product."""

    def gathered(node: Node) -> Node:
        if (
            node in values
            or node.kind in ("sub", "accent", "int")
            or (node.kind == "frac" and shapes.has_derivative(node))
        ):
            return Node("group", "()", (values[node],)) if node in values else node
        factors = list(node.args)
        for k in reversed(range(len(factors) - 1)) if node.kind == "product" else ():
            powered = k + 1 < len(factors) and factors[k + 1].kind == "pow" and factors[k + 1].args[0].text == "[]"
            pair = (
                node.with_args(factors[k], factors[k + 1].args[0] if powered else factors[k + 1])
                if k + 1 < len(factors)
                else node
            )
            if pair in values:
                factors[k : k + 2] = [factors[k + 1].with_args(pair, factors[k + 1].args[1]) if powered else pair]
        return node.with_args(*map(gathered, factors)) if factors else node

    return gathered(tree) if values else tree


@dataclass
class Weighing:
    scope: Scope
    claim: Relation | Follows
    universal: bool = False
    exact: bool = False

    @cached_property
    def sides(self) -> Sides:
        claim = self.claim
        return Sides(
            self.scope,
            *((claim.premise, claim.conclusion) if isinstance(claim, Follows) else (claim.left, claim.right)),
        )

    @cached_property
    def facts(self) -> Facts:
        """The facts in force. A function that has no formula is arbitrary, if both sides use it at the same points."""
        facts = focused(self.scope.facts, self.sides.left, self.sides.right)
        facts = replace(facts, exact_decimals=True) if self.exact else facts
        first, second = ({part for part in term.walk() if part.op == "apply"} for term in self.sides.terms)
        integrated = {
            part.data
            for term in self.sides.terms
            for p in term.walk()
            if p.op in ("int", "antiderivative")
            for part in p.walk()
            if part.op == "apply"
        }
        for function in integrated - facts.functions.keys():
            facts = (
                facts.with_function(function, "density") if function.partition("_")[0] in ("f", "p", "pi") else facts
            )
        if first == second and not any(term.has("int", "sum", "mean") for term in self.sides.terms):
            for function in {part.data for part in first} - facts.functions.keys():
                facts = facts.with_function(function)
        return facts

    @property
    def lists(self) -> set[str]:
        return {part.data for term in self.sides.terms for part in term.walk() if part.op == "item"}

    @cached_property
    def first(self) -> Verdict:
        """The verdict under the usual meaning, before any doubt is weighed."""
        try:
            randomness.declare(self.scope, [self.sides.left, self.sides.right])
            verdict = judge(self.facts, self.claim)
            if not verdict.confirmed and self.sides.unranged:
                usual = ranges.customary(
                    self.facts,
                    {s for s in self.sides.unranged if not self.universal or s.startswith(("sigma", "n"))},
                    self.lists,
                )
                if usual is not self.facts:
                    self.facts, verdict = usual, judge(usual, self.claim)
            return self._vetted(verdict) if verdict.confirmed else verdict
        except InputError as error:
            return undecided(error.message)

    def _vetted(self, verdict: Verdict) -> Verdict:
        """A confirmation that rests on independence counts only if the document has stated it."""
        sides = self.sides
        if (
            any(p.op == "mean" for term in sides.terms for p in term.walk())
            and not sides.random
            and _has_symbol_under_mean(sides)
        ):
            return undecided("it is not stated which symbols are random")
        assumed = randomness.unstated(self.scope, sides.random, sides.terms)
        if not assumed:
            return verdict
        free = randomness.lawless(self.facts, sides.random)
        if (
            " and " in assumed
            and not sides.random & free.sizes.keys()
            and (general := judge(free, self.claim)).confirmed
        ):
            return general
        return undecided(f"it holds if {assumed}; say so")

    @cached_property
    def verdict(self) -> Verdict:
        verdict = self.first
        if verdict.confirmed:
            return verdict
        try:
            if better := self._by_other_law() or self.by_results():
                return better
            if verdict.kind != "wrong":
                return verdict
            return next((undecided(doubt) for doubt in self._doubts()), verdict)
        except InputError:
            return verdict if verdict.kind != "wrong" else undecided("part of what bears on it was not read")

    def _by_other_law(self) -> Verdict | None:
        for name in sorted(self.sides.random) if self.first.kind == "wrong" else ():
            for other in self.scope.other_laws.get(name, ()):
                verdict = judge(self.facts.with_variable(other), self.claim)
                if verdict.confirmed and other.law:
                    density = f"{shown(name)} has density {plain(other.law.density)}"
                    if other.law.family == "Normal":
                        return undecided(
                            f"it holds if {density}; say which spread N(·, ·) takes, or set it in derive.toml"
                        )
                    self.scope.facts = self.scope.facts.with_variable(other)
                    self.scope.other_laws.pop(name)
                    return replace(verdict, assumptions=(*verdict.assumptions, density))
        return None

    def by_results(self) -> Verdict | None:
        """With the values that earlier chains reached, perhaps rounded, in place of what they are values of."""
        slipped = {head: value for head, (value, _) in self.scope.slipped.items()}
        for values in (self.scope.results, self.scope.results | slipped):
            claim = _put_in(self.claim, values)
            if claim == self.claim or not Weighing(self.scope, claim, self.universal).first.confirmed:
                continue
            if values is self.scope.results:
                return Weighing(self.scope, claim, self.universal).first
            line = max(
                line
                for head, (value, line) in self.scope.slipped.items()
                if _put_in(self.claim, {head: value}) != self.claim
            )
            return undecided(f"it follows from the result of the slip on line {line}, and stands or falls with that")
        return None

    def _doubts(self) -> Iterator[str]:
        scope, sides = self.scope, self.sides
        yield from doubts(sides, self.claim, self.universal)
        densities = {name for name, kind in self.facts.functions.items() if kind == "density"} & sides.mentioned
        ends = {end for term in sides.terms for part in term.walk() if part.op == "int" for end in part.args[1:]}
        if densities and (densities - scope.facts.functions.keys() or ends - {INFINITY, -INFINITY}):
            yield f"`{shown(min(densities))}` is not defined; its formula would settle the step"
        if stale := scope.stale(sides.mentioned):
            fresh = scope.copy()
            fresh.forget(*stale)
            if Weighing(fresh, self.claim, self.universal, self.exact).verdict.kind != "wrong":
                yield f"it fails if {shown(min(stale))} still means what it did further up; say what it means here"
        yield from self._on_dependence()
        unranged = sides.unranged
        if unranged and _is_range_sensitive(sides.terms, self.claim):
            for facts, conditions in ranges.plausible(self.facts, unranged, sides.free, self.lists):
                if judge(facts, self.claim).confirmed:
                    yield f"it holds if {' and '.join(map(plain, conditions))}, but not everywhere; state the range"

    def _on_dependence(self) -> Iterator[str]:
        scope, random = self.scope, self.sides.random
        stated = scope.having("arbitrary") | scope.having("dependent")
        keeps_covariance = any(operator == "Cov" for operator, _ in shapes.moments(self.sides.right))
        if len(random) > 1 and not random & stated and not keeps_covariance:
            if judge(randomness.all_independent(self.facts, random), self.claim).confirmed:
                yield f"it holds if {' and '.join(map(shown, sorted(random)))} are independent; say so"
        parents = {parent for name in random for parent in self.facts.parents(name)}
        if parents and judge(without(self.facts, parents, ranges=False), self.claim).confirmed:
            yield f"it holds given {shown(min(parents))}; write the condition"


def _has_symbol_under_mean(sides: Sides) -> bool:
    fixed = sides.scope.having("constant") | set("abck")
    return any(part.op == "mean" and part.args[0].free - fixed for term in sides.terms for part in term.walk())


def _is_range_sensitive(terms: Sequence[Term], claim: Relation | Follows) -> bool:
    """An identity of rational functions that fails anywhere fails in every range."""
    if isinstance(claim, Follows) or claim.sign in shapes.ORDERINGS:
        return True
    return any(
        part.op in ("int", "lim", "cases", "cmp", "mean", "const", "order")
        or (part.op == "fn" and part.data not in ("exp", "log"))
        or (part.op == "pow" and (part.args[1].op != "num" or part.args[1].data.denominator > 1))
        for term in terms
        for part in term.walk()
    )
