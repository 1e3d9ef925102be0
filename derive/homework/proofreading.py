"""A slip in copying, in a step that could not be settled as a whole.

If the step holds once one spot is copied faithfully from a line nearby, it stands or falls with that spot alone, and
nothing else that the document says need be understood. The spot must not be what the step is there to change.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from derive.errors import InputError
from derive.homework import inference, shapes
from derive.homework.evidence import may_be_meant
from derive.homework.findings import Finding
from derive.homework.hearing import Hearing
from derive.homework.miscopies import OTHER, Miscopy, miscopies
from derive.homework.rewriting import canonical
from derive.homework.scope import Scope
from derive.homework.steps import Slip
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation, Verdict
from derive.meaning.sorts import NO_SHAPES
from derive.notation.tree import Node, num

_MOST_MISCOPIES = 4


def proofread(weighing: Weighing, later: Sequence[Node] = (), repeats: bool = False) -> Finding | None:
    """`later` are the lines that the right side goes on to. With `repeats`, it is meant to say the left again."""
    claim = weighing.claim
    if not isinstance(claim, Relation) or claim.sign not in ("=", "propto") or may_be_meant(weighing):
        return None
    sources = inference.sources_of(weighing)
    onward = list(miscopies(claim.right, later))
    restored = {found.mended for found in onward}

    def is_suspect(found: Miscopy) -> bool:
        is_deliberate = not repeats and found.mended in map(canonical, sources)
        return found.mended in restored or (not is_deliberate and _is_never_meant(found, weighing))

    suspects = {found.mended: found for found in (*filter(is_suspect, miscopies(claim.right, sources)), *onward)}
    for found in islice(suspects.values(), _MOST_MISCOPIES):
        mended = replace(weighing, claim=replace(claim, right=found.mended))
        if canonical(claim.left) != found.mended and not inference.confirms(mended):
            continue
        # Many edits make a formula vanish, and a left side that was misread often does.
        if inference.confirms(replace(mended, claim=Relation(found.mended, "=", num(0)))):
            continue
        if found.mended not in restored or not _is_detour(mended, claim):
            scope = weighing.scope.copy()
            if found.kind != "a transpose" or found.mended in restored or repeats:
                scope.generalise(shapes.symbols(claim.right))
            if verdict := _refutation(scope, replace(claim, left=found.mended)):
                return Finding(verdict, weighing, Slip.mending(found.kind, "", claim.sign, found.mended))
    return None


def _is_detour(mended: Weighing, claim: Relation) -> bool:
    """Whether the line is right as well, by an equation that is put in and taken out again."""
    return inference.confirms(replace(mended, claim=replace(claim, left=mended.sides.right)))


def _is_never_meant(found: Miscopy, weighing: Weighing) -> bool:
    """Whether no symmetry that a text may leave unsaid makes the two forms equal."""
    line, scope = weighing.sides.right, weighing.scope
    if found.kind == "a power":
        is_matrix = scope.arrays.get(found.after) == "matrix"
        return not is_matrix and (
            found.after == ")" or not (shapes.moments(line) or scope.having("binary") or weighing.sides.random)
        )
    return found.kind != OTHER


def _refutation(scope: Scope, claim: Relation) -> Verdict | None:
    """The verdict on the faithful copy set equal to the line, if they differ."""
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
