"""One claim, put to the judge under every meaning that the document allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive.errors import InputError
from derive.homework import inference, randomness, ranges, shapes
from derive.homework.doubts import Vague, doubts, shown
from derive.homework.hearing import Hearing, undecided
from derive.homework.scope import head_of, is_model, without
from derive.judge.claims import Follows, Relation, Verdict
from derive.judge.verdicts import confirms, judge
from derive.meaning.sorts import has_arrays
from derive.meaning.term import INFINITY, Term
from derive.notation.terminal import plain


@dataclass(eq=False)
class Weighing(Hearing):
    # Whether the link is probably no claim, so that little should be spent on it.
    frugal: bool = False

    @cached_property
    def first(self) -> Verdict:
        """The verdict under the usual meaning, before any doubt is weighed."""
        if not inference.is_heavy(self):
            return self.direct
        if shortcut := inference.without_expanding(self):
            return shortcut
        return (self.confirmation or undecided("it was not confirmed")) if self.frugal else self.direct

    @cached_property
    def by_earlier(self) -> Verdict | None:
        return inference.by_earlier(self, as_written=self.first.kind == "undecided")

    @cached_property
    def verdict(self) -> Verdict:
        verdict = self.first
        if verdict.confirmed:
            return verdict
        try:
            if better := self._by_other_law() or self.by_earlier:
                return better
            if verdict.kind != "wrong":
                return verdict
            return next((undecided(doubt) for doubt in self._doubts()), verdict)
        except InputError:
            return verdict if verdict.kind != "wrong" else undecided("part of what bears on it was not read")

    @property
    def has_unknown_functions(self) -> bool:
        return any(term.has("apply", "density", "joint") for term in self.sides.terms)

    @property
    def has_arrays(self) -> bool:
        return bool(self.sides.mentioned & self.scope.arrays.keys()) or has_arrays(self.facts, self.sides.terms)

    @property
    def is_only_vaguely_doubted(self) -> bool:
        return not self.by_earlier and all(isinstance(doubt, Vague) for doubt in self._doubts())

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
        models = {head_of(key) for key, value in scope.facts.definitions.items() if is_model(scope.facts, value.body)}
        if models & sides.mentioned and any(term.has("diff", "int") for term in sides.terms):
            fixed = scope.copy()
            fixed.facts = without(scope.facts, models, ranges=False)
            if Weighing(fixed, self.claim, self.universal).verdict.kind != "wrong":
                yield f"it fails only if {shown(min(models & sides.mentioned))} is not held fixed"
        yield from self._on_dependence()
        for name in sorted(sides.mentioned & scope.having("bounded")):
            if _is_range_sensitive(sides.terms, self.claim):
                yield f"a bound on {shown(name)} was not understood; a formula for it would settle the step"
        counts = sorted(sides.free & set("jkmn") - self.facts.integers) if sides.random else []
        if counts and judge(self.facts.with_integers(*counts), self.claim).kind != "wrong":
            yield f"it fails only where {' or '.join(counts)} is no integer; say if it is one"
        unranged = sides.unranged
        if unranged and _is_range_sensitive(sides.terms, self.claim):
            for facts, conditions in ranges.plausible(self.facts, unranged, sides.free, self.lists):
                if confirms(facts, self.claim):
                    yield f"it holds if {' and '.join(map(plain, conditions))}, but not everywhere; state the range"

    def _on_dependence(self) -> Iterator[str]:
        scope, random = self.scope, self.sides.random
        stated = scope.having("arbitrary") | scope.having("dependent")
        keeps_covariance = any(operator == "Cov" for operator, _ in shapes.moments(self.sides.right))
        if len(random) > 1 and not random & stated and not keeps_covariance:
            if confirms(randomness.all_independent(self.facts, random), self.claim):
                yield f"it holds if {' and '.join(map(shown, sorted(random)))} are independent; say so"
        parents = {parent for name in random for parent in self.facts.parents(name)}
        if parents and confirms(without(self.facts, parents, ranges=False), self.claim):
            yield f"it holds given {shown(min(parents))}; write the condition"


def _takes_a_root(power: Term) -> bool:
    """A lone symbol to a power that may be fractional is real only where the symbol is positive."""
    base, exponent = power.args
    if exponent.free:
        return base.op not in ("sym", "item")
    return any(
        part.op == "pow" or (part.op == "num" and part.data.denominator > 1) for part in exponent.walk()
    ) or exponent.has("decimal")


def _is_range_sensitive(terms: Sequence[Term], claim: Relation | Follows) -> bool:
    """An identity of rational functions that fails anywhere fails in every range."""
    if isinstance(claim, Follows) or claim.sign in shapes.ORDERINGS:
        return True
    return any(
        part.op in ("int", "lim", "cases", "cmp", "mean", "const", "order", "over")
        or (part.op == "sum" and INFINITY in part.args)
        or (part.op == "fn" and part.data not in ("exp", "log"))
        or (part.op == "pow" and _takes_a_root(part))
        for term in terms
        for part in term.walk()
    )
