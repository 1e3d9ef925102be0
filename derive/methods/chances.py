"""Writing out the probability of an event in one or two variables."""

from collections.abc import Callable
from typing import TypeVar

import sympy

from derive.algebra import calculus, regions
from derive.algebra.expectations import Randomness
from derive.algebra.forms import gathered
from derive.algebra.moves import Move
from derive.algebra.regions import Event, Span, Undetermined
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Held, release, symbol
from derive.meaning.magnitude import LARGEST_FACTORIAL
from derive.meaning.reading import read
from derive.meaning.signs import Signs
from derive.methods.chains import Chain
from derive.methods.derivation import Derivation
from derive.methods.statistics import Reduction, in_few_variables, randomness_of
from derive.notation.tree import Node, joined

Found = TypeVar("Found")
_FEW = 12


def event_of(derivation: Derivation, written: Node) -> Event:
    return Event.of(read(derivation.facts, written))


def written_event(derivation: Derivation, event: Event) -> Node:
    if event.parts:
        parts = [written_event(derivation, part) for part in event.parts]
        parts = [derivation.formula("(#1)", part) if part.kind == "logic" else part for part in parts]
        return joined("logic", event.sign, parts)
    leaves = randomness_of(derivation).leaves(event.gap)
    fixed, varying = sympy.expand_mul(event.gap).as_independent(*leaves, as_Add=True)
    flipped = varying.could_extract_minus_sign()
    sign = event.sign.replace("<", ">") if flipped else event.sign
    sides = (-varying, fixed) if flipped else (varying, -fixed)
    return Node("rel", "", (derivation.formula(sides[0]), Node("op", sign), derivation.formula(sides[1])))


def simplified(derivation: Derivation, *events: Node) -> tuple[list[Node], Reduction | None]:
    """The events in terms of one statistic, if they rest on one whose law can be derived."""
    meanings = [event_of(derivation, event) for event in events]
    gaps = [gap for meaning in meanings for gap in meaning.gaps]
    new, reduction = in_few_variables(derivation, *gaps)
    if reduction is None and not any(part.kind == "not" for event in events for part in event.walk()):
        return list(events), None

    def rebuilt(event: Event) -> Event:
        return Event(event.sign, None if event.parts else new[gaps.index(event.gap)], tuple(map(rebuilt, event.parts)))

    return [written_event(derivation, rebuilt(meaning).without_not()) for meaning in meanings], reduction


def settled(derivation: Derivation, find: Callable[[], Found]) -> Found:
    """What `find` gives, once each bound that it cannot place has been supposed to lie within the range."""
    for _ in range(4):
        try:
            return find()
        except Undetermined as open_order:
            derivation.provide([open_order.quantity])
    raise NoDerivation("the bounds of the event cannot be put in order")


def over(randomness: Randomness, name: str, body: Expr, span: Span) -> Expr:
    point = randomness.point(name)
    if not randomness.setting.densities[name].discrete:
        return build.operation(sympy.Integral, body, (point, *span))
    is_numerical = has(body, sympy.factorial, sympy.binomial) or any(p.base.is_number for p in atoms(body, sympy.Pow))
    if any(end.is_Integer and abs(end) > LARGEST_FACTORIAL for end in span) and is_numerical:
        raise NoDerivation(f"a value of the discrete variable passes the limit of {LARGEST_FACTORIAL:,}")
    return (
        Held(build.put(body, {point: span[0]}))
        if span[0] == span[1]
        else build.operation(sympy.Sum, body, (point, *span))
    )


def _of_one(randomness: Randomness, leaf: Expr, event: Event, signs: Signs, given: dict[Expr, Expr]) -> Expr:
    """The sum or integral of one variable's density over an event; by the complement, for an endless sum."""
    name = str(randomness.name_of(leaf))
    point, discrete = randomness.point(name), randomness.setting.densities[name].discrete
    lower, upper = (build.put(end, given) for end in randomness.support(name))
    density, event = gathered(build.put(randomness.density(name, point), given)), event.put({leaf: point})
    spans = regions.region(event, point, (lower, upper), signs, discrete)
    if spans == [(lower, upper)]:
        return sympy.S.One
    if (
        discrete
        and spans
        and not (spans[-1][1] - spans[-1][0]).is_number
        or discrete
        and spans
        and spans[-1][1].is_infinite
    ):
        rest = regions.region(Event("not", None, (event,)), point, (lower, upper), signs, discrete)
        if all((b - a).is_Integer for a, b in rest):
            return 1 - build.total(*(over(randomness, name, density, span) for span in rest))
    return build.total(*(over(randomness, name, density, span) for span in spans))


