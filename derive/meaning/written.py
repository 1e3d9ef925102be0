"""SymPy expressions as written trees, ordered and bracketed as a lecturer would."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import lru_cache

import sympy

from derive.errors import Unwritable
from derive.meaning import build
from derive.meaning.arrangement import Layout, fraction, parts_of
from derive.meaning.contents import has
from derive.meaning.held import Bracket, Expr, Held, Mean, Phi, Ranked, Slope, Variance, item_name, symbol
from derive.meaning.names import name_tree
from derive.meaning.ordering import factor_order, is_data, term_order
from derive.meaning.signs import Signs
from derive.meaning.typeset import applied, exponential
from derive.notation import tree
from derive.notation.tree import Node, group, joined, name, negative, num, op, product, relation
from derive.notation.vocabulary import FUNCTIONS

_FUNCTION_NAMES = {"Abs": "abs", "ceiling": "ceil", "gamma": "Gamma", "beta": "Beta", "Max": "max", "Min": "min"}
_RELATIONS = {"==": "="}


def call(head: Node, *arguments: Node, brackets: str = "()") -> Node:
    return Node("product", "", (head, group(joined("list", ",", arguments), brackets)))


def derivative_sign(variable: Node, order: int = 1, letter: str = "partial") -> Node:
    if order == 1:
        return fraction(name(letter), product(name(letter), variable))
    return fraction(tree.power(name(letter), num(order)), product(name(letter), tree.power(variable, num(order))))


@dataclass(unsafe_hash=True, slots=True)
class Writer:
    signs: Signs = field(default_factory=Signs)
    # The variables of the moment, in order: a product sets them last, and a sum first.
    focus: tuple[Expr, ...] = ()
    small: bool = False

    def on(self, *focus: Expr) -> Writer:
        return Writer(self.signs, (*focus, *self.focus), self.small)

    def __call__(self, expression: Expr) -> Node:
        expression = expression if isinstance(expression, sympy.Basic) else sympy.sympify(expression, strict=True)
        # Letters and whole numbers are written in one way, wherever they stand.
        if expression.is_Symbol:
            return name_tree(expression.name)
        if expression.is_Integer:
            return negative(num(-expression.p)) if expression.p < 0 else num(expression.p)
        return _written(self, expression)

    def afresh(self, expression: Expr) -> Node:
        if expression.is_Float:
            return self(sympy.Rational(str(expression)))
        if expression.is_Atom and expression in (sympy.pi, sympy.E, sympy.oo):
            return name({sympy.pi: "pi", sympy.E: "e", sympy.oo: "infty"}[expression])
        if expression is sympy.EulerGamma:
            return group(negative(call(name("psi"), num(1))))
        if expression is sympy.S.NegativeInfinity:
            return negative(name("infty"))
        if expression.is_Add:
            return self.sum(expression)
        if expression.is_Mul or expression.is_Pow or expression.is_Rational:
            return self.product(expression)
        if expression.is_Relational:
            return relation(
                self(expression.lhs), _RELATIONS.get(expression.rel_op, expression.rel_op), self(expression.rhs)
            )
        if isinstance(expression, sympy.Sum | sympy.Product | sympy.Integral):
            return self.operation(expression)
        return self.function(expression)

    def script(self, expression: Expr) -> Node:
        return Writer(self.signs, self.focus, small=True)(expression)

    def operation(self, expression: Expr) -> Node:
        *inner, (variable, lower, upper) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        whole = not isinstance(expression, sympy.Integral)
        writer = Writer(self.signs.between(variable, lower, upper, whole), (variable, *self.focus))
        held = [factor for factor in sympy.Mul.make_args(body) if isinstance(factor, Held)]
        counts = sympy.Mul.make_args(body) if whole and not held else ()
        weight = build.product(*(f for f in counts if has(f, variable) and f.is_polynomial(variable)))
        if held and body != held[0]:
            written = product(
                writer(held[0]), op("*"), writer(build.product(*(f for f in sympy.Mul.make_args(body) if f != held[0])))
            )
        elif weight != 1 and has(build.quotient(body, weight), sympy.binomial, sympy.factorial):
            written = product(writer(weight), writer(build.quotient(body, weight)))
        else:
            written = writer(body)
        written = group(written) if tree.is_loose(written) else written
        if not whole:
            return Node("int", "", (self.script(lower), self.script(upper), written, self(variable)))
        limits = (relation(self(variable), "=", self.script(lower)), self.script(upper))
        return product(Node("big", "sum" if isinstance(expression, sympy.Sum) else "prod", limits), written)

    def function(self, expression: Expr) -> Node:
        arguments = expression.args
        if base := item_name(expression):
            return Node("sub", "", (name_tree(base), joined("list", ",", [self.script(index) for index in arguments])))
        if isinstance(expression, Held):
            return self(arguments[0])
        if isinstance(expression, Mean | Variance):
            given = [joined("list", ",", [self(argument) for argument in arguments[1:]])] if arguments[1:] else []
            inside = joined("list", "|", [self(arguments[0]), *given])
            return call(name("E"), inside, brackets="[]") if isinstance(expression, Mean) else call(name("Var"), inside)
        if isinstance(expression, Bracket):
            lower = relation(self(arguments[1]), "=", self.script(arguments[2]))
            body = group(self.antiderivative(arguments[0], arguments[1]), "[]")
            return Node("pow", "", (Node("sub", "", (body, lower)), self.script(arguments[3])))
        if isinstance(expression, Ranked):
            return self.ranked(*arguments)
        if isinstance(expression, Slope):
            return product(derivative_sign(self(arguments[1]), int(arguments[2])), self(arguments[0]))
        if isinstance(expression, sympy.Derivative):
            return product(
                *(derivative_sign(self(v), int(k)) for v, k in expression.variable_count), self(expression.expr)
            )
        if isinstance(expression, sympy.exp):
            small = self.script(arguments[0])
            simple = not any(part.kind in ("frac", "big", "int") for part in small.walk())
            return exponential(small if simple else Writer(self.signs, self.focus)(arguments[0]))
        if isinstance(expression, sympy.log):
            return self.logarithm(arguments[0])
        if isinstance(expression, sympy.polygamma) and arguments[0].is_Integer and arguments[0] < 4:
            head = name_tree("psi" + "'" * int(arguments[0]))
            return call(head, self(arguments[1]))
        if isinstance(expression, sympy.Abs):
            return applied("abs", self(self.oriented(arguments[0], even=True)))
        word = _FUNCTION_NAMES.get(expression.func.__name__, expression.func.__name__)
        if word == "NormalQuantile":
            return call(tree.power(name("Phi"), negative(num(1))), self.share(arguments[0]))
        if word in ("qt", "qchisq", "qgamma", "qbeta"):
            return call(name(word), self.share(arguments[0]), *map(self, arguments[1:]))
        if isinstance(expression, sympy.core.function.AppliedUndef | Phi):
            return call(name_tree(word), *map(self, arguments))
        if word not in FUNCTIONS and word not in ("Gamma", "Beta"):
            raise Unwritable(f"`{word}` has no written form here")
        return applied(word, *map(self, arguments))

    def antiderivative(self, primitive: Expr, variable: Expr) -> Node:
        """A power over its exponent stays one fraction."""
        alone = not primitive.is_Add and not has(primitive, sympy.exp)
        return Writer(self.signs, () if alone else (variable, *self.focus))(primitive)

    def share(self, chance: Expr) -> Node:
        """A quantile's chance, as a decimal where it is one."""
        return num(f"{float(chance):.6f}".rstrip("0")) if (chance * 10**6).is_Integer else self(chance)

    def ranked(self, body: Expr, index: Expr, size: Expr, rank: Expr) -> Node:
        if base := item_name(body):
            return Node("sub", "", (name_tree(base), group(self.script(rank))))
        return product(Node("sub", "", (Node("fn", "max" if rank == size else "min"), self(index))), self(body))

    def logarithm(self, argument: Expr) -> Node:
        written = self(argument)
        unbracketed = written.kind in ("name", "num", "sub", "accent", "frac", "binom") or isinstance(
            argument, sympy.core.function.AppliedUndef
        )
        return Node("product", "", (Node("fn", "log"), *(parts_of(written) if unbracketed else (group(written),))))

    def sum(self, expression: Expr) -> Node:
        denominators = {term.as_coeff_Mul()[0].q for term in expression.args if term.as_coeff_Mul()[0].is_Rational}
        factors = [factor.as_base_exp() for term in expression.args for factor in sympy.Mul.make_args(term)]
        polynomial = all(
            (base.is_Atom or item_name(base)) and power.is_Integer and (power > 0 or base.is_number)
            for base, power in factors
        )
        if (
            polynomial
            and min(denominators, default=1) > 1
            and (common := math.lcm(*denominators)) == max(denominators)
            and (len(denominators) == 1 or len(expression.args) == 2)
        ):
            return self.product(sympy.Mul(sympy.Rational(1, common), build.product(expression, common), evaluate=False))
        written = [
            self(_with_means(term)) for term in sorted(expression.args, key=lambda term: term_order(term, self.focus))
        ]
        first = next((k for k, term in enumerate(written) if term.kind != "neg"), 0)
        is_linear = all(base.is_Atom and power == 1 for base, power in factors)
        # Fractions in the variable have no order of degree to keep.
        in_fractions = (has(term.as_numer_denom()[1], *self.focus[:1]) for term in expression.args)
        if len(written) == 2 or self.small or is_linear or not has(expression, *self.focus) or all(in_fractions):
            written.insert(0, written.pop(first))
        return tree.total(*written)

    def oriented(self, base: Expr, even: bool) -> Expr:
        """A sum or its negative, whichever a lecturer would write: 1 - θ for a chance, and x - μ."""
        if not base.is_Add:
            return base
        if sign := self.signs.sign(base):
            return base if sign > 0 else build.product(sign, base)
        first = min(base.args, key=lambda term: (not is_data(term), term_order(term, self.focus)))
        flipped = first.could_extract_minus_sign() and (
            even or all(term.could_extract_minus_sign() for term in base.args)
        )
        return -base if flipped else base

    def product(self, expression: Expr) -> Node:
        for total in (factor for factor in sympy.Mul.make_args(expression) if isinstance(factor, sympy.Sum)):
            index, lower, upper = total.limits[0]
            if index in self.focus and lower == 1 and (base := item_name(total.function)):
                return self(expression / total * upper * symbol(f"bar({base})"))
        expression = _without_stray_gammas(expression)
        coefficient, factors = sympy.S.One, []
        exponents = []
        for factor in sympy.Mul.make_args(expression):
            base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if factor.is_Rational:
                coefficient = factor if coefficient is sympy.S.One else coefficient * factor
            elif isinstance(factor, sympy.exp):
                exponents.append(factor.args[0])
            else:
                turned = self.oriented(base, not power.p % 2) if power.is_Integer else base
                coefficient = coefficient if turned is base else coefficient * (-1) ** power
                factors.append((turned, power))
        if coefficient.p < 0:
            for position, (base, power) in enumerate(factors):
                if (
                    base.is_Add
                    and power == 1
                    and not self.signs.sign(base)
                    and _is_mixed(base)
                    and not self.small
                    and len(base.args) == 2
                ):
                    factors[position], coefficient = (-base, power), -coefficient
                    break
        if exponents:
            factors.append((sympy.exp(build.total(*exponents), evaluate=False), sympy.S.One))
        written = Layout(
            self,
            abs(coefficient),
            sorted(factors, key=lambda factor: factor_order(factor, self.focus)) if factors[1:] else factors,
        ).tree()
        return negative(written) if coefficient.p < 0 else written

    def power(self, base: Expr, exponent: Expr) -> Node:
        written = self(base)
        if exponent == 1:
            return written
        if written.kind == "neg" and exponent.is_even and not base.is_number:
            written = tree.bare(written.args[0])
        if isinstance(base, sympy.gamma):
            return written.with_args(written.args[0], tree.power(written.args[1], self.script(exponent)))
        return tree.power(written, self.script(exponent))


