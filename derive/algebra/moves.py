"""One move of a calculation, and the two ways in which a calculation can end without a value."""

from dataclasses import dataclass

from derive.meaning.held import Expr


@dataclass(frozen=True)
class Move:
    """What an expression becomes, and why. In the reason, `$#1$` stands for the first of `shown`."""

    result: Expr
    reason: str
    shown: tuple[Expr, ...] = ()
    # Expressions that must be positive for the move to hold, where the facts leave that open.
    needs: tuple[Expr, ...] = ()


class Diverges(Exception):
    def __init__(self, reason: str, *shown: Expr) -> None:
        super().__init__(reason)
        self.reason, self.shown = reason, shown
