"""The law of a statistic, so that a question about a sample becomes one about a single variable."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy

from derive.algebra import recognition
from derive.algebra.expansion import linear
from derive.algebra.expectations import Randomness, random_terms
from derive.algebra.forms import separated, without_bars
from derive.algebra.normal import is_zero
from derive.algebra.samples import spread_all
from derive.algebra.substitutions import image
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import families
from derive.meaning.contents import atoms, has
from derive.meaning.facts import Law, Variable
from derive.meaning.held import Expr, Mean, Ranked, item, item_name, symbol
from derive.meaning.names import name_tree
from derive.meaning.setting import setting_of
from derive.meaning.slopes import derivative
from derive.meaning.statements import point_letter
from derive.methods import extremes
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting, Infinite
from derive.methods.vetting import inside_support, total_mass
from derive.notation.tree import name, op, product, relation


@dataclass(frozen=True)
class Reduction:
    """Some expressions in one new variable, which stands for `statistic`."""

    expressions: tuple[Expr, ...]
    variable: Expr
    statistic: Expr


def randomness_of(derivation: Derivation) -> Randomness:
    return Randomness(setting_of(derivation.facts))


def named_law(derivation: Derivation, named: recognition.Named, point: str) -> Law:
    return families.instantiate(families.require(name(named[0])), tuple(map(derivation.formula, named[1])), point).law


def _new_variable(derivation: Derivation) -> tuple[Expr, str]:
    letter = next(
        found
        for found in "SVWRQ"
        if derivation.fresh(found) == found and derivation.fresh(found.lower()) == found.lower()
    )
    return symbol(letter), point_letter(letter, frozenset())


def _declare(derivation: Derivation, variable: Expr, law: Law) -> None:
    derivation.facts = derivation.facts.with_variable(Variable(variable.name, law)).with_symbols(variable.name)
    derivation.facts = inside_support(derivation.facts, law)


def reduced(derivation: Derivation, *expressions: Expr) -> Reduction:
    """Raises `NoDerivation` unless the expressions rest on one statistic whose law can be found."""
    randomness = randomness_of(derivation)
    whole = sympy.Tuple(*expressions)
    statistics = [found for found in atoms(whole, sympy.Sum, sympy.Product, Ranked) if randomness.leaves(found)]
    outer = [found for found in statistics if not any(other != found and has(other, found) for other in statistics)]
    placeholder = symbol("<statistic>")
    if len(outer) == 1 and not randomness.leaves(whole.xreplace({outer[0]: placeholder})):
        found = _of_statistic(derivation, outer[0], randomness)
        return replace(
            found,
            expressions=tuple(
                tidy(e.xreplace({outer[0]: found.expressions[0]}), derivation.signs) for e in expressions
            ),
        )
    if len(outer) == 2 and all(isinstance(found, Ranked) for found in outer):
        least, greatest = sorted(outer, key=lambda found: found.args[3] != 1)
        inside = [tidy(e.xreplace({greatest: least + placeholder}), derivation.signs) for e in expressions]
        if (
            least.args[:3] == greatest.args[:3]
            and (least.args[3], greatest.args[3]) == (1, least.args[2])
            and not randomness.leaves(sympy.Tuple(*inside))
        ):
            variable, point = _new_variable(derivation)
            density, most = extremes.density_of_range(derivation, greatest, randomness, symbol(point))
            derivation.say("Write $#1$ for the range.", variable)
            _declare(
                derivation,
                variable,
                Law(point, derivation.formula(density), derivation.formula(0), derivation.formula(most)),
            )
            return Reduction(tuple(e.xreplace({placeholder: variable}) for e in inside), variable, greatest - least)
    sums = [
        part
        for part in sympy.preorder_traversal(whole)
        if part.is_Add and randomness.leaves(part) == randomness.leaves(whole)
    ]
    for part in sums:
        terms = random_terms(part, randomness)
        total = sympy.Add(*(scale * term for term, scale in terms.items() if term != 1))
        rewritten = whole.replace(
            lambda e: e.is_Add, lambda e, t=total: _in_terms_of(e, t, placeholder, randomness, derivation)
        )
        if len(randomness.independent_groups([term for term in terms if term != 1])) > 1 and not randomness.leaves(
            rewritten
        ):
            found = _of_sum(derivation, total, randomness)
            return replace(found, expressions=tuple(rewritten.xreplace({placeholder: found.expressions[0]})))
    raise NoDerivation("the quantity does not rest on one total, extreme or sum of squares")


def _in_terms_of(part: Expr, total: Expr, placeholder: Expr, randomness: Randomness, derivation: Derivation) -> Expr:
    terms = random_terms(part, randomness)
    constant = terms.pop(sympy.S.One, 0)
    scale = tidy(sympy.Add(*(s * term for term, s in terms.items())) / total, derivation.signs)
    return part if not terms or randomness.leaves(scale) else constant + scale * placeholder


def _of_statistic(derivation: Derivation, statistic: Expr, randomness: Randomness) -> Reduction:
    if isinstance(statistic, Ranked):
        sample = str(item_name(statistic.args[0]))
        variable, point = _new_variable(derivation)
        density = extremes.density_of(derivation, statistic, randomness).xreplace(
            {randomness.point(sample): symbol(point)}
        )
        law = derivation.facts.variables[sample].law
        assert law
        derivation.say("Write $#1$ for $#2$.", variable, statistic)
        _declare(derivation, variable, replace(law, point=point, density=derivation.formula(density), family=""))
        return Reduction((variable,), variable, statistic)
    if isinstance(statistic, sympy.Product):
        derivation.say("The logarithm of the product is a sum.")
        found = _of_sum(
            derivation,
            sympy.Sum(separated(sympy.log(statistic.function), derivation.signs), *statistic.limits),
            randomness,
        )
        return replace(found, expressions=(sympy.exp(found.expressions[0]),))
    if has(statistic.function, sympy.Sum):
        return _of_squares(derivation, statistic, randomness)
    return _of_sum(derivation, statistic, randomness)


def _least(total: Expr, randomness: Randomness, derivation: Derivation) -> Expr:
    """The least value of a sum of functions of one variable each, or -∞."""
    signs, least = derivation.signs, sympy.S.Zero
    for term in sympy.Add.make_args(total):
        scale, body = term.as_independent(*randomness.leaves(term), as_Add=False)
        if isinstance(body, sympy.Sum):
            count = body.limits[0][2] - body.limits[0][1] + 1
            least += count * _bound(scale * body.function, randomness, derivation)
        else:
            least += _bound(term, randomness, derivation)
    return -sympy.oo if has(least, sympy.oo, -sympy.oo, sympy.nan) else tidy(least, signs)


def _bound(term: Expr, randomness: Randomness, derivation: Derivation) -> Expr:
    leaves, signs = randomness.leaves(term), derivation.signs
    if len(leaves) != 1:
        return -sympy.oo
    sample = str(randomness.name_of(next(iter(leaves))))
    point, span = randomness.point(sample), randomness.support(sample)
    body = term.xreplace({leaves.pop(): point})
    direction = signs.between(point, *span).sign(derivative(body, point))
    if not direction:
        return sympy.S.Zero if signs.nonnegative(term) else -sympy.oo
    end = image(body, point, span[direction < 0], signs)
    return -sympy.oo if end is None else end


def _of_sum(derivation: Derivation, total: Expr, randomness: Randomness) -> Reduction:
    sign = (
        -1
        if _least(total, randomness, derivation).is_infinite and not _least(-total, randomness, derivation).is_infinite
        else 1
    )
    least = _least(sign * total, randomness, derivation)
    discrete = all(
        randomness.setting.densities[str(randomness.name_of(leaf))].discrete for leaf in randomness.leaves(total)
    )
    shift = sympy.S.Zero if least.is_infinite else least
    statistic, t = sign * total - shift, symbol(derivation.fresh("t", "u", "r"))
    variable, point = _new_variable(derivation)
    with derivation.attempt(), derivation.locally():
        derivation.say("Write $#1$ for $#2$. Its law follows from its moment generating function.", variable, statistic)
        derivation.facts, derivation.focus = derivation.facts.with_symbols(t.name), (t,)
        try:
            chain = Expecting(derivation).of(Mean(sympy.exp(t * statistic)))
        except Infinite:
            raise NoDerivation("the sum has no moment generating function") from None
        found = recognition.from_mgf(chain.value, t, least - shift, discrete, derivation.signs)
        if found is None:
            raise NoDerivation("the generating function of the sum is not that of a known family")
        law = named_law(derivation, found[0], point)
        derivation.focus = (symbol(point), t)
        theirs = total_mass(
            law,
            product(
                derivation.formula(sympy.exp(t * symbol(point))),
                op("*"),
                derivation.formula(without_bars(derivation.expression(law.density), derivation.signs)),
            ),
        )
        chain.equals(theirs, derivation.text("that of $#1$", law.label))
    stated = relation(name_tree(variable.name), "~", law.label)
    derivation.argue(
        "A generating function that is finite near 0 fixes the law, so $#1$.",
        stated,
        by="the uniqueness theorem",
        shows=stated,
    )
    _declare(derivation, variable, law)
    return Reduction((sign * (variable + shift),), variable, statistic)


def _of_squares(derivation: Derivation, statistic: Expr, randomness: Randomness) -> Reduction:
    """The sum of squares about the mean of a normal sample."""
    sample, signs = str(item_name(next(iter(randomness.leaves(statistic))))), derivation.signs
    index, _, size = statistic.limits[0]
    observation = item(sample, index)
    squares = sympy.Sum((observation - sympy.Sum(observation, (index, 1, size)) / size) ** 2, (index, 1, size))
    point = randomness.point(sample)
    named = recognition.from_density(
        randomness.density(sample, point), point, *randomness.support(sample), False, signs
    )
    if named is None or named[0] != "Normal" or not is_zero(spread_all(statistic - squares, signs), signs):
        raise NoDerivation("the law of this statistic is known here only for the sum of squares of a normal sample")
    derivation.provide([size - 1])
    variable, letter = _new_variable(derivation)
    variance = named[1][1]
    law = named_law(derivation, ("ChiSquared", (size - 1,)), letter)
    derivation.say("Write $#1$ for $#2$.", variable, statistic / variance)
    stated = relation(name_tree(variable.name), "~", law.label)
    derivation.argue("For a normal sample, $#1$.", stated, by="Cochran's theorem", shows=stated)
    derivation.say("The first two moments agree with that:")
    derivation.chain(Mean(statistic / variance)).equals(size - 1, "the mean of that law")
    derivation.chain(derivation.formula("Var(#1)", statistic / variance)).equals(
        derivation.formula("2 #1", size - 1) if not size.is_number else 2 * size - 2, "its variance"
    )
    _declare(derivation, variable, law)
    return Reduction((variance * variable,), variable, statistic / variance)


def needs_reduction(derivation: Derivation, *expressions: Expr) -> bool:
    randomness = randomness_of(derivation)
    return any(randomness.leaves(found) for e in expressions for found in atoms(e, sympy.Sum, sympy.Product, Ranked))


def in_few_variables(derivation: Derivation, *expressions: Expr) -> tuple[tuple[Expr, ...], Reduction | None]:
    """The expressions through a statistic's law where they must be, or where that is the shorter way."""
    if needs_reduction(derivation, *expressions):
        found = reduced(derivation, *expressions)
        return found.expressions, found
    if len(randomness_of(derivation).leaves(sympy.Tuple(*expressions))) > 1:
        with suppress(NoDerivation), derivation.attempt():
            found = reduced(derivation, *expressions)
            return found.expressions, found
    return expressions, None


def is_polynomial_in_sums(derivation: Derivation, quantity: Expr) -> bool:
    """Whether the algebra of expectations alone can reach a quantity's moments."""
    randomness = randomness_of(derivation)
    if any(has(power.base, sympy.Product) and not power.exp.is_Integer for power in atoms(quantity, sympy.Pow)):
        return False
    extreme = atoms(quantity, Ranked)
    if len(extreme) == 2 and is_zero(
        quantity.xreplace({found: found + symbol("<shift>") for found in extreme}) - quantity, derivation.signs
    ):
        return False
    sums = {found: sympy.Dummy() for found in atoms(quantity, sympy.Sum) if randomness.leaves(found)}
    masked = quantity.xreplace(sums)
    exponents = {
        found: 1
        for found in atoms(masked, sympy.exp, sympy.Pow)
        if not has(found.as_base_exp()[0], *sums.values())
        and any(linear(found.as_base_exp()[1], s) for s in sums.values())
    }
    return not sums or bool(sympy.S(masked.xreplace(exponents)).is_polynomial(*sums.values()))
