"""A chain of working as it is being checked, and what is found at each link."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.homework.cues import Cues
from derive.homework.rewriting import canonical
from derive.homework.scope import Scope
from derive.homework.steps import Slip
from derive.homework.weighing import Weighing
from derive.judge.claims import Verdict
from derive.notation.tree import Node

HYPOTHESIS = "a hypothesis"
ONE_OF_SEVERAL = "one of several values"


@dataclass(frozen=True)
class Premise:
    """A line that the next may follow from, and all that was known before it."""

    line: Node
    scope: Scope
    # Whether it is one of several equations that are solved together.
    in_system: bool = False


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    # The claim that the verdict is on, for explaining it.
    weighing: Weighing | None = None
    # The slip, where finding it was what settled the step.
    slip: Slip | None = None


def given(reason: str) -> Finding:
    return Finding(Verdict("given", reason))


@dataclass
class Working:
    scope: Scope
    cues: Cues
    following: Cues | None
    premise: Premise | None
    course: Mapping[str, str]
    # Conditions written after the chain, which may say where a function that it defines is not zero.
    trailing: list[Node] = field(default_factory=list)
    found: list[Finding] = field(default_factory=list)
    posed: Premise | None = None
    # Whether its first link was taken in among the facts.
    adopted: bool = False

    def later_lines(self, position: int) -> list[Node]:
        """What a link's right side is next set equal to: in its chain, in the next, or by the theorem."""
        chain = self.cues.chain
        if position + 1 < len(chain.links):
            return [tree for tree in [chain.sides[position + 2].tree] if tree and chain.signs[position + 1] == "="]
        head, after = chain.sides[0].tree, self.following and self.following.chain
        found = [e.right for e in self.scope.ledger if head and e.standing == "goal" and e.key == canonical(head)]
        if after and after.signs[0] == "=" and (after.resumes is chain or after.sides[0].tree == head):
            found += filter(None, [after.sides[1].tree])
        return found
