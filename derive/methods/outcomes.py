"""Settling a verb's results one group at a time, so that a failure costs only its own."""

from collections.abc import Iterator
from contextlib import contextmanager

import sympy

from derive.algebra.moves import Diverges
from derive.errors import InputError, NoDerivation, Unread, Unwritable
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
    except (NoDerivation, Unread, Unwritable) as error:
        outcome = Unsolved(getattr(error, "message", str(error)))
    except Diverges:
        outcome = Unsolved("an integral or a sum on the way diverges")
    except InputError:
        raise
    except (
        ArithmeticError,
        NotImplementedError,
        RecursionError,
        TypeError,
        ValueError,
        sympy.PolynomialError,
    ) as error:
        # These are the ways in which SymPy says that it cannot do something.
        outcome = Unsolved(f"the algebra could not go on ({type(error).__name__}: {' '.join(str(error).split())[:80]})")
    for name in names:
        derivation.results.setdefault(name, outcome)
