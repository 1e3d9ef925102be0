"""Writing out a mean or a variance: by the algebra of expectations, down to moments that come from the density."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import sympy

from derive import settings
from derive.algebra import calculus, expectations
from derive.algebra.expansion import linear
from derive.algebra.expectations import Randomness, as_integral, random_terms
from derive.algebra.ink import size
from derive.algebra.moves import Diverges, Move
from derive.algebra.normal import is_zero
from derive.algebra.samples import spread_all
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.facts import Variable
from derive.meaning.held import Expr, Held, Mean, Ranked, Variance, item, item_name, release, symbol
from derive.meaning.setting import setting_of
from derive.methods import extremes
from derive.methods.chains import Chain, Formula
from derive.methods.derivation import Derivation
from derive.notation.terminal import plain
from derive.notation.tree import Node

_MOST_ROUNDS = 30
# Each term of such a power gets a chain of its own.
_HIGHEST_POWER_OF_SUM = 100
SHORTCUT = "the shortcut formula"
RECALLING = ContextVar("recalling", default=False)


@contextmanager
def recalling() -> Iterator[None]:
    """Within it, the mean, variance and generating function of a named law each take one line, which is judged as any other."""
    before = RECALLING.set(True)
    try:
        yield
    finally:
        RECALLING.reset(before)


class Infinite(Exception):
    """A moment, or another result, does not exist, as the last steps have shown."""


class Expecting:
    def __init__(self, derivation: Derivation, randomness: Randomness | None = None) -> None:
        self.derivation = derivation
        plain_randomness = randomness or Randomness(setting_of(derivation.facts))
        self.randomness = replace(plain_randomness, centred=_centred(plain_randomness))
        # Deviations Y_i = X_i - μ: each new name, with the sample and its mean.
        self.deviations: dict[str, tuple[str, Expr]] = {}
        self.extremes: dict[Expr, Expr] = {}

    @property
    def chains(self) -> dict[Expr, Chain]:
        return self.derivation.moments

    def method(self) -> str:
        kinds = {density.discrete for density in self.randomness.setting.densities.values()}
        way = " and ".join("summation" if discrete else "quadrature" for discrete in sorted(kinds))
        sample = any(variable.size is not None for variable in self.randomness.setting.facts.variables.values())
        return f"{way} over the support" + ", convolved over the sample" * sample

    def of(self, moment: Expr, start: Formula | None = None, reason: str = "", written: Node | None = None) -> Chain:
        """The chain that finds a `Mean` or a `Variance`, after those of the moments that it needs.

        With a `start`, the chain begins there, and `reason` leads on to the moment, which may be given as `written`.
        """
        if start is None and moment in self.chains:
            return self.chains[moment]
        moves = [Move(self.chains[moment].value, "from above")] if moment in self.chains else self.moves(moment)
        self.derivation.provide([quantity for move in moves for quantity in move.needs], ", so that this converges")
        chain = self.derivation.chain(moment if start is None else start)
        if reason:
            chain.equals(written or moment, reason)
        self.chains[moment] = chain.follow(moves)
        return chain

    def recalled(self, moment: Expr) -> Move | None:
        body, given = moment.args[0], moment.args[1:]
        leaves = self.randomness.leaves(body, given) if RECALLING.get() else set()
        if len(leaves) != 1 or (leaf := leaves.pop()).args not in ((), (1,)):
            return None
        name = str(self.randomness.name_of(leaf))
        law = self.randomness.setting.facts.variables[name].law
        is_generating = isinstance(moment, Mean) and isinstance(body, sympy.exp) and (body.exp / leaf).is_Symbol
        if not (law and law.family and (body == leaf or is_generating)) or self.randomness.ancestors(name, given):
            return None
        moves = self.from_density(Mean(body, *given))
        value, kind = release(moves[-1].result), "generating function" if is_generating else "mean"
        if isinstance(moment, Variance):
            moves += self.from_density(Mean(body**2, *given))
            value, kind = tidy(moves[-1].result - value**2, self.derivation.signs), "variance"
        return Move(value, f"the {kind} of $#1$", (law.label,), tuple(need for move in moves for need in move.needs))

    def moves(self, line: Expr) -> list[Move]:
        for power in atoms(line, sympy.Pow):
            limit = _HIGHEST_POWER_OF_SUM if power.base.is_Add else settings.MAX_EXPANDED_POWER
            if power.exp.is_Rational and power.exp > limit and self.randomness.leaves(power.base):
                raise NoDerivation(f"the order of this moment passes the limit of {limit}")
        if recalled := self.recalled(line):
            return [recalled]
        if isinstance(line, Mean) and not expectations.next_move(line, self.randomness, self.derivation.signs):
            return self.from_density(line)
        try:
            with self.derivation.attempt():
                return self.by_algebra(line)
        except NoDerivation:
            if not isinstance(line, Mean) or as_integral(line, self.randomness) is None:
                raise
        return self.from_density(line)

    def by_algebra(self, line: Expr) -> list[Move]:
        moves = self.about_the_mean(line)
        goal, line = line, moves[-1].result if moves else line
        for _ in range(_MOST_ROUNDS):
            pending = sorted(
                (m for m in atoms(line, Mean, Variance) if not has(m.args[0], Mean)), key=sympy.default_sort_key
            )
            if not pending:
                return [*moves, Move(tidy(line, self.derivation.signs), "simplify")]
            found = {
                moment: move
                for moment in pending
                if (move := self.rule(moment, moment == goal or len(moves) == 1 and line == moment))
            }
            # Each half of the shortcut formula gets a chain of its own.
            if found and not (moves and moves[-1].reason == SHORTCUT):
                reason = next(iter(found.values())).reason
                line = _counted(
                    build.put(line, {moment: move.result for moment, move in found.items() if move.reason == reason})
                )
            else:
                values = {moment: self.of(moment).value for moment in sorted(pending, key=size)}
                nested = any(has(moment.args[0], Mean) for moment in atoms(line, Mean))
                line = build.put(
                    line, {m: value if nested or value.is_Atom else Held(value) for m, value in values.items()}
                )
                reason = "from above"
            line = build.put(
                line, {Mean(item(letter, 1)): sympy.S.Zero for letter in self.deviations if has(goal, sympy.Sum)}
            )
            if moves and moves[-1].reason == reason == "linearity":
                moves.pop()
            moves.append(Move(line, reason))
        raise NoDerivation("the expectation does not reduce to moments of one variable")

    def rule(self, moment: Expr, is_goal: bool) -> Move | None:
        if moment in self.chains:
            return None
        signs, body, given = self.derivation.signs, moment.args[0], moment.args[1:]
        if isinstance(moment, Mean):
            return expectations.next_move(moment, self.randomness, signs)
        terms = {term: scale for term, scale in random_terms(body, self.randomness, given).items() if term != 1}
        if not terms:
            return Move(sympy.S.Zero, "a constant does not vary")
        groups = self.randomness.independent_groups(list(terms), given)
        if len(groups) > 1:
            parts = [build.total(*(terms[term] * term for term in group)) for group in groups]
            return Move(build.total(*(Variance(part, *given) for part in parts)), "independence")
        scale, rest = sympy.factor_terms(build.total(*(s * term for term, s in terms.items()))).as_independent(
            *self.randomness.leaves(body, given), as_Add=False
        )
        if rest != body and (len(terms) == 1 or scale != 1):
            return Move(
                tidy(scale**2, signs) * Variance(rest, *given),
                "a constant factor comes out squared" if scale**2 != 1 else "a shift leaves the variance alone",
            )
        leaves = self.randomness.leaves(body, given)
        if any(self.randomness.ancestors(str(self.randomness.name_of(leaf)), given) for leaf in leaves):
            return _shortcut(moment) if is_goal else None
        if (
            isinstance(body, sympy.Sum)
            and all(leaf.args == body.variables[:1] or list(leaf.args) == body.variables for leaf in leaves)
            and not has(body.function, sympy.Sum)
        ):
            return Move(sympy.Sum(Variance(body.function, *given), *body.limits), "independence")
        if (
            len(leaves) == 1
            and (leaf := leaves.pop()).args not in ((), (1,))
            and not has(body, sympy.Sum, sympy.Product, Ranked)
        ):
            return Move(Variance(build.put(body, {leaf: leaf.func(1)}), *given), "identical laws")
        return _shortcut(moment) if is_goal else None

    def about_the_mean(self, moment: Expr) -> list[Move]:
        """A statistic that a shift of the sample leaves alone, such as its variance, in deviations from the true mean."""
        body, derivation = moment.args[0], self.derivation
        leaves = self.randomness.leaves(body)
        names = {item_name(leaf) for leaf in leaves}
        nested = any(has(found.function, sympy.Sum) for found in atoms(body, sympy.Sum))
        if len(names) != 1 or (sample := names.pop()) is None or sample in self.deviations or not nested:
            return []
        shift = symbol("<shift>")
        if not is_zero(
            spread_all(build.put(body, {leaf: leaf + shift for leaf in leaves}) - body, derivation.signs),
            derivation.signs,
        ):
            return []
        letter = next(
            (new for new, (old, _) in self.deviations.items() if old == sample), None
        ) or self.name_deviations(sample)
        deviated = spread_all(build.put(body, {leaf: item(letter, *leaf.args) for leaf in leaves}), derivation.signs)
        return [Move(moment.func(deviated, *moment.args[1:]), "in deviations, multiplied out")]

    def name_deviations(self, sample: str) -> str:
        derivation, index = self.derivation, symbol("i")
        centre, letter = self.of(Mean(self.randomness.first(sample))).value, derivation.fresh("Y", "W", "U")
        derivation.suppose(
            "A shift leaves the statistic alone, so let $#1 = #2$, which has mean 0.",
            item(letter, index),
            item(sample, index) - centre,
        )
        self.deviations[letter] = (sample, centre)
        facts = self.randomness.setting.facts
        facts = facts.with_variable(Variable(letter, None, facts.variables[sample].size))
        self.randomness = replace(self.randomness, setting=setting_of(facts))
        return letter

    def from_density(self, mean: Expr) -> list[Move]:
        derivation = self.derivation
        restored = {item(new, 1): item(old, 1) - centre for new, (old, centre) in self.deviations.items()}
        if build.put(mean, restored) != mean:
            return [Move(build.put(mean, restored), "definition"), *self.moves(build.put(mean, restored))]
        integral = (
            extremes.as_integral(derivation, mean, self.randomness, self.extremes)
            if has(mean, Ranked)
            else as_integral(mean, self.randomness, hold=True)
        )
        if integral is None:
            raise NoDerivation(f"no rule reduces `{plain(derivation.formula(mean))}` to moments of one variable")
        try:
            return [Move(integral, "definition of the mean"), *calculus.working(release(integral), derivation.signs)]
        except Diverges as divergence:
            raise self.shown_infinite(mean, integral, divergence) from None
        except NoDerivation as error:
            raise NoDerivation(f"{error} `{plain(derivation.formula(integral))}`") from None

    def shown_infinite(self, mean: Expr, integral: Expr, divergence: Diverges) -> Infinite:
        derivation = self.derivation
        if not derivation.signs.nonnegative(mean.args[0]):
            mean = Mean(sympy.Abs(mean.args[0]), *mean.args[1:])
            integral = integral.replace(Held, lambda weight: Held(sympy.Abs(weight)))
        chain = derivation.chain(mean).equals(integral, "definition of the mean")
        chain.equals(sympy.oo, derivation.text(divergence.reason, *divergence.shown))
        return Infinite(f"{plain(chain.first)} is infinite")


def _shortcut(variance: Expr) -> Move:
    body, given = variance.args[0], variance.args[1:]
    return Move(Mean(body**2, *given) - Mean(body, *given) ** 2, SHORTCUT)


def _counted(line: Expr) -> Expr:
    """A sum of equal terms as their number times one of them."""
    equal = [found for found in atoms(line, sympy.Sum) if found.variables[0] not in found.function.free_symbols]
    return build.put(line, {found: (found.limits[0][2] - found.limits[0][1] + 1) * found.function for found in equal})


def _centred(randomness: Randomness) -> tuple[Expr, ...]:
    """Differences such as X - μ on which a continuous density on the whole line is built."""
    found = []
    for name, density in randomness.setting.densities.items():
        variable = randomness.first(name)
        if not density.discrete and all(end.is_infinite for end in randomness.support(name)):
            for part in atoms(randomness.density(name, variable), sympy.Add):
                if (line := linear(part, variable)) and abs(line[1]) == 1:
                    found += [part, -part]
    return tuple(found)
