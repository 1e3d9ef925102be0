"""The last word on a link: its verdict, corroborated if it fails and proofread if it is unsettled."""

from dataclasses import replace

from derive.homework.corroboration import corroborated
from derive.homework.findings import Finding, Working
from derive.homework.hearing import undecided
from derive.homework.proofreading import proofread
from derive.homework.working import link


def settled(working: Working, position: int) -> Finding:
    trees = [side.tree for side in working.cues.chain.sides[position : position + 2] if side.tree]
    if len(trees) == 2 and working.cues.chain.links[position].sign.text == "=":
        working.scope.note_arrays(*trees)
    cues, is_first = working.cues, not (position or working.cues.chain.resumes)
    earlier = working.scope.last_stated(trees[0]) if is_first and trees else None
    found = corroborated(link(working, position), cues)
    is_apart = earlier and not cues.carries_on(earlier)
    if earlier and is_apart and found.verdict.kind == "wrong" and cues.in_theorem:
        found = replace(found, verdict=undecided(f"it differs from line {earlier.line}, but may be of another case"))
    if found.verdict.kind in ("undecided", "cited") and found.weighing and not is_apart:
        return proofread(found.weighing, working.later_lines(position)) or found
    return found
