"""What the author of a proof calls on beyond prose and chains: models, chances, maxima and tables of values."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from mpmath import mp

from derive.algebra.tidying import tidy
from derive.api.models import ModelLike, build
from derive.errors import InputError
from derive.judge import checks
from derive.judge.claims import Maximum, Relation
from derive.judge.verdicts import holds
from derive.meaning import families, statements
from derive.meaning.facts import Variable
from derive.meaning.held import Expr
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.numerals import decimal
from derive.meaning.reading import read
from derive.meaning.setting import setting_of
from derive.meaning.term import LAWS
from derive.methods import newton
from derive.methods.chains import Chain, Formula, Words
from derive.methods.chances import chance, simplified
from derive.methods.derivation import Derivation
from derive.methods.expecting import recalling
from derive.methods.fisher import differentiated
from derive.methods.opening import open_with
from derive.methods.record import Step
from derive.methods.vetting import tested
from derive.notation.terminal import plain
from derive.notation.tree import Node, num, relation, substitute

_FUNCTION_KINDS = ("smooth", "increasing", "decreasing", "density", "cdf", "statistic")
_VARIABLE_KINDS = ("discrete", "continuous")


class Writing(Derivation):
    def model(self, model: ModelLike, *parameters: str) -> None:
        """Starts afresh from a model, and states it as a verb would. Densities are named `f(x | parameters)`."""
        built, symbols = build(model)
        self.forget()
        self.facts, self.symbols = tested(built), self.symbols | symbols
        open_with(self, built, parameters)

    def random(self, *names: str) -> None:
        """Declares random variables with any joint law. Steps must hold whatever it is."""
        for name in names:
            self.facts = self.facts.with_variable(Variable(name))

    def sample(self, name: str, size: Formula) -> None:
        """Declares an iid sample with any law."""
        self.facts = statements.with_law(self.facts, name, self.formula(size), None)

    def events(self, *names: str) -> None:
        """Declares events, which may overlap in any way."""
        for name in names:
            self.facts = self.facts.with_variable(Variable(name)).with_function(name, "event")

    def partition(self, name: str, size: Formula) -> None:
        """Declares events `name_1` to `name_size`, of which exactly one occurs."""
        count = self.formula(size)
        self.facts = statements.with_size(self.facts.with_partition(name, count), name, count)

    def declare(self, kind: str, *names: str) -> None:
        """Says all that is known of some functions, as "increasing", or of some variables, as "discrete"."""
        if kind not in (*_FUNCTION_KINDS, *_VARIABLE_KINDS):
            raise InputError(
                f"`{kind}` cannot be declared; the kinds are {', '.join(_FUNCTION_KINDS + _VARIABLE_KINDS)}"
            )
        for name in names:
            self.facts = (self.facts.with_function if kind in _FUNCTION_KINDS else self.facts.with_quality)(name, kind)

    def chance(self, event: Formula) -> Chain:
        """Derives the probability of an event in one or two of the model's variables."""
        [written], _ = simplified(self, self.formula(event))
        return chance(self, written)

    def bayes(self, cause: str, evidence: str, prior: Formula, if_so: Formula, if_not: Formula) -> Chain:
        """Derives P(cause | evidence), from the prior and the chances of the evidence with and without the cause."""
        stated = [rf"P({cause})", rf"P({evidence} \mid {cause})", rf"P({evidence} \mid {cause}^c)"]
        chances = [self.formula(chance) for chance in (prior, if_so, if_not)]
        for given in chances:
            if not all(holds(self.facts, Relation(given, *bound)) for bound in ((">=", num(0)), ("<=", num(1)))):
                raise InputError(f"the chance `{plain(given)}` must be known to lie between 0 and 1")
        self.say("We are given")
        self.display(*(self.formula("#1 = #2", *pair) for pair in zip(stated, chances, strict=True)))
        # As indicators with these laws, the events meet all three by construction, and no world has to solve for them.
        for event, share in ((cause, "#1"), (evidence, rf"#2 \cdot {cause} + #3 \cdot (1 - {cause})")):
            law = families.instantiate(
                families.require(name_tree("Bernoulli")), (self.formula(share, *chances),), f"{event.lower()}_0"
            ).law
            self.facts = self.facts.with_variable(Variable(event, law)).with_function(event, "event")
        chain = self.chain(rf"P({cause} \mid {evidence})")
        rule = rf"\frac{{#2 #1}}{{#2 #1 + #3 P({cause}^c)}}"
        chain.equals(self.formula(rule, *stated), "Bayes's theorem")
        values = self.formula(r"\frac{#2 \cdot #1}{#2 \cdot #1 + #3 \cdot (1 - #1)}", *chances)
        return chain.equals(values, "put in the chances").simplified().rounded()

    def recalling(self) -> AbstractContextManager[None]:
        """Within it, also in verbs, a named law's moments take one judged line each, and `chisq` omits its explanations."""
        return recalling()

    def root(self, formula: Formula, variable: Formula, lower: float, upper: float, digits: int = 6) -> Node:
        """Where a formula crosses 0 between two numbers, as a decimal."""
        name = str(symbol_name(self.formula(variable)))
        return decimal(checks.root_of(self.facts, self.formula(formula), name, (mp.mpf(lower), mp.mpf(upper))), digits)

    def newton(self, function: Formula, variable: Formula, start: Formula) -> Node:
        """Tabulates Newton's iterates from a start, and gives the root as a long decimal."""
        return newton.from_start(self, self.expression(function), self.expression(variable), self.formula(start))

    def simplify(self, formula: Formula) -> Expr:
        """The form that a lecturer would leave it in, given the signs that are known."""
        return tidy(self.expression(formula), self.signs)

    def derivative(self, formula: Formula, variable: Formula) -> Expr:
        return differentiated(self.expression(formula), self.expression(variable), self)

    def maximum(self, function: Formula, variable: Formula, point: Formula, reason: Words) -> None:
        """The step that a function is nowhere greater than at a point."""
        height, letter, place = map(self.formula, (function, variable, point))
        claim, peak = Maximum(height, (str(symbol_name(letter)),), (place,)), substitute(height, {letter: place})
        verdict = self.confirm(claim, relation(height, "<=", peak))
        self.add(Step(height, "<=", peak, self.text(reason), verdict, claim=claim, facts=self.facts), runs_on=False)

    def conclude_maximum(
        self, result: str, function: Formula, variable: Formula, chain: Chain, left: Formula | None = None
    ) -> None:
        """As `conclude`, for a chain that says where a function is greatest. The check searches for the place."""
        name = str(symbol_name(self.formula(variable)))
        [check] = checks.against_search(self.facts, self.formula(function), {name: chain.exact}, set())
        self.checks.append(replace(check, result=result, method="numerical maximisation"))
        self.state(result, chain.first if left is None else left, chain.exact)

    def tabulate(
        self,
        header: Sequence[Words],
        symbols: Sequence[Formula],
        points: Iterable[Any],
        formulas: Sequence[Formula],
        digits: int | None = None,
    ) -> None:
        """A row for each point: the symbols' values, then the formulas' there, exactly or to some `digits`."""
        rows = []
        for point in points:
            values = point if isinstance(point, list | tuple) else [point]
            with self.locally():
                for letter, value in zip(symbols, values, strict=True):
                    self.define(letter, value)
                rows.append([*values, *(self._value(formula, digits) for formula in formulas)])
        self.table(header, rows)

    def _value(self, formula: Formula, digits: int | None) -> Formula:
        if digits is None:
            return self.simplify(self.formula(formula))
        written = self.formula(formula)
        free = read(self.facts, written).free - self.facts.data.keys()
        free |= setting_of(self.facts).parameters if LAWS in free else set()
        if unset := sorted(free - {LAWS} - self.facts.variables.keys()):
            raise InputError(f"`{plain(written)}` is no number until `{unset[0]}` is given a value")
        return decimal(checks.value_of(self.facts, written, digits + 4), digits)
