"""What a check finds."""

from dataclasses import dataclass, field

from derive.homework.sources import Place
from derive.judge.claims import Verdict
from derive.notation.latex import latex
from derive.notation.terminal import plain
from derive.notation.tree import Node, op


@dataclass(frozen=True)
class Slip:
    """The likely mistake in a wrong step."""

    # In words that do not give the answer away, and in full.
    kind: str
    detail: str = ""
    # The right side as it should be, which the judge has confirmed: as text, and as LaTeX.
    corrected: str = ""
    corrected_latex: str = ""

    @classmethod
    def mending(cls, kind: str, detail: str, sign: str, mended: Node) -> "Slip":
        lead = (f"{plain(op(sign))} ", f"{latex(op(sign))} ") if sign else ("", "")
        return cls(kind, detail, lead[0] + plain(mended), lead[1] + latex(mended))


@dataclass(frozen=True)
class Step:
    # Where its relation sign stands.
    place: Place
    left: str
    relation: str
    right: str
    verdict: Verdict
    seconds: float
    # For a step that is not confirmed: how it was read, the part at fault, and the slip.
    read_as: str = ""
    blamed: Place | None = None
    slip: Slip | None = None

    @property
    def line(self) -> int:
        return self.place.line


@dataclass(frozen=True)
class Checked:
    """One document's steps, or why it could not be read."""

    path: str
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str = ""
