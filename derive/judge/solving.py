"""Testing that one line of a solved equation or inequality follows from another, by their solutions."""

from mpmath import mp, mpf

from derive.judge import compiled, roots, rounding
from derive.judge.arithmetic import Function, Number, Undefined, Work, real, unless_undefined
from derive.judge.evaluate import Evaluator
from derive.judge.trials import Failure, Trial, is_analytic
from derive.judge.worlds import World
from derive.meaning.term import LAWS, TWO, Term, conjuncts, sym

_DIGITS = 30


def unknowns(premise: Term, conclusion: Term) -> list[str]:
    """The symbols to solve for, with one that the conclusion isolates first."""
    lists = {part.data for term in (premise, conclusion) for part in term.walk() if part.op == "item"}
    lists |= {part.data.name for term in (premise, conclusion) for part in term.walk() if part.op == "array"}
    lists |= {
        name
        for term in (premise, conclusion)
        for part in term.walk()
        if part.op in ("sum", "prod", "order")
        for end in part.args[1:]
        for name in end.free
    }
    isolated = [side.data for part in conclusion.walk() if part.op == "cmp" for side in part.args if side.op == "sym"]
    return [
        name
        for name in dict.fromkeys((*isolated, *sorted(premise.free)))
        if name in premise.free - lists - {LAWS} and "#" not in name
    ]


def _gaps(statement: Term) -> list[Term]:
    if statement.op == "cmp":
        return [statement.args[0] - statement.args[1]]
    return [gap for part in statement.args for gap in _gaps(part)]


def _factors(statement: Term) -> list[Term]:
    """The sums under a power, at whose zeros a line may touch zero without crossing it."""
    return [
        part.args[0]
        for part in statement.walk()
        if part.op == "pow" and part.args[0].op == "add" and part.args[1] == TWO
    ]


def _is_rounding(evaluator: Evaluator, premise: Term, conclusion: Term, variable: str, point: Number) -> bool:
    """Whether the lines disagree at a point only because a decimal in the second is rounded."""
    for variant in rounding.variants(conclusion, premise):
        gaps = [[evaluator.value(gap, {variable: point}) for gap in _gaps(line)] for line in variant]
        if any(low * high <= 0 for low, high in zip(*gaps, strict=True)):
            return True
    return False


def follows(premise: Term, conclusion: Term, both_ways: bool, variables: list[str]) -> Trial:
    digits = 13 if is_analytic(premise, conclusion) else _DIGITS

    def trial(world: World, work: Work) -> Failure | None:
        evaluator, tested = Evaluator(world, digits, work), False
        is_equation = any(part.op == "cmp" and part.data == "=" for part in premise.walk())
        free = [name for name in variables if not (is_equation and name in world.premises.integers)] or variables
        with mp.workdps(digits + 10):
            for variable in free[:3]:
                try:
                    failure, some = _along(evaluator, premise, conclusion, both_ways, variable)
                except Undefined:
                    continue
                if failure:
                    return failure
                if tested := some:
                    break
        if not tested:
            raise Undefined
        return None

    return trial


def solution(world: World, premise: Term, conclusion: Term, work: Work) -> dict[str, float]:
    """An admissible value of an unknown at which an equation holds, and at which the next line must; if one is found."""
    if premise.op == "cmp" and premise.data == "=" and not is_analytic(premise):
        with mp.workdps(_DIGITS + 10):
            for variable in [name for name in unknowns(premise, conclusion) if name not in world.premises.integers][:3]:
                zeros = _zeros(Evaluator(world, _DIGITS, work), _gaps(premise)[0], variable, ())
                for zero in zeros:
                    if 1e-4 < abs(zero) < 1e5 and world.admits({variable: zero}):
                        return {variable: float(zero)}
    return {}


def _scan(world: World, variable: str) -> list[Number]:
    return [*roots.grid(-mp.inf, mp.inf), real(world.number(variable)), *map(mpf, (0, 1, -1, 2, 0.5))]


