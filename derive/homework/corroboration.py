"""A last look at a step that fails: whether what was not understood around it could account for that.

A line that one small edit would make right, or that differs from two neighbours which agree, is a slip whatever else
is known. Any other is accused only if no equation that the facts lack could be what it rests on. In a theorem or a
long argument, where something is always left unread, the step must also speak for itself.
"""

from dataclasses import replace

from derive.errors import InputError
from derive.homework import inference, shapes
from derive.homework.cues import Cues
from derive.homework.diagnosis import mending
from derive.homework.doubts import Vague
from derive.homework.evidence import hides_nothing, is_near_miss, may_be_meant, speaks_for_itself
from derive.homework.findings import Finding
from derive.homework.hearing import Hearing, undecided
from derive.homework.ledger import Equation, Rewriting
from derive.homework.rewriting import occurrences
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation, Verdict
from derive.meaning.names import call_parts, symbol_name

_FEW_EQUATIONS = 8
_RECENT_SENTENCES = 12


def corroborated(finding: Finding, cues: Cues, repeats: bool = False) -> Finding:
    if finding.weighing is None or finding.verdict.kind not in ("wrong", "undecided", "cited"):
        return finding
    found = _reheard(finding, finding.weighing)
    if found.verdict.kind != "wrong" or found.weighing is None:
        return found
    if _renames(finding.weighing):
        return replace(finding, verdict=undecided("it may give a name from further up a new meaning; if so, say so"))
    if _is_long(cues, finding.weighing) and (
        may_be_meant(finding.weighing) or not speaks_for_itself(found.weighing, repeats)
    ):
        return replace(finding, verdict=undecided("it fails as it stands, but may rest on something said before it"))
    return found


def _is_long(cues: Cues, weighing: Weighing) -> bool:
    return cues.in_theorem or len(weighing.scope.ledger) > _FEW_EQUATIONS


def _reheard(finding: Finding, weighing: Weighing) -> Finding:
    """A slip of the pen outweighs a vague doubt, and an equation that no world met outweighs any other failure."""
    verdict = finding.verdict
    if weighing.first.kind != "wrong":
        return finding if weighing.first.confirmed or weighing.by_earlier else _as_it_stands(weighing) or finding
    if isinstance(verdict.reason, Vague) and weighing.is_only_vaguely_doubted and is_near_miss(weighing):
        return replace(finding, verdict=weighing.first)
    if verdict.kind == "undecided" and verdict == weighing.verdict and not weighing.by_earlier:
        return _as_it_stands(weighing) or finding
    if verdict.kind == "wrong" and (equation := _unheld(weighing)) and not is_near_miss(weighing):
        return replace(finding, verdict=undecided(f"it may rest on line {equation.line}, which could not be used"))
    return finding


def _renames(weighing: Weighing) -> bool:
    """Whether the step ends in a multiple of a name that was defined long before, as a statistic's name often was."""
    scope, left, right = weighing.scope, weighing.sides.left, weighing.sides.right
    factors = [part for part in (right.args if right.kind == "product" else (right,)) if not shapes.is_number(part)]
    if len(factors) != 1 or not shapes.is_name(factors[0]) or call_parts(factors[0]):
        return False
    names = shapes.symbols(right) & scope.defined - shapes.symbols(left)
    return any(scope.clock - scope.born.get(name, ((), 0))[1] > _RECENT_SENTENCES for name in names)


def _as_it_stands(weighing: Weighing) -> Finding | None:
    """For a step that cannot be tested with its names expanded: a slip of the pen that shows without that."""
    claim = weighing.claim
    if not isinstance(claim, Relation) or claim.sign != "=" or claim.variables:
        return None
    found = inference.balanced_rewriting(weighing)
    simpler = list(inference.plainer(weighing, found))
    if not simpler and found.used:
        simpler = [Hearing(weighing.scope.copy(), replace(claim, left=found.left, right=found.right))]
    for hearing in reversed(simpler):
        hearing.scope.ledger = ()
        hearing.scope.generalise()
        plain = Weighing(hearing.scope, hearing.claim, legend=hearing.legend)
        if plain.first.kind == "wrong" and plain.is_only_vaguely_doubted and is_near_miss(plain):
            return Finding(inference.crediting(plain.first, found), plain)
    return None