def _of_two(derivation: Derivation, randomness: Randomness, inner: Expr, outer: Expr, event: Event) -> list[Move]:
    """The law of total probability: the chance in the inner variable, averaged over the outer one."""
    names = [str(randomness.name_of(leaf)) for leaf in (inner, outer)]
    point = randomness.point(names[1]) if names[0] != names[1] else symbol(derivation.fresh("w", "v", "u"))
    discrete, span = randomness.setting.densities[names[1]].discrete, randomness.support(names[1])
    operator = sympy.Sum if discrete else sympy.Integral
    event, given = event.put({outer: point}), {outer: point}
    inner_span = tuple(build.put(end, given) for end in randomness.support(names[0]))
    signs = derivation.signs
    points = regions.crossings(event, inner, inner_span, point, signs.between(point, *span, discrete))
    cells = regions.cells(points, span, signs, discrete)
    if discrete:
        cells = [
            part
            for a, b in cells
            for part in (
                [(a + k, a + k) for k in range(b - a + 1)] if (b - a).is_Integer and b - a < _FEW else [(a, b)]
            )
        ]
    stated: list[Expr] = []
    done: list[Expr] = []
    for lower, upper in cells:
        at = {point: lower} if lower == upper else {}
        inside = signs.between(point, lower, upper, discrete)
        chance = _of_one(randomness, inner, event.put(at), inside, {outer: lower if at else point})
        if chance == 0:
            continue
        moves = calculus.working(chance, inside)
        density = build.put(randomness.density(names[1], point), at)
        for lines, value in ((stated, chance), (done, moves[-1].result if moves else chance)):
            body = Held(release(value)) * density if value != 1 else density
            lines.append(Held(density) * value if at else operator(body, (point, lower, upper)))
    first, second = build.total(*stated), build.total(*done)
    reason = Move(first, "total probability, over $#1$", (outer,))
    return [
        reason,
        Move(second, "the inner sum or integral"),
        *calculus.working(release(second) if has(second, operator) else second, signs),
    ]


def chance(derivation: Derivation, written: Node) -> Chain:
    """The chain that finds P(event), for an event in one variable, or in two."""
    randomness, event = randomness_of(derivation), event_of(derivation, written)
    leaves = sorted({leaf for gap in event.gaps for leaf in randomness.leaves(gap)}, key=str)
    above = sorted(
        {symbol(name) for leaf in leaves for name in randomness.ancestors(str(randomness.name_of(leaf)))}, key=str
    )
    leaves = [leaf for leaf in leaves if leaf not in above] + above
    joint = len(leaves) == 2 and all(derivation.facts.variables[str(randomness.name_of(leaf))].cells for leaf in leaves)
    if len(leaves) not in (1, 2) or joint:
        raise NoDerivation("the event rests on more variables than can be summed or integrated over here")

    def find() -> list[Move]:
        if len(leaves) == 1:
            line = _of_one(randomness, leaves[0], event, derivation.signs, {})
            by_complement = line.is_Add and 1 in line.args
            return [
                Move(line, "by the complement" if by_complement else "from the law"),
                *calculus.working(line, derivation.signs),
            ]
        orders = [leaves] if above else [leaves[::-1], leaves]
        for position, (inner, outer) in enumerate(orders, 1):
            try:
                return _of_two(derivation, randomness, inner, outer, event)
            except NoDerivation:
                if position == len(orders):
                    raise
        raise AssertionError

    moves = settled(derivation, find)
    derivation.provide([quantity for move in moves for quantity in move.needs], ", so that this converges")
    chain = derivation.chain(derivation.formula("P(#1)", written))
    if len(leaves) == 2:
        chain.by_theorem(moves[0].result, derivation.text(moves[0].reason, *moves[0].shown))
    chain.follow(moves)
    return chain.equals(tidy(chain.value, derivation.signs), "simplify") if not moves[1:] else chain


def method_of(derivation: Derivation, reduction: Reduction | None) -> str:
    densities = randomness_of(derivation).setting.densities
    used = [densities[reduction.variable.name]] if reduction else densities.values()
    way = " and ".join("summation" if discrete else "quadrature" for discrete in sorted({law.discrete for law in used}))
    return f"{way} of the {'statistic’s derived density' if reduction else 'density'} over the event"
