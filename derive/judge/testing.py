"""What it takes to test each kind of claim: a trial in one world, worlds worth trying, and a proof."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from derive.errors import InputError
from derive.judge import optimum, rounding, solving, trials
from derive.judge.claims import Claim, Follows, Maximum, Relation
from derive.judge.draws import LONG, SCALES, SMALL_COUNTS, TIES, VAST, Style, beyond, near
from derive.judge.proof import Prover
from derive.judge.trials import Trial
from derive.meaning.names import symbol_name
from derive.meaning.setting import Setting
from derive.meaning.term import MINUS_ONE, ONE, Term, sym
from derive.notation.terminal import plain
from derive.notation.tree import op

_KINKS = ("abs", "max", "min", "floor", "ceil", "<", "<=")


@dataclass(slots=True)
class Test:
    terms: tuple[Term, ...]
    trial: Trial
    proof: Callable[[Prover], bool] = lambda _: False
    # Why a failure would not show that the step is wrong.
    doubt: str = ""
    # Worlds to try beside the usual ones.
    styles: tuple[Style, ...] = ()
    is_equality: bool = False
    # For a claim about plain numbers that holds, and is not proved.
    second_look: Trial | None = None
    # For an inequality, its smaller side and its larger.
    ordered: tuple[Term, Term] | None = None
    # Whether the trial runs through the values of the only symbol, so that one world is much like another.
    is_scanned: bool = False


def test_of(setting: Setting, claim: Claim, terms: tuple[Term, ...]) -> Test:
    if isinstance(claim, Maximum):
        return Test((*terms, *map(sym, claim.variables)), optimum.is_greatest(terms[0], claim.variables, terms[1:]))
    if isinstance(claim, Follows):
        variables = [claim.unknown] if claim.unknown else solving.unknowns(*terms)
        return Test(
            terms,
            solving.follows(terms[0], terms[1], claim.both_ways, variables),
            lambda prover: prover.follows(*terms),
            is_scanned=terms[0].free | terms[1].free == set(variables[:1]) and not (terms[0] + terms[1]).has("apply"),
        )
    left, right = terms[:2]
    if left.has("remainder") or right.has("remainder"):
        return _with_remainder(claim, terms)
    if left.has("antiderivative") or right.has("antiderivative"):
        return _by_derivatives(left, right)
    if claim.sign == "propto" or claim.up_to_constant:
        ratio = claim.sign == "propto"
        if not claim.variables:
            raise InputError("say which variable the constant is free of")
        moving = (*terms, *map(sym, claim.variables))
        return Test(
            moving,
            trials.constant_in(left, right, claim.variables, ratio),
            lambda prover: prover.constant(left, right, claim.variables, ratio),
        )
    approximate = claim.sign == "approx"
    sign = "=" if approximate else claim.sign
    if sign not in ("=", "!=", "<", "<=", ">", ">="):
        raise InputError(f"`{plain(op(sign))}` is not a relation that can be tested")
    rounded = rounding.rounded_values(left, right, approximate, setting) if sign == "=" else set()
    trial = (
        rounding.to_digits_written(left, right, rounded, approximate)
        if rounded
        else trials.comparison(left, sign, right)
    )
    vague = approximate and not (rounded and (rounding.is_numeral(right) or not right.free))
    doubt = "an approximation with no stated accuracy; a remainder such as O(1/n) would settle it" if vague else ""
    doubt = doubt or _other_convention(left + right) or ("" if sign == "=" else _unknown_size(setting, left + right))
    return Test(
        terms,
        trial,
        lambda prover: prover.relation(left, sign, right),
        doubt,
        _telling_styles(terms, sign),
        sign == "=",
        partial(trials.closely, left, right) if claim.sign == "=" and not rounded else None,
        ordered={"<": (left, right), ">": (right, left)}.get(sign[0]),
    )


def _unknown_size(setting: Setting, gap: Term) -> str:
    smooth = {name for name, kind in setting.facts.functions.items() if kind == "smooth"} - setting.ranges.keys()
    if any(part.op == "apply" and part.data in smooth for part in gap.walk()):
        return "it may rest on the sign or the size of a function that is not defined"
    return ""


def _other_convention(gap: Term) -> str:
    """Notation that some authors use for something else."""
    if not gap.has("within", "fn"):
        return ""
    parts = gap.walk()
    if family := next((part.data for part in parts if part.op == "within" and part.data), None):
        return f"the parameters of {family} may be meant in another way; its density would settle the step"
    functions = {part.data for part in parts if part.op == "fn"}
    if functions == {"gammainc"} and not gap.has("int", "mean", "sum"):
        return "the function of two arguments may not be the incomplete gamma function"
    bases = (part.args[0] for part in parts if part.op == "pow" and part.args[1] == MINUS_ONE)
    if "log" in functions and any(base.data == "log" for base in bases) and any(p.data == "<x>" for p in parts):
        return "the entropy may be meant to another base"
    return ""


def has_kink(terms: tuple[Term, ...]) -> bool:
    parts = (part for term in terms if term.has("cmp", "fn") for part in term.walk())
    return any(part.op in ("cmp", "fn") and part.data in _KINKS for part in parts)


def _telling_styles(terms: tuple[Term, ...], sign: str) -> tuple[Style, ...]:
    if sign == "=" and not has_kink(terms):
        return ()
    parts = [part for term in terms for part in term.walk()]
    if (
        sign != "="
        and any(part.op == "mean" for part in parts)
        and not any(part.op in ("item", "int") for part in parts)
    ):
        return SCALES
    if any(part.op in ("item", "int", "mean", "lim", "apply", "joint", "over", "within", "array") for part in parts):
        return ()
    if any(part.op in ("sum", "prod") for part in parts):
        is_flat = not any(part.op in ("sum", "prod") and part.args[0].has("sum", "prod") for part in parts)
        return (*SMALL_COUNTS, *LONG * is_flat) if sign != "=" else ()
    largest = max((abs(part.data) for part in parts if part.op == "num"), default=0)
    past = beyond(float(largest)) if 20 < largest < 10**9 else []
    named = sorted({abs(part.data) for part in parts if part.op == "num" and 2 < abs(part.data) < 10**9})
    past += [style for size in named[-4:] for style in near(float(size))]
    return (*TIES * (sign in ("<", ">")), *(SMALL_COUNTS + VAST) * (sign != "="), *past)


def _with_remainder(claim: Relation, terms: tuple[Term, ...]) -> Test:
    variable = symbol_name(claim.limit.args[0]) if claim.limit else None
    if variable is None or claim.sign not in ("=", "approx"):
        raise InputError("say what tends to what, as in `as n → ∞`")
    left, right = terms[:2] if terms[1].has("remainder") or not terms[0].has("remainder") else (terms[1], terms[0])
    doubt = "a remainder is dropped" if left is not terms[0] else ""
    return Test(terms, trials.asymptotic(left, right, variable, terms[2]), doubt=doubt)


def _by_derivatives(left: Term, right: Term) -> Test:
    """Antiderivatives agree if their derivatives do."""
    variable = next(part.data for side in (left, right) for part in side.walk() if part.op == "antiderivative")

    def slope(term: Term) -> Term:
        if term.op == "antiderivative" and term.data == variable:
            return term.args[0]
        if not term.has("antiderivative"):
            return Term("diff", (term, sym(variable), ONE), variable)
        constant = [part for part in term.args if variable not in part.free]
        if term.op == "add" or (term.op == "mul" and len(constant) == len(term.args) - 1):
            return term.map(lambda part: part if term.op == "mul" and part in constant else slope(part))
        raise InputError("this use of an indefinite integral is not read")

    slopes = slope(left), slope(right)
    return Test(
        slopes, trials.comparison(slopes[0], "=", slopes[1]), lambda prover: prover.relation(slopes[0], "=", slopes[1])
    )