def between_neighbours(cues: Cues, into: Finding, out_of: Finding) -> tuple[Finding, Finding] | None:
    """The two steps around a line that is at odds with both its neighbours, while they agree with each other."""
    first, second = into.weighing, out_of.weighing
    if not (first and second) or "undecided" not in (into.verdict.kind, out_of.verdict.kind):
        return None
    if any(found.verdict.kind not in ("wrong", "undecided") for found in (into, out_of)):
        return None
    if not all(
        isinstance(w.claim, Relation) and w.claim.sign == "=" and not w.claim.variables for w in (first, second)
    ):
        return None
    before, line, after = first.sides.left, first.sides.right, second.sides.right
    refutation = next((w for w in (second, first) if w.first.kind == "wrong" and not w.by_earlier), None)
    if refutation is None or not shapes.symbols(line) <= shapes.symbols(before) | shapes.symbols(after):
        return None
    if may_be_meant(refutation) or (shapes.moments(line) and not refutation.sides.random):
        return None
    if not replace(first, claim=Relation(before, "=", after)).verdict.confirmed:
        return None
    # An unread fact may be put in and taken out again, but then no edit mends the line.
    if (shapes.moments(line) or _is_long(cues, first)) and not any(
        hides_nothing(mending(way, True), way)
        for way in (first, replace(second, claim=Relation(after, "=", line)))
        if way.first.kind == "wrong"
    ):
        return None
    return (
        Finding(_swapped(refutation.first) if refutation is second else first.first, first),
        Finding(_swapped(refutation.first) if refutation is first else second.first, second),
    )


def _swapped(verdict: Verdict) -> Verdict:
    return replace(verdict, values=verdict.values[::-1])


def _unheld(weighing: Weighing) -> Equation | None:
    """An earlier equation among the step's symbols, which no world was built to meet."""
    scope, sides = weighing.scope, weighing.sides
    laws = (scope.facts.variables[name].law for name in sides.random)
    mentioned = sides.mentioned.union(*(law.mentions for law in laws if law))
    unheld = [
        equation
        for equation in reversed(scope.ledger)
        if not equation.held
        and equation.standing != "slipped"
        and (equation.standing != "supposed" or equation.labels & weighing.references)
    ]
    written = [e for e in unheld if any(occurrences(side, {e.key}) for side in (sides.left, sides.right))]
    for equation in unheld:
        own = shapes.symbols(equation.left)
        if equation in written:
            # A lone name whose formula holds a symbol that the step lacks may take any value.
            is_free = (
                all(e.key == equation.key for e in written)
                and not sides.new
                and shapes.symbols(equation.right) - mentioned - {"n"}
            )
            if not (is_free and symbol_name(equation.left)) and not _fails_with(weighing, equation):
                return equation
        elif _is_of_a_function(equation) and not (sides.random or weighing.has_unknown_functions):
            continue
        elif equation.labels & weighing.references or (own and own <= mentioned):
            return equation
    return None


def _is_of_a_function(equation: Equation) -> bool:
    """p(y | θ) = ... and E[X] = ... put no constraint on y, θ or a value of X."""
    left = equation.left
    inner = left.with_args(*left.args[1:]) if left.kind == "product" and left.args[0].kind == "fn" else left
    return bool(call_parts(inner) or shapes.moments(left))


def _fails_with(weighing: Weighing, equation: Equation) -> bool:
    """Whether the step still fails, in the same symbols on both sides, with the equation put in."""
    if not isinstance(weighing.claim, Relation):
        return False
    put = Rewriting(weighing.sides.left, weighing.sides.right).by([equation])
    again = Hearing(weighing.scope, replace(weighing.claim, left=put.left, right=put.right), weighing.universal)
    try:
        return (
            again.direct.kind == "wrong" and not (again.sides.new or again.sides.lost) and _is_alone(weighing, equation)
        )
    except InputError:
        return False


def _is_alone(weighing: Weighing, equation: Equation) -> bool:
    """Whether no other unheld equation speaks of what this one brings in."""
    others = (e for e in weighing.scope.ledger if not e.held and e.key != equation.key and not _is_of_a_function(e))
    return not any(shapes.symbols(other.left) & shapes.symbols(equation.right) for other in others)
