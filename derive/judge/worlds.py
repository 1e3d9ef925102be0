"""Small concrete worlds in which every fact in force is true."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from mpmath import mp

from derive.judge import constraints, functions
from derive.judge.arithmetic import NoValue, Number, Undefined, Unsure, Values, Work, real, whole
from derive.judge.draws import SCALES, Style
from derive.judge.evaluate import NESTED_DIGITS, Evaluator
from derive.meaning.setting import Setting
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.term import LAWS, Term, compare, number, sym

Key = str | tuple[str, tuple[int, ...]]
_ATTEMPTS = 25
_OUTCOMES = 5
# For all the attempts at one world.
_BUILDING_WORK = 4_000


class Premises:
    """The conditions that bear on some names, directly or through one another."""

    def __init__(
        self,
        setting: Setting,
        conditions: tuple[Term, ...],
        integers: frozenset[str],
        inverted: frozenset[str],
        dimensions: frozenset[str],
    ) -> None:
        # `inverted` are the abstract functions that must be one to one, and `dimensions` the sizes of arrays.
        self.dimensions = dimensions
        self.setting, self.conditions, self.inverted = setting, conditions, inverted
        discrete = {name for name, density in setting.densities.items() if density.discrete}
        self.integers = (
            integers | setting.facts.integers | discrete | INDEX_LETTERS - {"k", "l"} - setting.facts.symbols
        )
        self.equations = [c for c in conditions if c.op == "cmp" and c.data == "=" and not running_index(c)]
        self.equations += [c for c in conditions if c.op == "vanishes"]
        self._worlds: dict[tuple[Style, int], World | None] = {}
        # Work spent in vain before the first world was found.
        self._wasted = 0

    def world(self, style: Style, seed: int = 0) -> World | None:
        if (style, seed) not in self._worlds:
            work = Work(
                _BUILDING_WORK * (12 if self.setting.densities or any(c.has("array") for c in self.equations) else 1)
            )
            attempts = (
                World(self, style, f"{style.sizes}{style.counts}{seed}/{k}")
                for k in range(
                    3
                    if any(c.op == "vanishes" for c in self.equations)
                    else 8
                    if self.equations or self.dimensions
                    else _ATTEMPTS
                )
            )
            hopeless = self._wasted > work.limit * (1 if any(c.has("array") for c in self.equations) else 4)
            self._worlds[style, seed] = None if hopeless else next((w for w in attempts if w.settle(work)), None)
            self._wasted += 0 if self._worlds[style, seed] or any(self._worlds.values()) else work.done
        return self._worlds[style, seed]


def listed_in(term: Term) -> set[str]:
    """The names that stand for lists and arrays."""
    if not term.has("item", "array"):
        return set()
    return {part.data if part.op == "item" else part.data.name for part in term.walk() if part.op in ("item", "array")}


def running_index(condition: Term) -> str | None:
    """The free index that makes a condition one on every item of a list."""
    if not condition.has("item"):
        return None
    scripts = (index for part in condition.walk() if part.op == "item" for index in part.args)
    return next((name for index in scripts for name in index.free & condition.free & INDEX_LETTERS), None)


def premises_for(
    setting: Setting, terms: Sequence[Term], extra: Sequence[Term] = (), integers: frozenset[str] = frozenset()
) -> Premises:
    names = {name for term in terms for name in _reach(setting, term)}
    pending, chosen = [*setting.conditions, *extra], set()
    while linked := [
        c
        for c in pending
        if c not in chosen
        and _reach(setting, c) & names - INDEX_LETTERS | (c.free & names if not running_index(c) else set())
    ]:
        chosen.update(linked)
        names.update(*(_reach(setting, condition) for condition in linked))
    inverses = (part.args[0] for term in terms if term.has("inverse") for part in term.walk() if part.op == "inverse")
    arrays = (part for term in terms if term.has("array") for part in term.walk() if part.op == "array")
    dimensions = frozenset(name for array in arrays for size in array.args[:2] for name in size.free)
    inverted = frozenset(part.data for body in inverses for part in body.walk() if part.op == "apply")
    return _premises(setting, tuple(dict.fromkeys(c for c in pending if c in chosen)), integers, inverted, dimensions)


_premises = lru_cache(maxsize=256)(Premises)


def _reach(setting: Setting, term: Term) -> set[str]:
    """The names on which a term's value depends."""
    names = set(term.free)
    if LAWS in names or names & setting.facts.variables.keys():
        names |= setting.parameters | {LAWS}
    return names.union(*(setting.sizes[name].free for name in names if name in setting.sizes))


