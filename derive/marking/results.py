"""What marking finds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from derive.homework.steps import Checked, Step
from derive.marking.transcript import Page
from derive.notation.tree import Node

Outcome = Literal["right", "carried", "wrong", "missing", "undecided"]
OUTCOMES: tuple[Outcome, ...] = ("right", "carried", "wrong", "missing", "undecided")


@dataclass(frozen=True)
class Problem:
    """One problem of one submission. With no key it has no outcome; work outside any problem has no label."""

    label: str
    steps: list[Step] = field(default_factory=list)
    outcome: Outcome | None = None
    # Why, in words that do not give the key's answer away.
    reason: str = ""
    given: Node | None = None
    expected: Node | None = None
    points: float = 0

    @property
    def counts(self) -> Counter[str]:
        return Counter(step.verdict.kind for step in self.steps)

    @property
    def first_wrong(self) -> Step | None:
        return next((step for step in self.steps if step.verdict.kind == "wrong"), None)

    @property
    def score(self) -> float | None:
        """All the points for a right answer with no wrong step, and half if either has a slip in it."""
        if self.outcome in (None, "undecided"):
            return None
        if self.outcome in ("wrong", "missing"):
            return 0
        return self.points if self.outcome == "right" and not self.first_wrong else self.points / 2


@dataclass(frozen=True)
class Marked:
    """One submission."""

    name: str
    files: list[Checked]
    problems: list[Problem] = field(default_factory=list)
    # Its documents typeset, where that was asked for.
    pages: Iterable[Page] = ()

    @property
    def steps(self) -> list[Step]:
        return [step for file in self.files for step in file.steps]

    @property
    def errors(self) -> list[str]:
        return [file.error for file in self.files if file.error]

    @property
    def is_unread(self) -> bool:
        return all(file.error for file in self.files)
