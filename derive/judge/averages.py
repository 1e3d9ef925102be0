"""Expectations in a world, from densities and independence alone.

The quantity is multiplied out in *atoms*: parts that depend on one variable, and sums over a sample. The joint moments
of sums come from convolving one observation's moments n times, so the size of a sample costs almost nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import product
from math import comb, prod
from typing import TYPE_CHECKING

from mpmath import mp, mpf

from derive.judge.arithmetic import NIL, UNIT, Exhausted, NoValue, Number, Unsure, Values, exp, known, real, whole
from derive.meaning.setting import POINT
from derive.meaning.term import BINDERS, ONE, ZERO, Term, call, combined, number, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

Monomial = frozenset[tuple[Term, int]]
Polynomial = dict[Monomial, Number]
_CONSTANT: Monomial = frozenset()
_HIGHEST_POWER = 8
_MOST_OUTCOMES = 2_500
ANY = "[*]"


class _MustUnroll(Exception):
    """A sum over the sample is used in a way that its moments do not settle."""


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
        return _Averaging(evaluator, values, frozenset({root}), False).joint(inner, [root])
    try:
        return _Averaging(evaluator, values, names, False).of(body)
    except _MustUnroll:
        return _Averaging(evaluator, values, names, True).of(body)


def _base(key: str) -> str:
    return key.partition("[")[0]


class _Averaging:
    def __init__(self, evaluator: Evaluator, values: Values, names: frozenset[str], unroll: bool) -> None:
        self.evaluator, self.values, self.names, self.unroll = evaluator, values, names, unroll
        self.world, self.setting = evaluator.world, evaluator.world.setting
        self.moments: dict[Term, Number] = {}
        self.whole = ONE

    def of(self, body: Term) -> Number:
        self.whole = self.ground(body, self.values, frozenset())
        return self.total(self.expand(self.whole))

    def total(self, polynomial: Polynomial) -> Number:
        parts = [
            coefficient * self.of_monomial(monomial) for monomial, coefficient in polynomial.items() if coefficient
        ]
        total = mp.fsum(parts)
        if mp.isnan(total):
            raise NoValue
        return NIL if parts and abs(total) * 10 ** (self.evaluator.digits - 1) < max(map(abs, parts)) else total

    def size(self, name: str) -> int:
        return whole(self.evaluator.value(self.setting.sizes[name], self.values))

    def keys(self, term: Term) -> set[str]:
        return {key for key in term.free if _base(key) in self.names}

    def ground(self, term: Term, values: Values, bound: frozenset[str]) -> Term:
        """The term with its constants computed, and a symbol such as `X[2]` for each observation."""
        evaluator = self.evaluator
        if not self.keys(term) or term.op in ("mean", "sym", "space"):
            return evaluator.fold(term, values, evaluator.live(*bound, *self.keys(term)))
        if term.op == "item" and term.data in self.names:
            if len(term.args) > 1 or term.args[0].free & bound:
                raise _MustUnroll if not self.unroll else Unsure("these indices are not averaged over")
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
            law = self.setting.facts.variables[_base(inner.data)].law if inner.op == "sym" else None
            if power > 1 or law is None or law.family != "Normal" or "[rank" in inner.data or max(map(len, gap)) > 1:
                return None
        centre = self.total(gap)
        spread = mp.sqrt(self.total(self.multiply([gap, gap])) - centre**2)
        return {_CONSTANT: mp.ncdf(-centre / spread)} if spread > 0 else None

    def of_exponential_of_totals(self, term: Term) -> Polynomial:
        """Where exp(a + bΣg(X_i)) is all that is averaged, it is a product of n independent and alike factors."""
        if term is not self.whole or (term.op, term.data) != ("fn", "exp"):
            raise _MustUnroll
        exponent = dict(self.expand(term.args[0]))
        value = exp(exponent.pop(_CONSTANT, NIL))
        summands: dict[str, list[Term]] = defaultdict(list)
        for ((atom, power), *others), scale in exponent.items():
            if others or power > 1 or atom.op != "samplesum":
                raise _MustUnroll
            summands[atom.data].append(known(scale) * atom.args[0])
        if len(set(map(self.unit_of, summands))) < len(summands):
            raise _MustUnroll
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
        key, name = term.data, _base(term.data)
        total: Polynomial = defaultdict(lambda: NIL)
        for monomial, coefficient in self.expand(term.args[0]).items():
            own = frozenset(pair for pair in monomial if pair[0].op != "samplesum" and key in pair[0].free)
            if any(self.keys(atom) != {key} for atom, _ in own):
                raise _MustUnroll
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

    def unit_of(self, key: str) -> str:
        """What a variable shares with all those that it may depend on."""
        variable = self.setting.facts.variables[_base(key)]
        if variable.cells:
            return variable.cells.names[0]
        return (
            key
            if variable.name in self.setting.densities
            else self.world.block(variable.name) + key[len(variable.name) :]
        )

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
            raise _MustUnroll
        if len({self.unit_of(name) for name in sums}) < len(sums):
            raise _MustUnroll
        if any("[rank" in key and key != other and _base(key) == _base(other) for key in keys for other in keys):
            raise Unsure("an order statistic together with other observations is not averaged over")
        value = mp.fprod(self.of_group(pairs) for _, pairs in groups)
        return value * mp.fprod(self.of_sums(name, powers) for name, powers in sums.items())

    def of_group(self, pairs: list[tuple[Term, int]]) -> Number:
        body = _term_of(frozenset(pairs))
        keys = sorted(self.keys(body))
        cells = self.setting.facts.variables[_base(keys[0])].cells
        if cells and cells.trials and len(keys) > 1 and all(atom.op == "sym" for atom, _ in pairs):
            trials, weights = self.setting.cells[keys[0]]
            chances = [self.evaluator.value(weights[cells.names.index(atom.data)], self.values) for atom, _ in pairs]
            orders = tuple(power for _, power in pairs)
            single = {order: _of_one_trial(order, chances) for order in _orders(orders)}
            return _convolved(single, whole(self.evaluator.value(trials or ONE, self.values)))[orders]
        if len(keys) == 1 and "[" in keys[0] and "[rank" not in keys[0]:
            body, keys = body.put(keys[0], sym(_base(keys[0]) + ANY)), [_base(keys[0]) + ANY]
        if body not in self.moments:
            self.moments[body] = self.joint(body, keys)
        return self.moments[body]

    def of_sums(self, name: str, powers: dict[Term, int]) -> Number:
        orders = tuple(powers.values())
        single = {}
        for order in _orders(orders):
            factors = [self.expand(summand) for summand, power in zip(powers, order, strict=True) for _ in range(power)]
            polynomial = self.multiply(factors) if factors else {_CONSTANT: UNIT}
            single[order] = mp.fsum(
                coefficient * self.of_monomial(monomial) for monomial, coefficient in polynomial.items()
            )
        return _convolved(single, self.size(name))[orders]

    def joint(self, body: Term, keys: list[str]) -> Number:
        """The mean over some variables, by nested sums and integrals."""
        variables = self.setting.facts.variables
        abstract = [key for key in keys if _base(key) not in self.setting.densities]
        counts = [key for key in keys if variables[_base(key)].cells and len(keys) > 1]
        laws = [self.setting.densities[_base(key)] for key in keys if key not in abstract]
        if sum(not law.discrete and not law.space for law in laws) + self.evaluator.depth > 2:
            raise Exhausted("an integral in more than two dimensions is not computed")
        for key in keys:
            body = body if key in abstract or key in counts else self.against_density(body, key)
        for joint in dict.fromkeys(self.unit_of(key) for key in counts):
            body = self.against_multinomial(body, joint)
        blocks = list(dict.fromkeys(map(self.unit_of, abstract)))
        tables = [self.world.outcomes(_base(block)) for block in blocks]
        if prod(map(len, tables)) > _MOST_OUTCOMES:
            raise Unsure("there are too many outcomes to average over")
        body = self.evaluator.fold(body, self.values, frozenset(abstract)) if abstract else body
        total = NIL
        for outcome in product(*(range(len(table)) for table in tables)):
            self.evaluator.work.add()
            place = dict(zip(blocks, outcome, strict=True))
            drawn = {key: real(self.world.outcome(_base(key), place[self.unit_of(key)])) for key in abstract}
            weight = mp.fprod(table[k] for table, k in zip(tables, outcome, strict=True))
            total += weight * self.evaluator.value(body, {**self.values, **drawn})
        return total

    def against_density(self, body: Term, key: str) -> Term:
        law = self.setting.densities[_base(key)]
        over = "sum" if law.discrete else "int"
        density = law.term.put(POINT, sym(key))
        if law.space and "[rank" not in key:
            return Term("over", (density * body, law.space), key)
        if law.space:
            raise Unsure("the order statistics of an unknown law are not averaged over")
        if "[rank" in key:
            size, rank = self.size(_base(key)), int(key[:-1].rpartition(" ")[2])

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
    factors = [atom if power == 1 else atom ** known(mpf(power)) for atom, power in sorted(monomial, key=repr)]
    return combined("mul", factors or [known(UNIT)])


def _orders(highest: tuple[int, ...]) -> list[tuple[int, ...]]:
    return list(product(*(range(top + 1) for top in highest)))


def _of_one_trial(order: tuple[int, ...], chances: list[Number]) -> Number:
    used = [chance for power, chance in zip(order, chances, strict=True) if power]
    return UNIT if not used else used[0] if len(used) == 1 else NIL


Moments = dict[tuple[int, ...], Number]


def _convolved(single: Moments, count: int) -> Moments:
    """The joint moments of a sum of `count` independent copies, by repeated doubling."""

    def of_sum(first: Moments, second: Moments) -> Moments:
        return {
            order: mp.fsum(
                prod(map(comb, order, part))
                * first[part]
                * second[tuple(a - b for a, b in zip(order, part, strict=True))]
                for part in _orders(order)
            )
            for order in single
        }

    if count <= 1:
        return single if count else {order: NIL if any(order) else UNIT for order in single}
    half = _convolved(single, count // 2)
    return of_sum(of_sum(half, half), single) if count % 2 else of_sum(half, half)
