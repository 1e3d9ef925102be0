"""The last line of a chain as a SymPy result, in the model's own names."""

from collections.abc import Callable, Mapping

import sympy

from derive.meaning import build
from derive.meaning.contents import atoms
from derive.meaning.facts import Facts
from derive.meaning.held import Expr, Ranked, item_name, items_in
from derive.meaning.reading import read
from derive.meaning.symbolic import Symbolic, digits_of_power
from derive.meaning.term import BINDERS, Term
from derive.notation.tree import Node

_LONGEST_NUMBER = 40
_LARGE_SHAPE = 40


class _Unexpanded:
    """Stays as it is, where SymPy would write out a term, or several digits, for each unit of the shape."""

    @classmethod
    def eval(cls, *arguments: Expr) -> None:
        return None


class lowergamma(_Unexpanded, sympy.lowergamma):
    pass


class gamma(_Unexpanded, sympy.gamma):
    pass


def _gamma_share(shape: Expr, x: Expr) -> Expr:
    if shape.is_Rational and shape > _LARGE_SHAPE:
        return lowergamma(shape, x) / gamma(shape)
    return sympy.lowergamma(shape, x, evaluate=False) / sympy.gamma(shape)


_IN_SYMPY: dict[str, Callable[..., Expr]] = {
    "Phi": lambda z: (1 + sympy.erf(z / sympy.sqrt(2))) / 2,
    "qnorm": lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1),
    "pgamma": lambda x, shape, rate: _gamma_share(shape, rate * x),
    "pchisq": lambda x, df: _gamma_share(df / 2, x / 2),
    "pt": lambda t, df: (
        (1 + sympy.sign(t) * sympy.betainc_regularized(sympy.S.Half, df / 2, 0, t**2 / (df + t**2))) / 2
    ),
    "pbeta": lambda x, a, b: sympy.betainc_regularized(a, b, 0, x),
}


class _Quoter(Symbolic):
    def __init__(self, facts: Facts, symbols: Mapping[str, Expr] | None) -> None:
        """With `symbols`, it gives the result's own symbols at once, which it cannot do under a sum."""
        self.symbols = symbols
        self.samples = {v.law.point: v.name for v in facts.variables.values() if v.law and v.size is not None}
        self.samples |= {name: name for name in self.samples.values()}

    def __call__(self, term: Term) -> Expr:
        if term.op == "sym" and self.symbols is not None:
            return self.symbols.get(term.data, sympy.Symbol(term.data))
        if term.op == "mul" and len(term.args) == 2 and term.args[0].op == "sum" and term.args[0].args[0].op == "item":
            total = term.args[0]
            if total.args[0].data in self.samples and term.args[1].args[:1] == total.args[2:]:
                return self.statistic("mean", self(total.args[0]))
        if term.op == "fn" and term.data in _IN_SYMPY:
            return _IN_SYMPY[term.data](*map(self, term.args))
        found = super().__call__(term)
        if isinstance(found, Ranked) and found.args[3] in (1, found.args[2]):
            return self.statistic("min" if found.args[3] == 1 else "max", found.args[0])
        if isinstance(found, Ranked):
            return sympy.Function("order")(self.statistic("order", found.args[0]).args[0], found.args[3])
        return found

    def factors(self, product: Term) -> list[Term]:
        """A total over its size must stay together, to be seen as a mean."""
        return list(product.args)

    def statistic(self, kind: str, body: Expr) -> Expr:
        whole = {
            found: sympy.Symbol(self.samples[name])
            for found in items_in(body)
            if (name := str(item_name(found))) in self.samples
        }
        return sympy.Function(kind)(body.xreplace(whole))

    def bound(self, operation: Expr) -> Expr:
        if any(item_name(found) in self.samples for found in items_in(operation)):
            return self.statistic("sum" if isinstance(operation, sympy.Sum) else "prod", operation.function)
        return operation

    def power(self, base: Expr, exponent: Expr) -> Expr:
        long = digits_of_power(base, exponent) > _LONGEST_NUMBER and exponent.is_Rational and abs(exponent) > 1
        return sympy.Pow(sympy.UnevaluatedExpr(base), exponent) if long else build.power(base, exponent)


def quoted(facts: Facts, line: Node, symbols: Mapping[str, Expr]) -> Expr:
    """`symbols` are the user's own SymPy symbols; any other becomes a plain one."""
    term = read(facts, line)
    if not term.has("item", *BINDERS, "mean"):
        return _Quoter(facts, symbols)(term)
    found = _Quoter(facts, None)(term)
    found = found.xreplace(
        {part: sympy.Symbol(f"{item_name(part)}_{part.args[0]}") for part in items_in(found) if part.args[0].is_Integer}
    )
    found = found.xreplace({part: sympy.Indexed(str(item_name(part)), *part.args) for part in items_in(found)})
    return found.xreplace(
        {part: symbols.get(part.name, sympy.Symbol(part.name)) for part in atoms(found, sympy.Symbol)}
    )
