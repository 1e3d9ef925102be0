"""`sufficient`: a sufficient statistic, by the factorisation theorem."""

from collections.abc import Sequence

import sympy

from derive.algebra.expansion import split
from derive.algebra.forms import gathered
from derive.algebra.samples import spread_all
from derive.algebra.substitutions import split_integrand
from derive.errors import NoDerivation
from derive.meaning.contents import has
from derive.meaning.held import Expr, Held, Ranked, symbol
from derive.meaning.model import Model
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_random, data_parts
from derive.methods.likelihood import joint_density, refuse_latent, support_bounds
from derive.methods.opening import fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement, listed
from derive.methods.vetting import tested
from derive.notation.tree import group, joined


def _factorised(joint: Expr, parameters: list[Expr], derivation: Derivation) -> tuple[Expr, Expr]:
    """The factor that holds the parameters, and the factor that does not."""
    rest, kept = joint, sympy.S.One
    for parameter in parameters:
        rest, varying = split_integrand(rest, parameter, derivation.signs)
        kept *= varying
    constant, more = split(rest, *parameters)
    return gathered(kept * more), constant


def sufficient(derivation: Derivation, model: Model, names: Sequence[str]) -> None:
    derivation.facts = fixing(tested(model), names)
    parts, index = open_with(derivation, model, names), model.typesetter.index
    parameters = [symbol(name) for name in names]
    derivation.focus = tuple(parameters)
    with settling(derivation, "statistic"):
        refuse_latent(derivation, parts)
        derivation.heading("The joint density")
        joint = joint_density(parts, index)
        chain = derivation.chain(joint).equals(derivation.expression(joint), "the density")
        kept, rest = _factorised(spread_all(chain.value, derivation.signs), parameters, derivation)
        chain.equals(
            derivation.formula(r"\left[#1\right] \cdot #2", kept, Held(rest)) if rest != 1 else kept,
            "collect the factors",
        )
        derivation.check("statistic", chain, "multiplying the densities, against the product of the two factors")
        bounds = [
            bound
            for parameter in parameters
            for side in support_bounds(derivation, parts, parameter, index)
            for bound in side
        ]
        if bounds:
            extremes = data_parts(sympy.Tuple(*bounds), parts)
            derivation.say(
                (
                    "That holds where every observation lies in the support, which is a condition on ",
                    *listed(list(map(derivation.formula, extremes))),
                    " alone; elsewhere the joint density is 0.",
                )
            )
        found = data_parts(sympy.Tuple(kept, *bounds), parts)
        if not found:
            raise NoDerivation("the data do not bear on the parameter")
        if any(has(part, *parameters) for part in found):
            sample = next(part for part in parts if part.size is not None)
            derivation.say(
                "The parameter cannot be parted from the observations, so no shorter statistic was found than the sample in order."
            )
            size, each = (
                derivation.expression(sample.size),
                derivation.expression(sample.points(index=derivation.formula(index))[0]),
            )
            written = derivation.formula(
                r"(#1, \ldots, #2)", *(as_random(Ranked(each, symbol(index), size, k), parts) for k in (1, size))
            )
            derivation.results["statistic"] = sympy.Function("sorted")(sympy.Symbol(sample.variables[0].name))
        else:
            statistics = [derivation.formula(as_random(part, parts)) for part in found]
            written = statistics[0] if len(found) == 1 else group(joined("list", ",", statistics))
            quoted = [derivation.quote(statistic) for statistic in statistics]
            derivation.results["statistic"] = quoted[0] if len(found) == 1 else sympy.Tuple(*quoted)
        derivation.argue(
            f"The {'parameters meet' if len(names) > 1 else 'parameter meets'} the data only through $#1$, which is therefore sufficient.",
            written,
            by="the factorisation theorem",
        )
        derivation.statements["statistic"] = Statement(derivation.formula(derivation.fresh("T", "U", "W")), written)