# Neighbouring lines share most of their parts.
_written = lru_cache(maxsize=8192)(Writer.afresh)


def _without_stray_gammas(product: Expr) -> Expr:
    """Γ(24)/1593350922240000 as 16224936: a large Γ is left as it is only while that is the shorter way."""
    coefficient, rest = product.as_coeff_Mul()
    if not coefficient.is_Rational or coefficient.q < 1000:
        return product
    for factor in sympy.Mul.make_args(rest):
        if isinstance(factor, sympy.gamma) and factor.args[0].is_Integer and factor.args[0] < 100:
            value = coefficient * sympy.gamma(factor.args[0])
            if abs(value.p) * value.q < abs(coefficient.p) * coefficient.q * 1000:
                return build.product(value, *(other for other in sympy.Mul.make_args(rest) if other != factor))
    return product


def _with_means(term: Expr) -> Expr:
    """A term that is a sample's total over its size, as the mean."""
    for total in (factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.Sum)):
        _, lower, upper = total.limits[0]
        if lower == 1 and (base := item_name(total.function)) and abs(scale := term / total * upper) == 1:
            return scale * symbol(f"bar({base})")
    return term


def _is_mixed(base: Expr) -> bool:
    return len({term.could_extract_minus_sign() for term in base.args}) == 2
