"""Expectations in a world, from densities and independence alone.

The quantity is multiplied out in *atoms*: parts that depend on one variable, and sums over a sample. The joint moments
of sums come from convolving one observation's moments n times, so the size of a sample costs almost nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from derive.judge.arithmetic import NIL, UNIT, Number, Unsure, Values, exp, known, whole
from derive.judge.convolution import convolved, of_one_trial, orders_up_to
from derive.judge.grounding import Grounding, MustUnroll
from derive.judge.laws import Laws, base_of
from derive.meaning.setting import Setting
from derive.meaning.term import ONE, Term, call, combined, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, Number]
_CONSTANT: Monomial = frozenset()
_HIGHEST_POWER = 8
ANY = "[*]"


def mean(evaluator: Evaluator, term: Term, values: Values) -> Number:
    world = evaluator.world
    if evaluator.depth or not world.is_settled:
        return _mean(evaluator, term, values)
    bound = world.setting.parameters | term.free
    key = (term, evaluator.digits, tuple(pair for pair in values.items() if pair[0] in bound))
    if key not in world.means:
        world.means[key] = _mean(evaluator, term, values)
    evaluator.approximate |= bool(world.setting.densities)
    return world.means[key]


def _mean(evaluator: Evaluator, term: Term, values: Values) -> Number:
    body, (names, given) = term.args[0], term.data
    setting = evaluator.world.setting
    involved = set(body.free & names)
    if not involved:
        return evaluator.value(body, values)
    above: set[str] = set()
    while fresh := {parent for name in involved | above for parent in setting.parents(name) & names} - above:
        above |= fresh
    if above:
        root = min(name for name in above if not setting.parents(name) & names)
        if setting.facts.variables[root].size is not None:
            raise Unsure("a law that depends on a whole sample is not averaged over")
        inner = Term("mean", (body,), (names - {root}, given | {root}))
        return Laws(evaluator, values, frozenset({root})).joint(inner, [root])
    if _share_a_finite_space(setting, involved):
        return Laws(evaluator, values, names).joint(body, sorted(involved))
    try:
        return _Averaging(evaluator, values, names, False).of(body)
    except MustUnroll:
        return _Averaging(evaluator, values, names, True).of(body)


def _share_a_finite_space(setting: Setting, names: set[str]) -> bool:
    """A few outcomes cost less than multiplying out."""
    variables = [setting.facts.variables[name] for name in names]
    is_plain = not any(v.name in setting.densities or v.name in setting.sizes or v.cells for v in variables)
    return is_plain and len({setting.blocks[name] for name in names}) == 1


class _Averaging(Grounding):
    def __init__(self, evaluator: Evaluator, values: Values, names: frozenset[str], unroll: bool) -> None:
        super().__init__(evaluator, values, names, unroll)
        self.moments: dict[Term, Number] = {}
        self.whole = ONE

    def of(self, body: Term) -> Number:
        self.whole = self.ground(body, self.values, frozenset())
        return self.total(self.expand(self.whole))

    def total(self, polynomial: Polynomial) -> Number:
        return self.added([scale * self.of_monomial(monomial) for monomial, scale in polynomial.items() if scale])

    def expand(self, term: Term) -> Polynomial:
        if term.op == "value":
            return {_CONSTANT: term.data}
        keys, sums = self.keys(term), term.has("samplesum")
        if not keys and not sums:
            return {_CONSTANT: self.evaluator.value(term, self.values)}
        if term.op == "samplesum":
            return self.expand_sum(term)
        if len(keys) > 1 and (split := _split_event(term, self.keys)):
            return self.expand(split)
        if (len(keys) > 1 or sums) and term.op == "cmp" and (chance := self.of_normal_total(term)):
            return chance
        exponent = term.args[1].data if term.op == "pow" and term.args[1].op == "value" else NIL
        if len(keys) > 1 or sums or 0 < _degree(term) <= _HIGHEST_POWER:
            if term.op == "add":
                total: Polynomial = defaultdict(lambda: NIL)
                for monomial, coefficient in (pair for part in term.args for pair in self.expand(part).items()):
                    total[monomial] += coefficient
                return total
            if term.op == "mul":
                return self.multiply([self.expand(part) for part in term.args])
            if mp.isint(exponent) and 0 < exponent <= _HIGHEST_POWER:
                return self.multiply([self.expand(term.args[0])] * int(exponent))
        if sums:
            return self.of_exponential_of_totals(term)
        if len(keys) > 1 and (factors := self.exponential_factors(term)):
            return self.multiply([self.expand(factor) for factor in factors])
        if term.op == "mul" and term.args[0].op == "value":
            return self.multiply([self.expand(term.args[0]), self.expand(combined("mul", list(term.args[1:])))])
        return {frozenset({(term, 1)}): UNIT}

    def of_normal_total(self, event: Term) -> Polynomial | None:
        """Where the event is all that is averaged: a linear function of independent normal variables is normal."""
        if event is not self.whole or event.data not in ("<", "<="):
            return None
        gap = self.expand(event.args[0] + known(-UNIT) * event.args[1])
        for atom, power in (pair for monomial in gap for pair in monomial):
            inner = atom.args[0] if atom.op == "samplesum" else atom
            law = self.setting.facts.variables[base_of(inner.data)].law if inner.op == "sym" else None
            if power > 1 or law is None or law.family != "Normal" or "[rank" in inner.data or max(map(len, gap)) > 1:
                return None
        centre = self.total(gap)
        spread = mp.sqrt(self.total(self.multiply([gap, gap])) - centre**2)
        return {_CONSTANT: mp.ncdf(-centre / spread)} if spread > 0 else None

    def of_exponential_of_totals(self, term: Term) -> Polynomial:
        """Where exp(a + bΣg(X_i)) is all that is averaged, it is a product of n independent and alike factors."""
        if term is not self.whole or (term.op, term.data) != ("fn", "exp"):
            raise MustUnroll
        exponent = dict(self.expand(term.args[0]))
        value = exp(exponent.pop(_CONSTANT, NIL))
        summands: dict[str, list[Term]] = defaultdict(list)
        for ((atom, power), *others), scale in exponent.items():
            if others or power > 1 or atom.op != "samplesum":
                raise MustUnroll
            summands[atom.data].append(known(scale) * atom.args[0])
        if len(set(map(self.unit_of, summands))) < len(summands):
            raise MustUnroll
        for name, parts in summands.items():
            value *= self.of_group([(call("exp", combined("add", parts)), 1)]) ** self.size(name)
        return {_CONSTANT: value}

    def exponential_factors(self, term: Term) -> list[Term]:
        """exp(a + b) as exp(a) and exp(b), and (ab)^c as a^c and b^c."""
        if term.op == "pow" and term.args[0].op == "mul" and term.args[1].op == "value" and mp.isint(term.args[1].data):
            return [factor ** term.args[1] for factor in term.args[0].args]
        if not (term.op == "fn" and term.data == "exp") and not (term.op == "pow" and term.args[0].op == "value"):
            return []
        exponents = [
            known(coefficient) * _term_of(monomial) for monomial, coefficient in self.expand(term.args[-1]).items()
        ]
        return (
            [Term(term.op, (*term.args[:-1], exponent), term.data) for exponent in exponents]
            if len(exponents) > 1
            else []
        )

    def expand_sum(self, term: Term) -> Polynomial:
        key, name = term.data, base_of(term.data)
        total: Polynomial = defaultdict(lambda: NIL)
        for monomial, coefficient in self.expand(term.args[0]).items():
            own = frozenset(pair for pair in monomial if pair[0].op != "samplesum" and key in pair[0].free)
            if any(self.keys(atom) != {key} for atom, _ in own):
                raise MustUnroll
            if not own:
                total[monomial] += coefficient * self.size(name)
                continue
            atom = Term("samplesum", (_term_of(own).put(key, sym(name + ANY)),), name)
            total[_times(monomial - own, frozenset({(atom, 1)}))] += coefficient
        return total

    def multiply(self, factors: list[Polynomial]) -> Polynomial:
        result = factors[0]
        for factor in factors[1:]:
            self.evaluator.work.add(len(result) * len(factor) // 4)
            total: Polynomial = defaultdict(lambda: NIL)
            for (first, a), (second, b) in product(result.items(), factor.items()):
                total[_times(first, second)] += a * b
            result = total
        return result

    def of_monomial(self, monomial: Monomial) -> Number:
        sums: dict[str, dict[Term, int]] = defaultdict(dict)
        groups: list[tuple[set[str], list[tuple[Term, int]]]] = []
        for atom, power in monomial:
            if atom.op == "samplesum":
                sums[atom.data][atom.args[0]] = power
                continue
            units = {self.unit_of(key) for key in self.keys(atom)}
            linked = [group for group in groups if group[0] & units]
            merged = (
                units.union(*(group[0] for group in linked)),
                [(atom, power), *(pair for group in linked for pair in group[1])],
            )
            groups = [group for group in groups if not group[0] & units] + [merged]
        keys = {key for _, pairs in groups for atom, _ in pairs for key in self.keys(atom)}
        if any(self.unit_of(key).partition("[")[0] == self.unit_of(name) for key in keys for name in sums):
            raise MustUnroll
        if len({self.unit_of(name) for name in sums}) < len(sums):
            raise MustUnroll
        if any("[rank" in key and key != other and base_of(key) == base_of(other) for key in keys for other in keys):
            raise Unsure("an order statistic together with other observations is not averaged over")
        value = mp.fprod(self.of_group(pairs) for _, pairs in groups)
        return value * mp.fprod(self.of_sums(name, powers) for name, powers in sums.items())

    def of_group(self, pairs: list[tuple[Term, int]]) -> Number:
        body = _term_of(frozenset(pairs))
        keys = sorted(self.keys(body))
        cells = self.setting.facts.variables[base_of(keys[0])].cells
        if cells and cells.trials and len(keys) > 1 and all(atom.op == "sym" for atom, _ in pairs):
            trials, weights = self.setting.cells[keys[0]]
            chances = [self.evaluator.value(weights[cells.names.index(atom.data)], self.values) for atom, _ in pairs]
            orders = tuple(power for _, power in pairs)
            single = {order: of_one_trial(order, chances) for order in orders_up_to(orders)}
            return convolved(single, whole(self.evaluator.value(trials or ONE, self.values)))[orders]
        if len(keys) == 1 and "[" in keys[0] and "[rank" not in keys[0]:
            body, keys = body.put(keys[0], sym(base_of(keys[0]) + ANY)), [base_of(keys[0]) + ANY]
        if body not in self.moments:
            self.moments[body] = self.joint(body, keys)
        return self.moments[body]

    def of_sums(self, name: str, powers: dict[Term, int]) -> Number:
        orders = tuple(powers.values())
        single = {}
        for order in orders_up_to(orders):
            factors = [self.expand(summand) for summand, power in zip(powers, order, strict=True) for _ in range(power)]
            polynomial = self.multiply(factors) if factors else {_CONSTANT: UNIT}
            single[order] = mp.fsum(
                coefficient * self.of_monomial(monomial) for monomial, coefficient in polynomial.items()
            )
        return convolved(single, self.size(name))[orders]


def _split_event(event: Term, keys: Callable[[Term], set[str]]) -> Term | None:
    """An event about several variables, as a polynomial in events about fewer."""
    if event.op == "and":
        return combined("mul", list(event.args))
    if event.op == "not":
        return known(UNIT) + known(-UNIT) * event.args[0]
    if event.op == "or":
        return Term("not", (Term("and", tuple(Term("not", (part,)) for part in event.args)),))
    for side, extreme in enumerate(event.args if event.op == "cmp" and event.data in ("<", "<=") else ()):
        if extreme.op == "fn" and extreme.data in ("min", "max") and not keys(event.args[1 - side]):
            each = [
                Term("cmp", (part, event.args[1]) if side == 0 else (event.args[0], part), event.data)
                for part in extreme.args
            ]
            return Term("and" if (extreme.data == "max") == (side == 0) else "or", tuple(each))
    return None


def _degree(term: Term) -> float:
    """As a polynomial in its symbols; infinite if it is none."""
    if term.op in ("value", "sym"):
        return term.op == "sym"
    if term.op in ("add", "mul"):
        return (max if term.op == "add" else sum)(map(_degree, term.args))
    if term.op == "pow" and term.args[1].op == "value" and mp.isint(term.args[1].data) and 0 < term.args[1].data < 99:
        return _degree(term.args[0]) * int(term.args[1].data)
    return float("inf")


def _times(first: Monomial, second: Monomial) -> Monomial:
    return frozenset((Counter(dict(first)) + Counter(dict(second))).items()) if first and second else first or second


def _term_of(monomial: Monomial) -> Term:
    factors = [
        atom if power == 1 else atom ** known(mpf(power))
        for atom, power in (sorted(monomial, key=repr) if len(monomial) > 1 else monomial)
    ]
    return combined("mul", factors or [known(UNIT)])
