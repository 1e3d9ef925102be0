"""Settling a verb's results one group at a time, so that a failure costs only its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from derive.algebra.moves import Diverges
from derive.errors import NoDerivation, Unwritable
from derive.methods.derivation import Derivation
from derive.methods.expecting import Infinite
from derive.methods.record import NoAnswer, Unsolved


@contextmanager
def settling(derivation: Derivation, *names: str) -> Iterator[None]:
    """Those of the results that the work within leaves open have no answer, or are unsolved."""
    outcome: NoAnswer | Unsolved
    try:
        yield
        return
    except Infinite as infinite:
        outcome = NoAnswer(str(infinite))
    except (NoDerivation, Unwritable, Diverges) as error:
        outcome = Unsolved(
            str(error) if not isinstance(error, Diverges) else "an integral or a sum on the way diverges"
        )
    for name in names:
        derivation.results.setdefault(name, outcome)
