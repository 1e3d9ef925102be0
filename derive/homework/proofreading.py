"""A slip in copying, in a step that could not be settled as a whole.

If the step holds once one spot is copied faithfully from a line nearby, it stands or falls with that spot alone, and
nothing else that the document says need be understood. The spot must not be what the step is there to change.
"""

from dataclasses import replace
from itertools import islice

from derive.errors import InputError
from derive.homework import inference, shapes
from derive.homework.findings import Finding
from derive.homework.hearing import Hearing
from derive.homework.miscopies import OTHER, Miscopy, miscopies
from derive.homework.rewriting import canonical
from derive.homework.scope import Scope
from derive.homework.steps import Slip
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation, Verdict
from derive.meaning.sorts import NO_SHAPES, OFTEN_COVARIANCES
from derive.notation.tree import Node

_MOST_MISCOPIES = 4


def proofread(weighing: Weighing, following: Node | None = None, repeats: bool = False) -> Finding | None:
    """`following` is the next line of the chain. With `repeats`, the right side is meant to say the left again."""
    claim = weighing.claim
    if not isinstance(claim, Relation) or claim.sign not in ("=", "propto"):
        return None
    sources = inference.sources_of(weighing)
    restored = {found.mended for found in miscopies(claim.right, [following])} if following else set()

    def is_suspect(found: Miscopy) -> bool:
        if found.mended in restored:
            return True
        is_deliberate = not repeats and found.mended in map(canonical, sources)
        return not is_deliberate and _is_never_meant(found, weighing)

    for found in islice(filter(is_suspect, miscopies(claim.right, sources)), _MOST_MISCOPIES):
        mended = replace(weighing, claim=replace(claim, right=found.mended))
        is_same = canonical(claim.left) == found.mended
        if is_same or (inference.confirms(mended) and not (found.mended in restored and _is_detour(mended, claim))):
            if verdict := _refutation(weighing.scope, replace(claim, left=found.mended), found):
                return Finding(verdict, weighing, Slip.mending(found.kind, "", claim.sign, found.mended))
    return None


def _is_detour(mended: Weighing, claim: Relation) -> bool:
    """Whether the line is right as well, by an equation that is put in and taken out again."""
    return inference.confirms(replace(mended, claim=replace(claim, left=mended.sides.right)))


def _is_never_meant(found: Miscopy, weighing: Weighing) -> bool:
    """Whether no symmetry that a text may leave unsaid makes the two forms equal."""
    line, scope = weighing.sides.right, weighing.scope
    if found.kind == "a transpose":
        return found.after not in ")}" and found.after.lstrip("\\") not in (*OFTEN_COVARIANCES, *"HMQRWCK")
    if found.kind == "a power":
        is_matrix = scope.arrays.get(found.after) == "matrix"
        return not is_matrix and (found.after == ")" or not (shapes.moments(line) or scope.having("binary")))
    return found.kind != OTHER


def _refutation(scope: Scope, claim: Relation, found: Miscopy) -> Verdict | None:
    """The verdict on the faithful copy set equal to the line, if they differ."""
    scope = scope.copy()
    for name in sorted(shapes.symbols(claim.right) & scope.arrays.keys()):
        scope.facts = scope.facts.with_quality(name, "general")
    for hearing in inference.simplified(Hearing(scope, claim)):
        try:
            verdict = hearing.direct
            if (
                verdict.reason == NO_SHAPES
                and replace(hearing, claim=replace(claim, right=claim.left)).direct.confirmed
            ):
                return Verdict("wrong", "its vectors and matrices do not fit together")
        except InputError:
            continue
        if verdict.confirmed or verdict.kind == "wrong":
            return None if verdict.confirmed else verdict
    return None
