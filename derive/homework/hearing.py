"""One claim, put to the judge as it stands, under the facts in force."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from derive.errors import InputError
from derive.homework import randomness, ranges, shapes
from derive.homework.doubts import Sides
from derive.homework.scope import Scope, focused, without
from derive.judge.claims import Follows, Relation, Verdict
from derive.judge.verdicts import holds, judge
from derive.meaning.facts import Facts
from derive.meaning.names import call_parts, symbol_name
from derive.meaning.setting import setting_of
from derive.meaning.sorts import has_arrays
from derive.notation.terminal import plain
from derive.notation.tree import Node, num


def undecided(reason: str) -> Verdict:
    return Verdict("undecided", reason)


@dataclass(eq=False)
class Hearing:
    scope: Scope
    claim: Relation | Follows
    universal: bool = False
    exact: bool = False
    # The labels of the equations that the step is said to use.
    references: frozenset[str] = frozenset()
    # The parts of the step for which plain letters have been put.
    legend: Mapping[Node, Node] = field(default_factory=dict)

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
        moving = set(self.claim.variables) & self.scope.defined if isinstance(self.claim, Relation) else set()
        facts = without(facts, moving, ranges=False) if moving else facts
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
    def direct(self) -> Verdict:
        """The verdict under the usual meaning, before any doubt is weighed."""
        try:
            randomness.declare(self.scope, [self.sides.left, self.sides.right])
            verdict = judge(self.facts, self.claim)
            if not verdict.confirmed and self.sides.unranged:
                usual = self._customary()
                if usual is not self.facts:
                    self.facts, verdict = usual, judge(usual, self.claim)
            verdict = self._as_arrays(verdict)
            if verdict.witness and self.legend:
                meant = {letter.text: plain(part) for letter, part in self.legend.items()}
                return replace(verdict, witness={meant.get(key, key): value for key, value in verdict.witness.items()})
            return self._vetted(verdict) if verdict.confirmed else verdict
        except InputError as error:
            return undecided(error.message)

    def _as_arrays(self, verdict: Verdict) -> Verdict:
        """Names that were matrices further up do not commute here. That guess may confirm a step, but not convict it."""
        shaped = self.scope.with_arrays(self.facts, self.sides.mentioned)
        if shaped is self.facts:
            return verdict
        again = judge(shaped, self.claim)
        if again.confirmed or (again.kind == "wrong" and verdict.kind != "wrong"):
            return again if again.confirmed else undecided("it fails for matrices; say what is known of them")
        return verdict

    def _vetted(self, verdict: Verdict) -> Verdict:
        """A confirmation that rests on independence counts only if the document has stated it."""
        sides = self.sides
        means = [part for term in sides.terms for part in term.walk() if part.op == "mean"]
        if not any(mean.args[0].free & sides.random for mean in means) and _has_symbol_under_mean(sides):
            return undecided("it is not stated which symbols are random")
        if verdict.kind == "checked" and _may_touch_a_bound(self.facts, self.claim, sides):
            return undecided("a function may reach its stated bound, where the sides would be equal")
        if verdict.kind == "checked" and self._is_vacuous():
            return undecided(
                "both sides are 0 wherever they were tested; the values that it takes would settle the step"
            )
        assumed = randomness.unstated(self.scope, sides.random, sides.terms)
        if not assumed:
            return verdict
        if "single value" in assumed:
            discrete = reduce(lambda facts, name: facts.with_quality(name, "discrete"), sides.random, self.facts)
            return verdict if holds(discrete, self.claim) else undecided(f"it holds if {assumed}; say so")
        free = randomness.lawless(self.facts, sides.random)
        if (
            " and " in assumed
            and not sides.random & free.sizes.keys()
            and (general := judge(free, self.claim)).confirmed
        ):
            return general
        return undecided(f"it holds if {assumed}; say so")

    def _is_vacuous(self) -> bool:
        """In a world, a variable with no law never takes a value that is merely computed."""
        claim = self.claim
        if not isinstance(claim, Relation) or claim.sign != "=" or claim.variables or shapes.is_number(claim.right):
            return False
        lawless = {name for name in self.sides.random if self.facts.variables[name].law is None}
        ties = (part for term in self.sides.terms for part in term.walk() if part.op == "cmp" and part.data == "=")
        return any(tie.free & lawless for tie in ties) and holds(self.facts, replace(claim, right=num(0)))

    @property
    def confirmation(self) -> Verdict | None:
        """The verdict, if a small budget of work confirms the claim."""
        return self.direct if self.seems_to_hold() and self.direct.confirmed else None

    def seems_to_hold(self) -> bool:
        try:
            randomness.declare(self.scope, [self.sides.left, self.sides.right])
            return holds(self.scope.with_arrays(self._customary(), self.sides.mentioned), self.claim)
        except (InputError, RecursionError):
            return False

    def _customary(self) -> Facts:
        unranged = {name for name in self.sides.unranged if not self.universal or name.startswith(("sigma", "n"))}
        # Among matrices, p and q are sizes and no chances.
        unranged -= {"p", "q"} if has_arrays(self.facts, self.sides.terms) else set()
        facts = ranges.customary(self.facts, unranged, self.lists)
        return ranges.with_bases(facts, unranged, self.sides.left, self.sides.right)


def _may_touch_a_bound(facts: Facts, claim: Relation | Follows, sides: Sides) -> bool:
    """A world's function stays strictly within its bounds, so it cannot test a strict inequality at them."""
    if not isinstance(claim, Relation) or claim.sign not in ("<", ">", "!="):
        return False
    weak = [node for node in facts.conditions if node.kind == "rel" and {"<=", ">="} & set(node.signs)]
    called = {symbol_name(parts[0]) for node in weak for side in node.operands if (parts := call_parts(side))}
    return bool(called & sides.mentioned - sides.scope.defined - shapes.MOMENTS)


def _has_symbol_under_mean(sides: Sides) -> bool:
    fixed = sides.scope.having("constant") | set("abck") | setting_of(sides.scope.facts).parameters
    return any(part.op == "mean" and part.args[0].free - fixed for term in sides.terms for part in term.walk())
