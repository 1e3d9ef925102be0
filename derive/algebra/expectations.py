"""Expectation algebra: linearity, independence, identical laws and the tower rule, down to one variable at a time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import sympy
from sympy.functions.combinatorial.numbers import stirling
from sympy.utilities.iterables import multiset_partitions

from derive.algebra.expansion import expanded, linear, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import gathered, separated
from derive.algebra.moves import Move
from derive.algebra.samples import spread_all
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Held, Mean, Ranked, Variance, item, item_name, symbol
from derive.meaning.setting import POINT, Setting
from derive.meaning.signs import Signs, signs_of
from derive.meaning.symbolic import to_sympy
from derive.meaning.term import Term, sym

_MOST_SUMS = 8


@dataclass(frozen=True)
class Randomness:
    """The random variables of a setting, as SymPy sees them."""

    setting: Setting
    # Differences such as X - μ that are not to be multiplied out.
    centred: tuple[Expr, ...] = ()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.setting.facts.variables)

    def name_of(self, part: Expr) -> str | None:
        found = part.name if part.is_Symbol else item_name(part)
        return found if found in self.names else None

    def leaves(self, expression: Expr, given: tuple[Expr, ...] = ()) -> set[Expr]:
        """The variables and observations on which an expression depends."""
        if self.name_of(expression):
            return {expression} - set(given)
        arguments = expression.args[1:] if isinstance(expression, Mean | Variance) else expression.args
        return {leaf for argument in arguments for leaf in self.leaves(argument, given)}

    def first(self, name: str) -> Expr:
        """The variable itself, or the first of a sample."""
        return symbol(name) if self.setting.facts.variables[name].size is None else item(name, sympy.S.One)

    def point(self, name: str) -> Expr:
        law = self.setting.facts.variables[name].law
        assert law
        return symbol(law.point)

    def density(self, name: str, at: Expr) -> Expr:
        point = self.point(name)
        density = _density(self.setting.densities[name].term, point, signs_of(self.setting))
        return density if at == point else build.put(density, {point: at})

    def support(self, name: str) -> tuple[Expr, Expr]:
        density = self.setting.densities[name]
        return to_sympy(density.lower), to_sympy(density.upper)

    def over_support(self, name: str, body: Expr) -> Expr:
        operator = sympy.Sum if self.setting.densities[name].discrete else sympy.Integral
        return build.operation(operator, body, (self.point(name), *self.support(name)))

    def ancestors(self, name: str, given: tuple[Expr, ...] = ()) -> set[str]:
        parents = {parent for parent in self.setting.parents(name) if symbol(parent) not in given}
        return parents.union(*(self.ancestors(parent, given) for parent in parents))

    def are_independent(self, first: Expr, second: Expr) -> bool:
        variables = self.setting.facts.variables
        a, b = variables[str(self.name_of(first))], variables[str(self.name_of(second))]
        if a is b:
            return first != second and (first.args[0] - second.args[0]).is_number
        if a.law and b.law:
            return a.cells is None or a.cells != b.cells
        return any({a.name, b.name} <= group for group in self.setting.facts.independent)

    def independent_groups(self, parts: list[Expr], given: tuple[Expr, ...] = ()) -> list[list[Expr]]:
        groups: list[list[Expr]] = []
        for part in parts:
            linked = [group for group in groups if not all(self.apart(part, other, given) for other in group)]
            groups = [group for group in groups if group not in linked] + [
                [*(p for group in linked for p in group), part]
            ]
        return groups

    def apart(self, first: Expr, second: Expr, given: tuple[Expr, ...]) -> bool:
        for a, b in product(self.leaves(first, given), self.leaves(second, given)):
            lines = [self.ancestors(str(self.name_of(leaf)), given) for leaf in (a, b)]
            if (
                lines[0] & lines[1]
                or self.name_of(a) in lines[1]
                or self.name_of(b) in lines[0]
                or not self.are_independent(a, b)
            ):
                return False
        return True


@lru_cache(maxsize=256)
def _density(term: Term, point: Expr, signs: Signs) -> Expr:
    density = to_sympy(term.put(POINT, sym(point.name)))
    bars = (bar for bar in atoms(density, sympy.Abs) if not has(bar, point) and signs.positive(bar.args[0]))
    return build.put(density, {bar: bar.args[0] for bar in bars})


def random_terms(body: Expr, randomness: Randomness, given: tuple[Expr, ...] = ()) -> dict[Expr, Expr]:
    """A random quantity multiplied out: each random product with its constant coefficient."""
    constants = {
        part: sympy.Dummy(real=True) for part in atoms(body, Mean, Variance) if not randomness.leaves(part, given)
    }
    constants |= {
        part: sympy.Function(f"<centred {k}>")(*randomness.leaves(part)) for k, part in enumerate(randomness.centred)
    }
    back = {mask: part for part, mask in constants.items()}
    leaves = randomness.leaves(body, given)
    terms = terms_in(build.put(body, constants), *leaves) if leaves else {sympy.S.One: body}
    return {build.put(gathered(term), back): build.put(constant, back) for term, constant in terms.items()}


@lru_cache(maxsize=4096)
def next_move(mean: Expr, randomness: Randomness, signs: Signs) -> Move | None:
    """One rule on an expectation. None once it is that of a function of one variable, or no rule applies."""
    body, given = mean.args[0], mean.args[1:]
    if not randomness.leaves(body, given):
        return Move(body, "the mean of a constant")
    if has(body, sympy.Sum, sympy.Product) and (opened := spread_all(body, signs)) != body and _has_nested(body):
        return Move(Mean(opened, *given), "multiply out under the sum")
    terms = random_terms(body, randomness, given)
    if terms != {body: 1}:
        parts = [constant * (term if term == 1 else Mean(term, *given)) for term, constant in terms.items()]
        return Move(build.total(*parts), "linearity")
    rules = (_by_independence, _by_tower, _over_sample, _by_identical_laws, _of_cells, _by_conditioning)
    return next(filter(None, (rule(body, given, randomness, signs) for rule in rules)), None)


def _has_nested(body: Expr) -> bool:
    return any(has(found.function, sympy.Sum) for found in atoms(body, sympy.Sum))


def _factors(body: Expr, signs: Signs) -> list[Expr]:
    """The factors of a product, with exp(a + b) as two."""
    found = []
    for factor in sympy.Mul.make_args(separated(body, signs)):
        base, power = factor.as_base_exp()
        found += [base**term for term in sympy.Add.make_args(expanded(power))] if base.is_number else [factor]
    return found


def _by_independence(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    groups = randomness.independent_groups(_factors(body, signs), given)
    if sum(bool(randomness.leaves(build.product(*group), given)) for group in groups) < 2:
        return None
    parts = [gathered(build.product(*group)) for group in groups]
    return Move(
        build.product(*(Mean(part, *given) if randomness.leaves(part, given) else part for part in parts)),
        "independence",
    )


def _by_tower(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    above = {
        name
        for leaf in randomness.leaves(body, given)
        for name in randomness.ancestors(str(randomness.name_of(leaf)), given)
    }
    if not above or any(randomness.setting.facts.variables[name].size for name in above):
        return None
    return Move(Mean(Mean(body, *sorted({*given, *map(symbol, above)}, key=str)), *given), "the tower rule")


def _by_conditioning(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    """A function of two independent variables that does not factor is averaged over one of them at a time."""
    leaves = sorted(randomness.leaves(body, given), key=str)
    if len(leaves) != 2 or any(leaf.args or leaf.name not in randomness.setting.densities for leaf in leaves):
        return None
    return (
        Move(Mean(Mean(body, *sorted((*given, leaves[1]), key=str)), *given), "the tower rule")
        if randomness.apart(leaves[0], leaves[1], given)
        else None
    )


def _by_identical_laws(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    leaves = randomness.leaves(body, given)
    indices = {leaf.args for leaf in leaves if leaf.args}
    if len(indices) != 1 or indices == {(1,)} or has(body, sympy.Sum, sympy.Product, Ranked):
        return None
    return Move(Mean(build.put(body, {leaf: leaf.func(1) for leaf in leaves if leaf.args}), *given), "identical laws")


def _over_sample(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    if not has(body, sympy.Sum, sympy.Product):
        return None
    base, power = body.as_base_exp()
    if isinstance(base, sympy.Product) or (not randomness.leaves(base) and has(power, sympy.Sum)):
        return _of_product(base, power, given, randomness)
    sums, others = [], sympy.S.One
    for factor in sympy.Mul.make_args(body):
        base, power = factor.as_base_exp()
        if isinstance(base, sympy.Sum) and power.is_Integer and 0 < power <= _MOST_SUMS:
            sums += [base] * int(power)
        else:
            others *= factor
    if (
        not sums
        or len(sums) > _MOST_SUMS
        or has(others, sympy.Sum, sympy.Product, Ranked)
        or len({s.limits[0][1:] for s in sums}) > 1
    ):
        return None
    index, lower, upper = sums[0].limits[0]
    if others != 1:
        return _singled_out(body, sums, others, given, randomness)
    if len(sums) == 1:
        return Move(build.operation(sympy.Sum, Mean(sums[0].function, *given), (index, lower, upper)), "linearity")
    summands = [build.put(part.function, {part.limits[0][0]: index}) for part in sums]
    if any(
        has(build.put(summand, {leaf: sympy.Dummy() for leaf in randomness.leaves(summand)}), index)
        or not all(leaf.args for leaf in randomness.leaves(summand))
        for summand in summands
    ):
        return None
    total: dict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    for blocks in multiset_partitions(len(summands)):
        means = [
            Mean(build.put(gathered(build.product(*(summands[k] for k in block))), {index: sympy.S.One}), *given)
            for block in blocks
        ]
        total[build.product(*means)] += build.product(*(upper - lower + 1 - k for k in range(len(blocks))))
    return Move(
        build.total(*(factored(ways) * means for means, ways in total.items())),
        "group the terms by which indices coincide",
    )


def _of_product(base: Expr, power: Expr, given: tuple[Expr, ...], randomness: Randomness) -> Move | None:
    operation = base if isinstance(base, sympy.Product) else next(iter(atoms(power, sympy.Sum)))
    total = sympy.Dummy()
    offset, scale = (
        (0, power) if operation is base else linear(build.put(power, {operation: total}), total) or (0, power)
    )
    index, lower, upper = operation.limits[0]
    factor = operation.function**power if operation is base else base ** (scale * operation.function)
    if randomness.leaves(scale + offset) or has(
        build.put(factor, {leaf: sympy.Dummy() for leaf in randomness.leaves(factor)}), index
    ):
        return None
    return Move(
        base**offset * Mean(build.put(factor, {index: sympy.S.One}), *given) ** (upper - lower + 1),
        "independence, and identical laws",
    )


def _singled_out(
    body: Expr, sums: list[Expr], others: Expr, given: tuple[Expr, ...], randomness: Randomness
) -> Move | None:
    """Where an observation stands beside sums that contain it, it is taken out of them."""
    _, lower, upper = sums[0].limits[0]
    places = {leaf.args[0] for leaf in randomness.leaves(others) if leaf.args}
    if len(places) == 1 and places != {lower} and lower == 1:
        place = places.pop()
        return Move(
            Mean(
                build.put(others, {leaf: leaf.func(1) for leaf in randomness.leaves(others) if leaf.args == (place,)})
                * build.product(*sums),
                *given,
            ),
            "symmetry",
        )
    if not places or not all(place.is_Integer for place in places):
        return None
    if max(places) < lower:
        return Move(Mean(others, *given) * Mean(build.product(*sums), *given), "independence")
    parted = {
        part: build.total(
            *(build.put(part.function, {part.limits[0][0]: sympy.Integer(k)}) for k in range(lower, max(places) + 1))
        )
        + build.operation(sympy.Sum, part.function, (part.limits[0][0], max(places) + 1, upper))
        for part in sums
    }
    return Move(Mean(build.put(body, parted), *given), "take the single observations out of the sum")


def _of_cells(body: Expr, given: tuple[Expr, ...], randomness: Randomness, signs: Signs) -> Move | None:
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(body))
    cells = randomness.setting.cells
    if not all(
        base.is_Symbol and base.name in cells and power.is_Integer and power > 0 for base, power in powers.items()
    ):
        return None
    joint = randomness.setting.facts.variables[next(iter(powers)).name].cells
    assert joint
    trials, terms = cells[joint.names[0]]
    weights = {symbol(name): to_sympy(weight) for name, weight in zip(joint.names, terms, strict=True)}
    if trials is None:
        top = build.product(*(sympy.rf(weights[base], power) for base, power in powers.items()))
        return Move(top / sympy.rf(sum(weights.values()), sum(powers.values())), "the Dirichlet integral")
    return Move(
        build.total(*_factorial_moments(powers, to_sympy(trials), weights)),
        "factorial moments, by the multinomial theorem" if body.args else "each count is binomial",
    )


def _factorial_moments(powers: dict[Expr, Expr], trials: Expr, weights: dict[Expr, Expr]) -> Iterator[Expr]:
    for orders in product(*(range(1, power + 1) for power in powers.values())):
        factors = [
            stirling(powers[cell], k) * factored(weights[cell]) ** k for cell, k in zip(powers, orders, strict=True)
        ]
        yield build.product(*(trials - k for k in range(sum(orders))), *factors)


def as_integral(mean: Expr, randomness: Randomness, hold: bool = False) -> Expr | None:
    """The expectation of a function of one variable, as a sum or an integral against its density."""
    leaves = randomness.leaves(mean.args[0], mean.args[1:])
    name = randomness.name_of(next(iter(leaves))) if len(leaves) == 1 else None
    if (
        name not in randomness.setting.densities
        or has(mean, sympy.Sum, sympy.Product, Ranked)
        or randomness.ancestors(name, mean.args[1:])
    ):
        return None
    point, leaf = randomness.point(name), leaves.pop()
    if point != leaf and has(mean.args[0], point):
        return None
    body = build.put(mean.args[0], {leaf: point})
    weight = Held(body) if hold and body != 1 else body
    return randomness.over_support(name, build.product(weight, randomness.density(name, point)))