def _zeros(evaluator: Evaluator, gap: Term, variable: str, far: tuple[Number, ...]) -> list[Number]:
    """Each line is solved once in a world, though it stands in two steps. Its work is counted in both."""
    world, work, key = evaluator.world, evaluator.work, ("zeros", gap, variable, evaluator.digits, far)
    if key in world.tables:
        work.add(world.tables[key][1])
    else:
        before = work.done
        zeros = roots.all_zeros(compiled.of_numbers(evaluator, gap, [variable], {}), [*_scan(world, variable), *far])
        world.tables[key] = zeros, work.done - before
    return world.tables[key][0]


def _along(
    evaluator: Evaluator, premise: Term, conclusion: Term, both_ways: bool, variable: str
) -> tuple[Failure | None, bool]:
    """A failure among the values of one variable, and whether the premise held at any."""
    world = evaluator.world
    here = real(world.number(variable))
    written = dict.fromkeys(f for line in (premise, conclusion) for gap in _gaps(line) for f in (gap, *_factors(line)))
    far: list[Number] = []
    # A line that gives the unknown outright may put it far beyond the scan.
    for part in (part for line in (premise, conclusion) for part in line.walk() if part.op == "cmp"):
        for side, other in (part.args, part.args[::-1]):
            if side == sym(variable) and variable not in other.free:
                stated = unless_undefined(evaluator.function_of(other, variable, {}), here)
                far += (
                    [stated / 3, stated * 3] if stated and mp.isfinite(stated) and not 1e-6 < abs(stated) < 1e5 else []
                )
    edges = [zero for gap in written if variable in gap.free for zero in _zeros(evaluator, gap, variable, tuple(far))]
    equation = any(part.op == "cmp" and part.data == "=" for part in conjuncts(premise))
    nearby = (
        []
        if equation
        else [edge + (abs(edge) + 0.001) * mpf(shift) for edge in edges for shift in (-0.01, 0.01)]
        + _scan(world, variable)
        + far
    )
    if variable in world.premises.integers and not equation:
        edges, nearby = [], sorted({function(point) for point in nearby for function in (mp.floor, mp.ceil)})
    tested = False
    for point in sorted([*edges, *nearby], key=lambda point: (not mp.isint(point * 2), abs(point) < 0.01, abs(point))):
        truths = [
            unless_undefined(_truth(evaluator, statement, variable), point) for statement in (premise, conclusion)
        ]
        if None in truths or not any(truths) or (tested and all(truths)) or not world.admits({variable: point}):
            continue
        tested |= bool(truths[0])
        if truths[0] != truths[1] and _is_rounding(evaluator, premise, conclusion, variable, point):
            continue
        if truths[0] != truths[1] and (truths[0] or both_ways) and (equation or point not in edges):
            lost = (
                "satisfies the line before, but not this one"
                if truths[0]
                else "satisfies this line, but not the one before"
            )
            return Failure((), {variable: point}, f"this value {lost}"), True
    return None, tested


def _truth(evaluator: Evaluator, statement: Term, variable: str) -> Function:
    def holds(point: Number, part: Term = statement) -> bool:
        if part.op != "cmp":
            return (any if part.op == "or" else all)(holds(point, member) for member in part.args)
        left, right = (evaluator.value(side, {variable: point}) for side in part.args)
        nudged = point + (abs(point) or 1) * mpf(10) ** (6 - evaluator.digits)
        change = (
            unless_undefined(lambda x: evaluator.value(part.args[0] - part.args[1], {variable: x}), nudged)
            or left - right
        )
        # A root is known only so far, so equality is judged against what a nudge of it would do.
        equal = abs(left - right) <= abs(change - (left - right)) + abs(left) * mpf(10) ** -evaluator.digits
        return bool(
            {"=": equal, "!=": not equal, "<=": equal or left < right, "<": left < right and not equal}[part.data]
        )

    return holds
