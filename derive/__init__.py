"""Verified, step-by-step derivations in mathematical statistics.

Names are imported on use, so that the command starts without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.errors import InputError, NoDerivation

if TYPE_CHECKING:
    from derive.api.authoring import Figure, Proof, figure, proof
    from derive.api.check import check, mark
    from derive.api.derivation import Derivation
    from derive.api.models import density, law, pmf
    from derive.api.numeric import Numeric
    from derive.api.report import Report
    from derive.api.verbs import (
        chisq,
        combine,
        decide,
        distribution,
        fisher,
        improve,
        interval,
        match,
        mgf,
        mle,
        moments,
        mse,
        normalize,
        posterior,
        probability,
        ratio,
        sufficient,
        test,
    )
    from derive.api.watch import watch
    from derive.handouts.book import course
    from derive.handouts.checking import WrongStep
    from derive.handouts.making import Handout, handout
    from derive.methods.record import NoAnswer, Unsolved
    from derive.publish.panels import Drawing, Panel
    from derive.web.server import serve

_VERBS = tuple(
    "chisq combine decide distribution fisher improve interval match mgf mle moments mse normalize posterior probability ratio sufficient test".split()
)
_HOMES = {
    "derive.api.authoring": ("Figure", "Proof", "figure", "proof"),
    "derive.api.numeric": ("Numeric",),
    "derive.handouts.book": ("course",),
    "derive.handouts.checking": ("WrongStep",),
    "derive.handouts.making": ("Handout", "handout"),
    "derive.publish.panels": ("Drawing", "Panel"),
    "derive.api.check": ("check", "mark"),
    "derive.api.report": ("Report",),
    "derive.api.watch": ("watch",),
    "derive.web.server": ("serve",),
    "derive.api.derivation": ("Derivation",),
    "derive.api.models": ("density", "law", "pmf"),
    "derive.api.verbs": _VERBS,
    "derive.methods.record": ("NoAnswer", "Unsolved"),
}
__all__ = [
    "Derivation",
    "Drawing",
    "Figure",
    "Handout",
    "InputError",
    "NoAnswer",
    "NoDerivation",
    "Numeric",
    "Panel",
    "Proof",
    "Report",
    "Unsolved",
    "WrongStep",
    "check",
    "chisq",
    "combine",
    "course",
    "decide",
    "density",
    "distribution",
    "figure",
    "fisher",
    "handout",
    "improve",
    "interval",
    "mark",
    "match",
    "law",
    "mgf",
    "mle",
    "moments",
    "mse",
    "normalize",
    "pmf",
    "posterior",
    "probability",
    "proof",
    "ratio",
    "serve",
    "sufficient",
    "test",
    "watch",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
