"""A world in which a claim fails, as a reader can verify it."""

from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from mpmath import mp

from derive import settings
from derive.judge import matrices
from derive.judge.arithmetic import Nested, NoValue, Number, Undefined, Unsure, Work
from derive.judge.claims import Verdict
from derive.judge.conditions import running_index
from derive.judge.draws import SMALLEST
from derive.judge.testing import Test
from derive.judge.trials import Failure
from derive.judge.worlds import Key, Premises, World
from derive.meaning.term import LAWS, Term


def refutation(test: Test, premises: Premises, world: World, failure: Failure, work: Work) -> Verdict:
    """The verdict, with the tidiest world in which the claim fails."""
    work = Work(min(work.done * 6 + 3_000, settings.STEP_WORK))
    seeds = range(1 if premises.equations else 4)
    for tidy in (premises.world(style, seed) for style in SMALLEST for seed in seeds):
        with suppress(Undefined, Unsure, NoValue, Nested):
            found = test.trial(tidy, work) if tidy else None
            if tidy and found and diverges(found) <= diverges(failure):
                world, failure = tidy, found
                break
    names = frozenset().union(*(term.free for term in test.terms))
    names |= {
        name
        for condition in premises.conditions
        if not running_index(condition)
        for name in condition.free & world.setting.parameters
    }
    values: dict[Key, Fraction | Number] = dict(world.values)
    values.update(failure.at.items())
    arrays = _arrays(test.terms, world)
    witness = arrays | {
        _label(key): shown(value)
        for key, value in values.items()
        if _is_shown(key, names, world) and (key[0] if isinstance(key, tuple) else key) not in arrays
    }
    return Verdict(
        "wrong",
        failure.reason or "the two sides differ",
        dict(sorted(witness.items())) | (_chances(world) if LAWS in names else {}),
        () if test.terms[0].op == "probe" else tuple(map(shown, failure.values)),
    )


def _arrays(terms: tuple[Term, ...], world: World) -> dict[str, str]:
    """The vectors and matrices of a witness, row by row. A world holds only the numbers that they are made from."""
    free = frozenset().union(*(term.free for term in terms))
    found = {}
    for array in {part for term in terms for part in term.walk() if part.op == "array" and len(part.args) == 2}:
        if array.data.name in free:
            rows = matrices.rows_of(world.evaluate(array, digits=20))
            found[array.data.name] = f"[{'; '.join(', '.join(shown(entry, 5) for entry in row) for row in rows)}]"
    return found


def _chances(world: World) -> dict[str, str]:
    """For each finite space of a world, the chances of its outcomes; for events, theirs and those of their pairs."""
    found = {}
    facts = world.setting.facts
    for block in sorted({key.partition("%")[0] for key in world.values if isinstance(key, str) and "%" in key}):
        with mp.workdps(30):
            chances = world.outcomes(block)
            events = [n for n in facts.variables if facts.functions.get(n) == "event" and world.block(n) == block]
            for group in (*combinations(events, 1), *combinations(events, 2)):
                within = [chance for k, chance in enumerate(chances) if all(world.outcome(n, k) for n in group)]
                found[f"P({' ∩ '.join(group)})"] = shown(mp.fsum(within), 4)
            if not events:
                found[f"{block}%"] = "equal" if len(set(chances)) == 1 else ", ".join(shown(c, 4) for c in chances)
    return found


def diverges(failure: Failure) -> bool:
    return not all(value is not None and mp.isfinite(value) for value in failure.values)


def _is_shown(key: Key, names: frozenset[str], world: World) -> bool:
    if isinstance(key, tuple):
        return key[0] in names
    if "#" in key:
        return False
    if "@" in key:
        return LAWS in names
    return (
        key in names
        and not any(isinstance(other, tuple) and other[0] == key for other in world.values)
        or (LAWS in names and key in world.setting.parameters)
    )


def _label(key: Key) -> str:
    return f"{key[0]}_{','.join(map(str, key[1]))}" if isinstance(key, tuple) else key


def shown(value: Fraction | Number | None, digits: int = 8) -> str:
    """A value as a short fraction if it is one, and otherwise as a decimal."""
    if value is None:
        return "no value"
    if isinstance(value, Fraction):
        return str(value) if value.denominator < 1000 else mp.nstr(mp.mpf(value.numerator) / value.denominator, digits)
    if mp.isinf(value):
        return "∞" if value > 0 else "-∞"
    with mp.workdps(30):
        near = Fraction(mp.nstr(value, 25)).limit_denominator(100) if abs(mp.mag(value)) < 30 or not value else None
        return (
            str(near)
            if near is not None and abs(value * near.denominator - near.numerator) <= abs(value) * 1e-14
            else str(mp.nstr(value, digits))
        )
