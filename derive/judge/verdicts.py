"""From a claim to its verdict: read it, test each reading in small worlds, then try to prove it."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from derive.errors import InputError
from derive.judge.arithmetic import NoValue, Undefined, Unsure
from derive.judge.claims import Claim, Effort, Follows, Maximum, Relation, Verdict
from derive.judge.conditions import running_index
from derive.judge.deciding import decide, usual_worlds
from derive.judge.implied import premises_of
from derive.judge.testing import Test, test_of
from derive.meaning.facts import Facts
from derive.meaning.reading import readings
from derive.meaning.scenes import Scene
from derive.meaning.setting import Setting, setting_of
from derive.meaning.shapes import ARRAY_OPS
from derive.meaning.staging import scenes, with_implied_events
from derive.meaning.term import Term
from derive.notation.tree import EMPTY, Node

# Where many candidates are tried in turn, each gets the plainest scenes only.
_QUICK_SCENES = 2


@lru_cache(maxsize=4096)
def judge(facts: Facts, claim: Claim, as_usual: bool = False) -> Verdict:
    """The verdict on a claim. It is wrong only if every fair reading fails; `as_usual` takes the first alone."""
    return _judged(facts, claim, Effort.VERDICT, as_usual)


@lru_cache(maxsize=4096)
def confirms(facts: Facts, claim: Claim) -> bool:
    """Whether `judge` would confirm a claim. It spends nothing on a witness."""
    return _judged(facts, claim, Effort.CONFIRMATION, as_usual=False).confirmed


@lru_cache(maxsize=4096)
def holds(facts: Facts, claim: Claim) -> bool:
    """Whether a small budget of work confirms a claim as it is usually read."""
    return _judged(facts, claim, Effort.GLANCE, as_usual=True).confirmed


def _judged(facts: Facts, claim: Claim, effort: Effort, as_usual: bool) -> Verdict:
    found: list[Verdict] = []
    try:
        facts = with_implied_events(facts, _trees(claim))
        setting = setting_of(facts)
        for terms in islice(
            readings(facts, _trees(claim), isinstance(claim, Relation) and claim.sign == "approx"),
            1 if as_usual else None,
        ):
            try:
                found.append(_on_reading(setting, claim, terms, effort))
            except InputError as error:
                # A rarer reading whose shapes do not fit is no reading.
                if found:
                    continue
                found.append(Verdict("undecided", error.message))
            if found[-1].confirmed:
                return found[-1]
    except InputError as error:
        return Verdict("undecided", error.message)
    except RecursionError:
        return Verdict("undecided", "the formula is nested too deeply")
    return _mildest(found)


def satisfiable(facts: Facts, condition: Node) -> bool:
    """Whether some world meets a condition among the facts, together with all that bears on it."""
    setting = setting_of(facts)
    try:
        scene = next(scene for scene in scenes(setting, (setting.read(condition),), "") if not scene.optional)
    except InputError:
        return False
    setting, (term,) = scene.setting, scene.terms
    premises = premises_of(setting, (term,))
    with suppress(Undefined, Unsure, NoValue):
        return any(
            world.evaluate(term) for world in usual_worlds(premises, fixed=False) if not running_index(term)
        ) or bool(running_index(term))
    return False


def _on_reading(setting: Setting, claim: Claim, terms: tuple[Term, ...], effort: Effort) -> Verdict:
    """A step that holds in one scene is confirmed, and one that fails in all of them is wrong."""
    found: list[Verdict] = []
    is_stuck = False
    sign = "follows" if isinstance(claim, Follows) else "" if isinstance(claim, Maximum) else claim.sign
    staged = scenes(setting, terms, "propto" if isinstance(claim, Relation) and claim.up_to_constant else sign)
    for scene in islice(staged, None if effort else _QUICK_SCENES):
        if scene.is_equation and isinstance(claim, Follows) and claim.both_ways:
            forward = _on_reading(setting, replace(claim, both_ways=False), terms, effort)
            back = Follows(claim.conclusion, claim.premise)
            return _on_reading(setting, back, terms[::-1], effort) if forward.confirmed else forward
        if scene.unless_divergent:
            if found and (found[-1].kind == "wrong" or "diverge" in found[-1].reason):
                continue
        elif is_stuck:
            break
        if scene.excuse and not effort:
            continue
        test = _in_scene(scene, setting, claim, terms)
        verdict = decide(scene.setting, test, Effort.GLANCE if scene.optional or found else effort)
        if verdict.confirmed:
            if scene.assumptions:
                verdict = replace(verdict, assumptions=(*verdict.assumptions, *scene.assumptions))
            return Verdict("undecided", scene.excuse) if scene.excuse else verdict
        if not scene.optional:
            found.append(verdict)
            # Where not even a failure could be computed, guesses will fare no better.
            is_stuck |= verdict.kind == "undecided" and verdict.reason != test.doubt
    return _mildest(found or [Verdict("undecided")])


def _mildest(verdicts: list[Verdict]) -> Verdict:
    return next((verdict for verdict in verdicts if verdict.kind == "undecided"), verdicts[0])


def _in_scene(scene: Scene, setting: Setting, claim: Claim, terms: tuple[Term, ...]) -> Test:
    """Exact algebra takes the terms as they were read; it knows nothing of matrices or of joint laws."""
    test = test_of(scene.setting, Relation(EMPTY, "=", EMPTY) if scene.is_equation else claim, scene.terms)
    if scene.setting is not setting or scene.terms != terms:
        is_provable = isinstance(claim, Relation) and not any(term.has("mean") for term in terms)
        is_provable &= not any(term.has("array", *ARRAY_OPS) for term in scene.terms)
        test = replace(test, proof=test_of(setting, claim, terms).proof if is_provable else lambda _: False)
    return replace(test, doubt=scene.doubt) if scene.doubt and not test.doubt else test


def _trees(claim: Claim) -> list[Node]:
    if isinstance(claim, Follows):
        return [claim.premise, claim.conclusion]
    if isinstance(claim, Maximum):
        return [claim.function, *claim.point]
    return [claim.left, claim.right, *([claim.limit.args[2]] if claim.limit else [])]
