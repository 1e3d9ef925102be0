"""Running one test in enough worlds to confirm it, or in the one that refutes it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice

from derive import settings
from derive.judge.arithmetic import Exhausted, Nested, NoValue, Overflow, Undefined, Unsure, Work
from derive.judge.claims import Effort, Verdict
from derive.judge.domains import nowhere_real
from derive.judge.draws import SHORT_LISTS, STYLES, Style
from derive.judge.hunt import suspects
from derive.judge.implied import premises_of
from derive.judge.proof import Prover
from derive.judge.testing import Test, has_kink
from derive.judge.trials import Failure
from derive.judge.witnesses import diverges, refutation
from derive.judge.worlds import Premises, World
from derive.meaning.scenes import Recast
from derive.meaning.setting import Setting, setting_of
from derive.meaning.statements import INDEX_LETTERS
from derive.meaning.term import LAWS, Term
from derive.notation.terminal import plain

# Once this much work is done, three worlds are enough to call a step checked.
_AMPLE_WORK = 2_500
_FEWEST_WORLDS = 3
_SECOND_LOOK_WORK = 6_000
# An identity among matrices or densities has no ranges in which to hide.
_GENERIC_WORLDS = 4
# Work on meeting equations, after which no more worlds are built once there are so many, or at all.
_AMPLE_BUILDING, _MOST_BUILDING = 20_000, 500_000


def usual_worlds(premises: Premises, fixed: bool, styles: tuple[Style, ...] = STYLES) -> Iterator[World]:
    patience = 2 if premises.dimensions or any(equation.has("mean") for equation in premises.equations) else 4
    found = spent = 0
    for seed in range(1 if fixed else 3):
        for style in styles[: 1 if fixed else None]:
            if world := premises.world(style, seed):
                found += 1
                yield world
            elif style is STYLES[patience] and not any(premises.world(earlier) for earlier in STYLES[:patience]):
                return
            spent += premises.cost(style, seed)
            if spent > (_AMPLE_BUILDING if found >= _GENERIC_WORLDS else _MOST_BUILDING):
                return


def _has_tables(terms: tuple[Term, ...], premises: Premises) -> bool:
    """Whether long lists would cost too much: their sums are nested, or equations must be solved among their items."""
    loops = (part for term in terms for part in term.walk() if part.op in ("sum", "prod") and part.has("item", "mean"))
    return (
        any(term.has("array") for term in terms)
        or any(loop.args[0].has("sum", "prod", "mean") for loop in loops)
        or any(
            condition.has("item") and (condition.data == "=" or len(condition.free) > 2)
            for condition in premises.conditions
        )
    )


def decide(setting: Setting, test: Test, effort: Effort) -> Verdict:
    with_witness = effort is Effort.VERDICT
    premises = premises_of(setting, test.terms)
    fixed = _is_fixed(setting, test.terms)
    prover, assumptions = _prover(setting, premises, test.terms), _assumptions(setting, premises)
    work, held, unsure = Work(settings.STEP_WORK if effort else settings.EDIT_WORK), 0, ""
    ample = _AMPLE_WORK * (8 if test.styles or has_kink(test.terms) else 1)
    is_generic = (
        test.is_equality and any(term.has("array", "joint") for term in test.terms) and not has_kink(test.terms)
    )
    enough = _GENERIC_WORLDS if is_generic or test.is_scanned else len(STYLES) + len(test.styles)
    telling = (premises.world(style) for style in (() if fixed else test.styles))
    usual = usual_worlds(premises, fixed, SHORT_LISTS if _has_tables(test.terms, premises) else STYLES)

    def failed(world: World, failure: Failure) -> Verdict:
        doubt = test.doubt or _undefined(test, premises)
        # Once a world has held, a proof has been looked for already.
        may_be_proved = with_witness and not held and not failure.at and not diverges(failure)
        if doubt or (may_be_proved and test.proof(prover)):
            return Verdict("undecided", doubt or "exact algebra and the numbers disagree", assumptions=assumptions)
        found = refutation(test, premises, world, failure, work) if with_witness else Verdict("wrong")
        return replace(found, assumptions=assumptions)

    for tried, world in enumerate(chain(islice(usual, 1), filter(None, telling), usual), -len(test.styles)):
        if held >= _FEWEST_WORLDS and tried >= len(STYLES):
            break
        # Worlds in which a side has no value cost as much as any.
        if not held and tried >= _FEWEST_WORLDS * 2 and work.done > _AMPLE_WORK * 4:
            break
        try:
            failure = test.trial(world, work) if held or fixed or not effort else _first(test, world, work, prover)
        except Exhausted as error:
            unsure = str(error)
            break
        except (Undefined, Unsure, NoValue, Nested) as error:
            unsure = str(error) or unsure
            continue
        if failure:
            return failed(world, failure)
        held += 1
        if held == 1 and test.proof(prover):
            return Verdict("proved", assumptions=assumptions)
        if held >= enough or (held >= _FEWEST_WORLDS and work.done > ample):
            break
    if held >= (1 if fixed else _FEWEST_WORLDS - (work.done > _AMPLE_WORK * 20)):
        spare = Work(_SECOND_LOOK_WORK)
        for hunted in suspects(test, premises):
            with suppress(Undefined, Unsure, NoValue, Nested):
                if failure := test.trial(hunted, spare):
                    return failed(hunted, failure)
        return replace(_second_look(test, world) if fixed and effort else Verdict("checked"), assumptions=assumptions)
    if not held and not unsure and (verdict := _with_no_world(test, premises)):
        return verdict
    return Verdict(
        "undecided", unsure or "no values were found at which all that is stated holds and both sides are real"
    )


def _first(test: Test, world: World, work: Work, prover: Prover) -> Failure | None:
    """Three worlds are needed, so one that takes more than a third of the work is hopeless, unless a proof follows."""
    budget, work.limit = work.limit, work.limit // 3
    try:
        return test.trial(world, work)
    except Exhausted:
        if not test.proof(prover):
            raise
        work.limit, work.done = budget, 0
        return test.trial(world, work)
    finally:
        work.limit = budget


def _is_fixed(setting: Setting, terms: tuple[Term, ...]) -> bool:
    """Whether the terms have the same value in every world."""
    names = frozenset().union(*(term.free for term in terms)) - setting.facts.data.keys()
    if names - {LAWS} or isinstance(setting, Recast) or any(term.has("apply", "member") for term in terms):
        return False
    variables = setting.facts.variables.keys()
    return not names or (len(setting.densities) == len(variables) and setting.parameters <= variables)


def _undefined(test: Test, premises: Premises) -> str:
    opaque = {part.data for term in test.terms for part in term.walk() if part.op == "apply"}
    undefined = (opaque - premises.setting.facts.functions.keys()) | (opaque & premises.inverted)
    return f"`{min(undefined)}` is not defined; its formula would settle it" if undefined else ""


def _second_look(test: Test, world: World) -> Verdict:
    try:
        if test.second_look and (failure := test.second_look(world, Work(_SECOND_LOOK_WORK))):
            return Verdict("undecided", test.doubt) if test.doubt else Verdict("wrong", failure.reason)
    except Overflow as error:
        return Verdict("undecided", str(error))
    except (Undefined, Unsure, NoValue, Nested):
        pass
    return Verdict("checked")


def _with_no_world(test: Test, premises: Premises) -> Verdict | None:
    """A side may be real nowhere; or the equations could not be met, and the step does not need them."""
    if test.is_equality and not test.doubt and (reason := nowhere_real(test.terms, premises)):
        return Verdict("wrong", reason)
    setting, equations = premises.setting, premises.equations
    # Stated moments that no world meets contradict what is stated of independence, and so confirm nothing.
    if not equations or any(e.has("mean", "joint") for e in equations) or any(map(premises.world, STYLES[:5])):
        return None
    kept = [c for c in premises.conditions if c not in equations and c in setting.conditions]
    verdict = decide(Recast(setting, lambda term: term, {}).keep(kept), test, Effort.GLANCE)
    return verdict if verdict.confirmed else None


def _prover(setting: Setting, premises: Premises, terms: tuple[Term, ...]) -> Prover:
    """Exact algebra works on the conditions as they were read."""
    conditions = tuple(setting.origins.get(condition, condition) for condition in premises.conditions)
    # Without the index letters that it has no use for, its signs are a derivation's own, and so is what they have cached.
    unused = INDEX_LETTERS.difference(*(term.free for term in (*terms, *conditions)))
    return Prover(setting_of(setting.facts), conditions, premises.integers - unused)


@lru_cache(maxsize=64)
def _assumptions(setting: Setting, premises: Premises) -> tuple[str, ...]:
    used = {setting.origins.get(condition, condition) for condition in premises.conditions}
    return tuple(
        plain(node) for node in setting.facts.conditions if used & {setting.read(node), *setting.read(node).args}
    )
