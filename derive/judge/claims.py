"""What can be claimed, and what the judge can say of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from derive.notation.tree import Node


@dataclass(frozen=True)
class Relation:
    left: Node
    sign: str
    right: Node
    # The variables of a proportion, or of an equality up to a constant.
    variables: tuple[str, ...] = ()
    up_to_constant: bool = False
    # For a remainder: `n → ∞`.
    limit: Node | None = None


@dataclass(frozen=True)
class Follows:
    """One equation or inequality from another, and with `both_ways` the other from it."""

    premise: Node
    conclusion: Node
    both_ways: bool = False
    unknown: str | None = None


@dataclass(frozen=True)
class Maximum:
    """No admissible value of the variables makes the function greater than the point does."""

    function: Node
    variables: tuple[str, ...]
    point: tuple[Node, ...]


Claim = Relation | Follows | Maximum
Kind = Literal["proved", "checked", "wrong", "given", "cited", "undecided"]


class Effort(IntEnum):
    """What a caller needs of the judge."""

    # Whether a claim is confirmed within a small budget of work; within the whole budget; and if not, a witness.
    GLANCE, CONFIRMATION, VERDICT = range(3)


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str = ""
    witness: Mapping[str, str] = field(default_factory=dict)
    # The two sides at the witness.
    values: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def confirmed(self) -> bool:
        return self.kind in ("proved", "checked")
