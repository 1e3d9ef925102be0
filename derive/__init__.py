"""Verified, step-by-step derivations in mathematical statistics.

Names are imported on use, so that the command starts without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.errors import InputError, NoDerivation

if TYPE_CHECKING:
    from derive.api.derivation import Derivation
    from derive.api.models import density, law, pmf
    from derive.api.verbs import fisher, mle, moments, mse, normalize, posterior
    from derive.methods.record import NoAnswer, Unsolved

_HOMES = {
    "derive.api.derivation": ("Derivation",),
    "derive.api.models": ("density", "law", "pmf"),
    "derive.api.verbs": ("fisher", "mle", "moments", "mse", "normalize", "posterior"),
    "derive.methods.record": ("NoAnswer", "Unsolved"),
}
__all__ = [
    "Derivation", "InputError", "NoAnswer", "NoDerivation", "Unsolved", "density", "fisher", "law", "mle", "moments",
    "mse", "normalize", "pmf", "posterior",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