class World:
    def __init__(self, premises: Premises, style: Style, seed: str) -> None:
        self.premises, self.setting, self.style, self.seed = premises, premises.setting, style, seed
        self.values: dict[Key, Fraction | Number] = {}
        # The digits to which its equations were solved, and the keys read since `touched` was last cleared.
        self.digits = 10**6
        self.touched: dict[Key, None] = {}
        self._drawing: set[Key] = set()
        # Once no value will move again, expectations are remembered.
        self.is_settled = False
        self._building: Work | None = None
        self.means: dict[object, Number] = {}
        self.results: dict[tuple[Term, int], tuple[Number, int]] = {}
        self.tables: dict[object, Any] = {}

    def evaluate(self, term: Term, values: Values | None = None, digits: int = NESTED_DIGITS) -> Number:
        work = self._building or Work(400_000)
        work.add(8 if term.has("mean") else 1)
        return Evaluator(self, digits, work).result(term, values)

    def settle(self, work: Work | None = None) -> bool:
        """Draws whatever the conditions mention. Whether all of them then hold."""
        general = [condition for condition in self.premises.conditions if not running_index(condition)]
        self._building = work if self.premises.equations else None
        try:
            for condition in general:
                for name in sorted(condition.free - {LAWS} - listed_in(condition)):
                    self.number(name)
            self.is_settled = constraints.solve(self, self.premises.equations) and self._is_admissible()
            return self.is_settled
        except (Undefined, Unsure, NoValue, ZeroDivisionError):
            return False
        finally:
            self._building = None

    def _is_admissible(self) -> bool:
        """Solving may have moved a symbol, or a value that a variable takes, out of its range."""
        taken = [
            (key.partition("@")[0], value) for key, value in self.values.items() if isinstance(key, str) and "@" in key
        ]
        return self.admits({}) and all(
            self.evaluate(condition, {name: real(value)})
            for name, value in taken
            for condition in self.premises.conditions
            if condition.free == {name} and not condition.has("item")
        )

    def admits(self, values: Values, closed: bool = False, ignoring: frozenset[str] = frozenset()) -> bool:
        """Whether the conditions hold with some symbols moved. `closed` lets an inequality be an equality."""
        for condition in self.instances(ignoring):
            if condition in self.premises.equations and not values or values and not condition.free & values.keys():
                continue
            if closed and condition.op == "cmp" and condition.data == "<":
                condition = compare(condition.args[0], "<=", condition.args[1])
            try:
                if not self.evaluate(
                    condition, values, NESTED_DIGITS if condition.has("int", "mean") else max(mp.dps - 10, 13)
                ):
                    return False
            except Undefined:
                return False
        return True

    def instances(self, ignoring: frozenset[str] = frozenset()) -> Iterator[Term]:
        """Each condition; one on a list, once for every item so far."""
        items = [key for key in self.values if isinstance(key, tuple) and key[0] not in self.setting.facts.data]
        for condition in self.premises.conditions:
            if not running_index(condition) and not condition.free & ignoring:
                yield condition
            for name, indices in items:
                yield from _for_item(condition, name, indices)
            for name, tally in self.setting.tallies.items():
                for place, _ in (tally[0], tally[-1]):
                    yield from _for_item(condition, name, (place,))

    def number(self, name: str) -> Fraction | Number:
        self.touched[name] = None
        if name not in self.values:
            about = [
                c
                for c in self.instances()
                if name in c.free and not any(p.op == "item" and p.data == name for p in c.walk())
            ]
            self._draw(name, name, sym(name), about)
        return self.values[name]

    def item(self, name: str, indices: tuple[int, ...]) -> Fraction | Number:
        if (data := self.setting.facts.data.get(name)) is not None:
            if len(indices) > 1 or not 1 <= indices[0] <= len(data):
                raise Undefined
            return data[indices[0] - 1]
        key = (name, indices)
        self.touched[key] = None
        if key not in self.values:
            about = [
                instance for condition in self.premises.conditions for instance in _for_item(condition, name, indices)
            ]
            self._draw(key, name, Term("item", tuple(map(number, indices)), name), about)
        return self.values[key]

    def _draw(self, key: Key, name: str, subject: Term, about: list[Term]) -> None:
        if key in self._drawing:
            raise Undefined
        self._drawing.add(key)
        try:
            if law := self.setting.densities.get(name):
                sign = "<=" if law.discrete else "<"
                about = [compare(law.lower, sign, subject), compare(subject, sign, law.upper), *about]
                for parameter in sorted(law.lower.free | law.upper.free):
                    self.number(parameter)
            ready = [c for c in about if c not in self.premises.equations and self._is_drawn(c, name)]
            self.values[key] = self._candidate(key, name, subject, ready)
        finally:
            self._drawing.discard(key)

    def _is_drawn(self, condition: Term, name: str) -> bool:
        lists = {part.data for part in condition.walk() if part.op == "item"}
        if condition.has("mean", "sum", "prod", "order", "int", "array", "over"):
            return False
        return all(other in self.values or other in lists for other in condition.free - {name})

    def _candidate(self, key: Key, name: str, subject: Term, conditions: list[Term]) -> Fraction:
        is_whole, random = name in self.premises.integers, Random(f"{self.seed}:{key}")
        lower, upper, others = self._bounds(subject, conditions, is_whole)
        if lower is not None and upper is not None and lower > upper:
            raise Undefined
        for attempt in range(_ATTEMPTS):
            if is_whole:
                least, most = (None if end is None else int(end) for end in (lower, upper))
                value = Fraction(self.style.integer(random, least, most, attempt))
                if least is not None and most is not None and name in self.premises.dimensions and not self.style.tidy:
                    # By turns, so that a few worlds are sure to have both odd and even sizes.
                    turn = self.style.counts[0] + sum(name.encode()) + attempt + int(self.seed[-1])
                    value = Fraction(least + turn % (most - least + 1))
            else:
                value = self.style.real(random, lower, upper, attempt)
            self.values[key] = value
            if all(self._holds(condition) for condition in others):
                return value
        del self.values[key]
        raise Undefined

    def _holds(self, condition: Term) -> bool:
        try:
            return bool(self.evaluate(condition))
        except Undefined:
            return False

    def _bounds(
        self, subject: Term, conditions: list[Term], is_whole: bool
    ) -> tuple[Fraction | None, Fraction | None, list[Term]]:
        ends: tuple[list[Fraction], list[Fraction]] = ([], [])
        others = []
        for condition in conditions:
            ordered = condition.op == "cmp" and condition.data in ("<", "<=") and subject in condition.args
            is_upper = ordered and condition.args[0] == subject
            if not ordered or subject in condition.args[is_upper].walk():
                others.append(condition)
            elif (end := self._end(condition.args[is_upper])) is not None:
                if is_whole:
                    inward = math.floor(end) if is_upper else math.ceil(end)
                    end = Fraction(inward + (inward == end and condition.data == "<") * (-1 if is_upper else 1))
                ends[is_upper].append(end)
        return max(ends[0], default=None), min(ends[1], default=None), others

    def _end(self, bound: Term) -> Fraction | None:
        """None for a bound that is infinite, or has no value."""
        if bound.op == "num" and abs(bound.data.numerator) < 10**20:
            return Fraction(bound.data)
        try:
            found = self.evaluate(bound)
        except Undefined:
            return None
        if mp.isinf(found):
            return None
        return Fraction(mp.nstr(found, 20)).limit_denominator(10**12) if mp.mag(found) < 3000 else Fraction(0)

    def varied(self, names: Sequence[str], salt: int) -> World | None:
        """The same world with some symbols or lists drawn afresh."""
        for attempt in range(6):
            other = World(self.premises, self.style, f"{self.seed}~{salt}.{attempt}")
            other.values = {
                key: value
                for key, value in self.values.items()
                if (key[0] if isinstance(key, tuple) else key) not in names
            }
            other.digits = self.digits
            try:
                if any(other.number(name) != self.values.get(name) for name in names) and other.admits(
                    {n: real(other.number(n)) for n in names}
                ):
                    return other
            except Undefined:
                continue
        return None

    def free(self, key: str, low: int, high: int) -> Fraction | Number:
        """A number of the world's own making, such as a value that an abstract variable can take."""
        self.touched[key] = None
        if key not in self.values:
            random = Random(f"{self.seed}:{key}")
            self.values[key] = (
                Fraction(random.randint(low, high))
                if self.style.tidy
                else Fraction(random.randint(low * 53, high * 53), 53)
            )
        return self.values[key]

    def choice(self, key: str, options: Sequence[float]) -> Fraction | Number:
        self.touched[key] = None
        if key not in self.values:
            self.values[key] = Fraction(Random(f"{self.seed}:{key}").choice(options))
        return self.values[key]

    def block(self, name: str) -> str:
        """The first of the abstract variables that may depend on this one."""
        facts = self.setting.facts
        abstract = [
            v
            for v in facts.variables.values()
            if v.law is None and (v.size is None) == (facts.variables[name].size is None)
        ]
        linked = {name}
        while (
            more := {
                v.name
                for v in abstract
                for other in linked
                if not any({v.name, other} <= group for group in facts.independent)
            }
            - linked
        ):
            linked |= more
        return min(linked)

    def outcomes(self, block: str) -> list[Number]:
        """The chances of the outcomes of a finite space, on which a block of abstract variables lives."""
        members = [
            name
            for name, variable in self.setting.facts.variables.items()
            if variable.law is None and self.block(name) == block
        ]
        events = sum(self.setting.facts.functions.get(name) == "event" for name in members)
        count = 2**events * (1 if events == len(members) else 3) if events else _OUTCOMES + 2 * (len(members) > 2)
        roots = [real(self.free(f"{block}%{k}", 1, 1 if self.style.tidy and not events else 3)) for k in range(count)]
        total = mp.fsum(roots, squared=True)
        return [root * root / total for root in roots]

    def outcome(self, name: str, place: int) -> Fraction | Number:
        events = [
            n
            for n, kind in self.setting.facts.functions.items()
            if kind == "event" and n in self.setting.facts.variables and self.block(n) == self.block(name)
        ]
        if name in events:
            return Fraction(place >> events.index(name) & 1)
        about = [c for c in self.premises.conditions if c.free == {name} and c.op == "cmp" and not c.has("item")]
        if not about and self.style in SCALES:
            key = f"{name}@{place}"
            self.values.setdefault(key, self.style.size(Random(f"{self.seed}:{key}")) * (place * 2 - 3))
        if not about:
            return self.free(f"{name}@{place}", -3 if self.style.negative else 1, 5)
        if f"{name}@{place}" not in self.values:
            lower, upper, _ = self._bounds(sym(name), about, False)
            self.values[f"{name}@{place}"] = self.style.real(Random(f"{self.seed}:{name}@{place}"), lower, upper, 0)
        self.touched[f"{name}@{place}"] = None
        return self.values[f"{name}@{place}"]

    def function(self, name: str, arguments: list[Number]) -> Number:
        return functions.value(self, name, arguments)

    def inverse(self, name: str, value: Number) -> Number:
        return functions.inverse(self, name, value)

    def count(self, name: str) -> int:
        return whole(self.evaluate(self.setting.sizes[name]))


def _for_item(condition: Term, name: str, indices: tuple[int, ...]) -> list[Term]:
    """What a condition on x_i, or on x itself, says of one item."""
    if name not in condition.free or condition.has("array"):
        return []
    if index := running_index(condition):
        return [condition.put(index, number(indices[0]))] if len(indices) == 1 else []
    if any(part.op == "item" and part.data == name for part in condition.walk()):
        return []
    return [condition.put(name, Term("item", tuple(map(number, indices)), name))]
