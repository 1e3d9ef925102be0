"""What a derivation is made of: prose, chains of judged steps, tables, and results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from derive.judge.claims import Claim, Verdict
from derive.meaning.facts import Facts
from derive.notation.tree import EMPTY, Node, relation

# Words, with formulas among them.
Text = tuple[str | Node, ...]


@dataclass(frozen=True)
class Step:
    """One line. `left` is empty where it goes on from the line before, whose right side is `previous`."""

    left: Node
    sign: str
    right: Node
    reason: Text
    verdict: Verdict
    previous: Node = EMPTY
    claim: Claim | None = None
    facts: Facts = field(default_factory=Facts, repr=False)

    @property
    def statement(self) -> Node:
        return relation(self.previous if self.left == EMPTY else self.left, self.sign, self.right)


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Display:
    """Formulas that are stated and not claimed, side by side: a definition and where it holds."""

    formulas: tuple[Node, ...]


@dataclass(frozen=True)
class Working:
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Table:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]


@dataclass(frozen=True)
class Series:
    label: str
    points: tuple[tuple[float, float], ...]
    dots: bool = False


@dataclass(frozen=True)
class Plot:
    title: str
    across: str
    series: tuple[Series, ...]
    up: str = ""
    # Labels for the places 0, 1, 2 ... along the bottom.
    ticks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    """`plot` computes it when asked, and gives None if it cannot be drawn."""

    plot: Callable[[], Plot | None]


Block = Heading | Paragraph | Display | Working | Table | Figure


@dataclass(frozen=True)
class NoAnswer:
    """The question has no answer, as the steps show."""

    reason: str


@dataclass(frozen=True)
class Unsolved:
    """No answer was found. There may be one."""

    how_far: str


@dataclass(frozen=True)
class Statement:
    """How a result is quoted: `left = right`, under any conditions that its steps assumed."""

    left: Node
    right: Node
    conditions: tuple[Node, ...] = ()
    sign: str = "="


def listed(items: Sequence[Node | Text]) -> Text:
    """a, b and c"""
    words: list[str | Node] = []
    for position, found in enumerate(items):
        words += [" and " if position == len(items) - 1 else ", "] * bool(position) + list(
            found if isinstance(found, tuple) else [found]
        )
    return tuple(words)
