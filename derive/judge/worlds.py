"""Small concrete worlds in which every fact in force is true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from mpmath import mp

from derive.judge import constraints, drawing, functions, outcomes
from derive.judge.arithmetic import NoValue, Number, Undefined, Unsure, Values, Work, real, whole
from derive.judge.conditions import bearing, for_item, listed_in, running_index
from derive.judge.draws import Style
from derive.judge.evaluate import GUARD_DIGITS, NESTED_DIGITS, Evaluator
from derive.meaning.setting import Setting
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.term import LAWS, Term, compare, number, sym

Key = str | tuple[str, tuple[int, ...]]
# For all the attempts at one world.
_BUILDING_WORK = 4_000
_EVALUATING_WORK = 400_000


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
        is_costly = self.equations or any(condition.has("mean", "joint", "sum", "int") for condition in conditions)
        self._builds = _builds_for(self._signature()) if is_costly and not setting.facts.data else {}

    def _signature(self) -> tuple[object, ...]:
        """All that the building of worlds rests on. It is the same for many steps, and for many scenes of one."""
        setting, facts = self.setting, self.setting.facts
        tables = (
            setting.densities,
            setting.sizes,
            setting.cells,
            setting.ranges,
            facts.variables,
            facts.functions,
        )
        held = (self.conditions, self.integers, self.inverted, self.dimensions, facts.independent)
        return *held, *(tuple(table.items()) for table in tables)

    def world(self, style: Style, seed: int = 0) -> World | None:
        key = style, seed
        if key not in self._worlds:
            if key not in self._builds:
                self._builds[key] = self._built(style, seed)
            found = self._builds[key][0]
            self._worlds[key] = found.copy(self) if found and found.premises is not self else found
        return self._worlds[key]

    def cost(self, style: Style, seed: int = 0) -> int:
        """The work that a world took to find, or to give up, whichever step first asked for it."""
        self.world(style, seed)
        return self._builds[style, seed][1]

    def _built(self, style: Style, seed: int) -> tuple[World | None, int]:
        has_arrays = any(equation.has("array") for equation in self.equations)
        work = Work(_BUILDING_WORK * (12 if self.setting.densities or has_arrays or not self.equations else 1))
        is_hopeless = sum(cost for _, cost in self._builds.values()) > work.limit * (1 if has_arrays else 4)
        if is_hopeless and not any(world for world, _ in self._builds.values()):
            return None, 0
        few = 3 if any(equation.op == "vanishes" for equation in self.equations) else 8
        count = few if self.equations or self.dimensions else drawing.ATTEMPTS
        attempts = (World(self, style, f"{style.sizes}{style.counts}{seed}/{k}") for k in range(count))
        return next((world for world in attempts if world.settle(work)), None), work.done


@lru_cache(maxsize=64)
def _builds_for(signature: tuple[object, ...]) -> dict[tuple[Style, int], tuple[World | None, int]]:
    return {}


def premises_for(
    setting: Setting, terms: Sequence[Term], extra: Sequence[Term] = (), integers: frozenset[str] = frozenset()
) -> Premises:
    inverses = (part.args[0] for term in terms if term.has("inverse") for part in term.walk() if part.op == "inverse")
    arrays = (part for term in terms if term.has("array") for part in term.walk() if part.op == "array")
    dimensions = frozenset(name for array in arrays for size in array.args[:2] for name in size.free)
    inverted = frozenset(part.data for body in inverses for part in body.walk() if part.op == "apply")
    return _premises(setting, bearing(setting, terms, extra), integers, inverted, dimensions)


_premises = lru_cache(maxsize=256)(Premises)


class World:
    def __init__(self, premises: Premises, style: Style, seed: str) -> None:
        self.premises, self.setting, self.style, self.seed = premises, premises.setting, style, seed
        self.values: dict[Key, Fraction | Number] = {}
        # The digits to which its equations were solved, and the keys read since `touched` was last cleared.
        self.digits = 10**6
        self.touched: dict[Key, None] = {}
        self.drawing: set[Key] = set()
        # Once no value will move again, expectations are remembered.
        self.is_settled = False
        self._building: Work | None = None
        self.means: dict[object, Number] = {}
        self.results: dict[tuple[Term, int], tuple[Number, int]] = {}
        self.tables: dict[object, Any] = {}

    def copy(self, premises: Premises) -> World:
        """The same numbers, under premises that say the same in another setting."""
        twin = World(premises, self.style, self.seed)
        twin.values, twin.digits, twin.is_settled = dict(self.values), self.digits, self.is_settled
        return twin

    def evaluate(self, term: Term, values: Values | None = None, digits: int = NESTED_DIGITS) -> Number:
        work = self._building or Work(_EVALUATING_WORK)
        work.add((8 if term.has("mean") else 1) + term.size // 25)
        return Evaluator(self, digits, work).result(term, values)

    def folded(self, term: Term, symbol: str, digits: int) -> Term:
        """The term with all that is free of one symbol computed."""
        with mp.workdps(digits + GUARD_DIGITS):
            return Evaluator(self, digits, self._building or Work(_EVALUATING_WORK)).fold(
                term, {}, frozenset((symbol,))
            )

    def settle(self, work: Work | None = None) -> bool:
        """Draws whatever the conditions mention. Whether all of them then hold."""
        general = [condition for condition in self.premises.conditions if not running_index(condition)]
        self._building = work if self.premises.equations or not self.setting.facts.data else None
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
                yield from for_item(condition, name, indices)
            for name, tally in self.setting.tallies.items():
                for place, _ in (tally[0], tally[-1]):
                    yield from for_item(condition, name, (place,))

    def number(self, name: str) -> Fraction | Number:
        self.touched[name] = None
        if name not in self.values:
            about = [
                c
                for c in self.instances()
                if name in c.free and not any(p.op == "item" and p.data == name for p in c.walk())
            ]
            drawing.draw(self, name, name, sym(name), about)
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
                instance for condition in self.premises.conditions for instance in for_item(condition, name, indices)
            ]
            drawing.draw(self, key, name, Term("item", tuple(map(number, indices)), name), about)
        return self.values[key]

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
        return self.setting.blocks[name]

    def outcomes(self, block: str) -> list[Number]:
        return outcomes.chances(self, block)

    def outcome(self, name: str, place: int) -> Fraction | Number:
        return outcomes.value(self, name, place)

    def function(self, name: str, arguments: list[Number]) -> Number:
        return functions.value(self, name, arguments)

    def inverse(self, name: str, value: Number) -> Number:
        return functions.inverse(self, name, value)

    def count(self, name: str) -> int:
        return whole(self.evaluate(self.setting.sizes[name]))
