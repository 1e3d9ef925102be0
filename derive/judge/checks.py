"""Numeric checks: a closed form beside a value that is computed from the density, without it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from mpmath import mp

from derive import settings
from derive.errors import NoDerivation
from derive.judge import optimum, roots
from derive.judge.arithmetic import Nested, NoValue, Number, Undefined, Unsure, Work
from derive.judge.draws import SHOWN, STYLES
from derive.judge.evaluate import NESTED_DIGITS, Evaluator
from derive.judge.implied import premises_of
from derive.judge.witnesses import shown
from derive.judge.worlds import World
from derive.meaning.facts import Facts
from derive.meaning.reading import readings
from derive.meaning.setting import setting_of
from derive.meaning.term import LAWS, Term, sym
from derive.notation.tree import Node

DIGITS = 30
_FEWEST_DIGITS = 9


@dataclass(frozen=True)
class Check:
    result: str
    at: Mapping[str, str]
    closed_form: str
    numeric: str
    digits: int
    method: str


def value_of(facts: Facts, tree: Node, digits: int = DIGITS) -> Number:
    """A formula that the facts leave no freedom in, as a number."""
    terms = next(readings(facts, [tree]))
    for world in _worlds(facts, terms):
        try:
            return _computed(world, terms[0], digits)[0]
        except (Undefined, Unsure, NoValue):
            continue
    raise NoDerivation("a value could not be computed")


def _worlds(facts: Facts, terms: tuple[Term, ...]) -> Iterator[World]:
    premises = premises_of(setting_of(facts), terms)
    places = (*((SHOWN, seed) for seed in range(3)), *((style, 0) for style in STYLES[:3]))
    return filter(None, (premises.world(*place) for place in places))


def _computed(world: World, term: Term, digits: int) -> tuple[Number, int]:
    try:
        return Evaluator(world, digits, Work(settings.CHECK_WORK)).result(term), digits
    except Nested:
        return Evaluator(world, NESTED_DIGITS, Work(settings.CHECK_WORK)).result(term), NESTED_DIGITS


def _check(
    result: str, world: World, names: frozenset[str], closed: Number, numeric: Number, most: int, method: str
) -> Check:
    with mp.workdps(DIGITS + 10):
        gap = abs(closed - numeric) / (abs(closed) or 1)
        digits = most if gap * 10**most < 1 else int(-mp.log10(gap)) if mp.isfinite(gap) else 0
        if digits < _FEWEST_DIGITS:
            raise NoDerivation(
                f"the closed form of `{result}` gives {mp.nstr(closed, 12)}, but computation gives {mp.nstr(numeric, 12)}"
            )
        return Check(result, _point(world, names), mp.nstr(closed, most), mp.nstr(numeric, most), digits, method)


def _point(world: World, names: frozenset[str]) -> dict[str, str]:
    names |= world.setting.parameters - world.setting.facts.variables.keys() if LAWS in names else frozenset()
    names -= world.setting.facts.data.keys()
    lists = sorted({key[0] for key in world.values if isinstance(key, tuple)} & names)
    point = {
        key: shown(value)
        for key, value in world.values.items()
        if isinstance(key, str) and key in names and key not in lists
    }
    for name in lists:
        drawn = sorted((key[1], v) for key, v in world.values.items() if isinstance(key, tuple) and key[0] == name)
        values = [shown(value) for _, value in drawn]
        point[name] = ", ".join(values[:12] + ["..."] * (len(values) > 12))
    return dict(sorted(point.items()))


def against_definition(facts: Facts, result: str, closed_form: Node, definition: Node, method: str) -> Check:
    """Raises `NoDerivation` unless the two agree."""
    closed, defined = terms = next(readings(facts, [closed_form, definition]))
    trouble, small = "no point was found for it", None
    for world in _worlds(facts, terms):
        try:
            numeric, digits = _computed(world, defined, DIGITS)
            value = _computed(world, closed, DIGITS + 10)[0]
        except (Undefined, Unsure, NoValue) as error:
            trouble = str(error) or trouble
            continue
        check = partial(_check, result, world, closed.free | defined.free, value, numeric, digits, method)
        if not (0 < max(abs(numeric), abs(value)) < 1e-12 and closed.free):
            return check()
        # A value that may be lost in rounding says little; another point may say more.
        small = check
    if small:
        return small()
    raise NoDerivation(f"`{result}` could not be checked numerically: {trouble}")


def against_search(facts: Facts, function: Node, closed_forms: Mapping[str, Node], squared: set[str]) -> list[Check]:
    """Each coordinate of a claimed maximum, or its square, beside the one that a search finds."""
    variables = list(closed_forms)
    height, *claimed = terms = next(readings(facts, [function, *closed_forms.values()]))
    for world in _worlds(facts, (*terms, *map(sym, variables))):
        try:
            found = optimum.maximise(world, height, variables, DIGITS, Work(settings.CHECK_WORK))
            closed = [_computed(world, term, DIGITS + 10)[0] for term in claimed]
        except (Undefined, Unsure):
            continue
        names, method = height.free - set(variables), "numerical maximisation of the likelihood"
        with mp.workdps(DIGITS + 10):
            powers = [1 + (name in squared) for name in variables]
            return [
                _check(v, world, names, a**k, b**k, DIGITS, method)
                for v, a, b, k in zip(variables, closed, found, powers, strict=True)
            ]
    raise NoDerivation("the maximum could not be checked numerically")


def shown_point(facts: Facts, trees: Sequence[Node], variable: str) -> dict[str, str]:
    """Convenient admissible values for the symbols of some formulas, but for one."""
    terms = next(readings(facts, trees))
    names = frozenset().union(*(term.free for term in terms)) - {variable, LAWS} - facts.data.keys()
    world = next(_worlds(facts, terms), None)
    if world is None or names & facts.sizes.keys():
        raise NoDerivation("no point was found to draw at")
    return {name: shown(world.number(name)) for name in sorted(names)}


def function_of(facts: Facts, tree: Node, variables: Sequence[str], digits: int) -> Callable[..., Number]:
    """A formula in some variables and the data, as a function to call. Any other symbol takes a convenient value."""
    terms = next(readings(facts, [tree]))
    if (world := next(_worlds(facts, terms), None)) is None:
        raise NoDerivation("no point was found at which to compute a function")
    evaluator = Evaluator(world, digits, Work(settings.CHECK_WORK))
    with mp.workdps(digits + 10):
        folded = evaluator.fold(terms[0], {}, evaluator.live(*variables))

    def value(*point: Number) -> Number:
        try:
            return evaluator.result(folded, dict(zip(variables, point, strict=True)))
        except (Undefined, Unsure, NoValue, Nested):
            raise NoDerivation("a function has no value where it was needed") from None

    return value


def root_of(facts: Facts, tree: Node, variable: str, span: tuple[Number, Number]) -> Number:
    """Where a monotone formula in one variable is zero: by a rough scan, then the secant method."""
    rough, fine = (function_of(facts, tree, [variable], digits) for digits in (14, DIGITS + 4))
    with mp.workdps(20):
        values = []
        for x in roots.grid(*span):
            with suppress(NoDerivation):
                values.append((x, rough(x)))
        pair = next(([a, b] for (a, u), (b, v) in zip(values, values[1:], strict=False) if u * v <= 0), None)
        if pair is None:
            raise NoDerivation("no cutoff gives that size")
        for _ in range(14):
            middle = (pair[0] + pair[1]) / 2
            pair[rough(middle) * rough(pair[0]) <= 0] = middle
    with mp.workdps(DIGITS + 14):
        return mp.findroot(
            lambda x: fine(x), tuple(pair), solver="secant", tol=mp.mpf(10) ** (-2 * DIGITS), verify=False
        )


def search(facts: Facts, function: Node, variables: Sequence[str], digits: int = 10) -> list[Number]:
    """Where a function of data is greatest."""
    terms = next(readings(facts, [function]))
    for world in _worlds(facts, (*terms, *map(sym, variables))):
        try:
            return optimum.maximise(world, terms[0], variables, digits, Work(settings.CHECK_WORK))
        except (Undefined, Unsure):
            continue
    raise NoDerivation("the likelihood has no maximum that a search can find")
