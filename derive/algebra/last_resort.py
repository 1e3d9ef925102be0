"""SymPy's general algorithms, which may run for ever, in a process that can be killed.

A signal would corrupt SymPy's caches. What comes back is never trusted: the judge checks it like any other step.
"""

import faulthandler
import pickle
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

import sympy

from derive import settings
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr
from derive.meaning.signs import Signs

_FAMILIAR = (
    sympy.exp, sympy.log, sympy.gamma, sympy.factorial, sympy.binomial, sympy.polygamma, sympy.erf, sympy.erfc,
    sympy.sin, sympy.cos, sympy.tan, sympy.atan, sympy.asin, sympy.acos, sympy.Abs,
)  # fmt: skip


@lru_cache(maxsize=256)
def attempt(operation: Expr, signs: Signs) -> Expr | None:
    """The value of an integral, a sum or a limit, if SymPy finds one in time."""
    typed = {
        found: sympy.Symbol(
            found.name, real=True, positive=signs.positive(found) or None, integer=signs.is_integer(found) or None
        )
        for found in operation.free_symbols
    }
    try:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            # The package's own folder, so that no file in the user's can be imported in place of a library.
            cwd=Path(__file__).parents[2],
            input=pickle.dumps(operation.xreplace(typed)),
            capture_output=True,
            timeout=settings.LAST_RESORT_SECONDS,
            check=True,
        )
    except (subprocess.SubprocessError, pickle.PicklingError):
        return None
    value = pickle.loads(done.stdout)
    value = value.xreplace({found: sympy.Symbol(found.name, real=True) for found in value.free_symbols})
    if has(value, sympy.sinh, sympy.cosh):
        value = sympy.expand(value.rewrite(sympy.exp))
    unfinished = has(
        value, sympy.Integral, sympy.Sum, sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds
    )
    return (
        None if unfinished or not all(isinstance(part, _FAMILIAR) for part in atoms(value, sympy.Function)) else value
    )


def _serve() -> None:
    # It ends itself, should its parent be killed.
    faulthandler.dump_traceback_later(settings.LAST_RESORT_SECONDS, exit=True)
    value = pickle.load(sys.stdin.buffer).doit()
    # The first piece is the generic case; the judge finds out if the model leaves it.
    pickle.dump(value.replace(sympy.Piecewise, lambda *pieces: pieces[0][0]), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
