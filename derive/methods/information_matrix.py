"""`fisher` for several parameters: the information matrix, and the bound that its inverse gives."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import sympy

from derive.algebra.forms import separated
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.meaning.contents import has
from derive.meaning.held import Expr, Mean, symbol
from derive.meaning.model import Model
from derive.meaning.slopes import derivative
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting, Infinite
from derive.methods.fisher import REGULARITY, differentiated, with_constant_gathered
from derive.methods.likelihood import refuse_latent
from derive.methods.opening import fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement, listed
from derive.methods.vetting import tested
from derive.notation.tree import Node, num, relation


def _written(derivation: Derivation, matrix: Expr) -> Node:
    return Node("matrix", str(matrix.cols), tuple(map(derivation.formula, matrix)))


def _state_matrix(derivation: Derivation, result: str, left: str, matrix: Expr) -> None:
    derivation.results[result] = sympy.ImmutableMatrix(matrix.applyfunc(derivation.quote))
    derivation.statements[result] = Statement(derivation.formula(left), _written(derivation, matrix))
    derivation.display(relation(derivation.formula(left), "=", _written(derivation, matrix)))


def information_matrix(derivation: Derivation, model: Model, names: Sequence[str], target: Node | None) -> None:
    derivation.facts = fixing(tested(model), names)
    parts, parameters = open_with(derivation, model, names), [symbol(name) for name in names]
    if len(parts) > 1:
        raise InputError("for several parameters, `fisher` takes one variable, one sample or one joint law")
    [part], letter = parts, derivation.fresh("I", "J", "K")
    with settling(derivation, "information", "bound"):
        refuse_latent(derivation, parts)
        if any(has(derivation.expression(end), *parameters) for law in part.laws for end in (law.lower, law.upper)):
            raise Infinite("the support moves with a parameter, so the model is not regular")
        expecting, count = Expecting(derivation), 1 if part.size is None else derivation.expression(part.size)
        random = {
            symbol(law.point): expecting.randomness.first(v.name)
            for law, v in zip(part.laws, part.variables, strict=True)
        }
        derivation.heading("The information in one observation")
        logarithm = separated(sympy.log(derivation.expression(part.density())), derivation.signs)
        if has(logarithm, sympy.Abs):
            raise NoDerivation("the log density has a corner, so its second derivatives do not give the information")
        derivation.chain(derivation.formula(r"\log #1", part.density())).equals(
            with_constant_gathered(logarithm, *parameters), "take logarithms"
        )
        derivation.argue(
            f"Each entry is minus the mean of a second derivative, since {REGULARITY.replace('$#1$', 'the parameters')} twice.",
            by="the information identity",
        )
        matrix = sympy.zeros(len(parameters))
        for (j, a), (k, b) in combinations_with_replacement(enumerate(parameters), 2):
            bend = differentiated(differentiated(logarithm, a, derivation), b, derivation)
            operator = r"\frac{\partial^2}{\partial #1^2}" if a == b else r"\frac{\partial^2}{\partial #1 \partial #2}"
            start = derivation.formula(rf"-E\left[{operator} \log #3\right]", a, b, part.density(True, num(1)))
            if has(bend, *random):
                chain = expecting.of(Mean(-bend.xreplace(random)), start, "differentiate twice")
            else:
                chain = derivation.chain(start).equals(-bend, "differentiate twice")
            derivation.check("information", chain, "numerical differentiation, then " + expecting.method())
            matrix[j, k] = matrix[k, j] = tidy(count * chain.value, derivation.signs)
        derivation.heading("The information matrix")
        adds = "Information adds over independent observations. " * (part.size is not None)
        derivation.say((f"{adds}With rows and columns for ", *listed([derivation.formula(p) for p in parameters]), ":"))
        _state_matrix(derivation, "information", letter, matrix)
        if (determinant := tidy(matrix.det(method="berkowitz"), derivation.signs)) == 0:
            raise Infinite("the information matrix is singular, so the data cannot tell the parameters apart")
        inverse = matrix.adjugate().applyfunc(lambda entry: tidy(entry / determinant, derivation.signs))
        derivation.heading("The Cramér–Rao bound")
        derivation.argue(
            "Its inverse bounds the covariance of any unbiased estimator, and is the large-sample covariance of the maximum likelihood estimator.",
            by="the Cramér–Rao inequality, and asymptotic normality",
        )
        _state_matrix(derivation, "bound", derivation.fresh("C", "V", "W"), inverse)
        derivation.say("That it is the inverse shows on the diagonal of the product:")
        for j in range(len(parameters)):
            terms = [
                derivation.formula(r"#1 \cdot #2", *(derivation.formula("(#1)", m[j, k]) for m in (matrix, inverse)))
                for k in range(len(parameters))
                if matrix[j, k] != 0
            ]
            derivation.chain(Node("add", "", tuple(terms)) if len(terms) > 1 else terms[0]).equals(1, "")
        if target is not None:
            gradient = sympy.Matrix([derivative(derivation.expression(target), p) for p in parameters])
            derivation.say("For $#1$, the bound is that matrix between the target's gradient on either side:", target)
            line = (gradient.T * inverse * gradient)[0]
            chain = derivation.stated(derivation.formula("B"), derivation.formula(line)).equals(
                tidy(line, derivation.signs), "simplify"
            )
            derivation.conclude("bound", chain, "the quadratic form, unsimplified", against=line)
