"""The course's proofs. Each is written against the public API alone, as a user's own would be."""

from __future__ import annotations

from difflib import get_close_matches
from importlib import import_module

import derive

# Each proof's module and title. Its function is its name with underscores.
_PROOFS = {
    "beta-constant": ("beta", "The constant of the Beta density"),
    "beta-binomial": ("posteriors", "A Beta prior and a binomial count"),
    "normal-normal": ("posteriors", "A normal prior and a normal observation"),
    "serial-mle-mse": ("serial_numbers", "Serial numbers: the error of the maximum likelihood estimator"),
    "serial-unbiased-mse": ("serial_numbers", "Serial numbers: the error of the unbiased estimator"),
    "chi-square-density": ("chi_square", "The chi-square density, by induction"),
    "bernoulli-information": ("information", "The information in a Bernoulli trial"),
    "cramer-rao": ("information", "The Cramér–Rao inequality"),
    "pearson-from-ratio": ("chi_square", "Pearson's statistic from the likelihood ratio"),
}
TITLES = {name: title for name, (_, title) in _PROOFS.items()}


def build(name: str) -> derive.Derivation:
    if name not in _PROOFS:
        near = get_close_matches(name, _PROOFS, 1)
        advice = f"did you mean `{near[0]}`?" if near else "`derive proofs` lists them"
        raise derive.InputError(f"there is no proof `{name}`: {advice}")
    module, title = _PROOFS[name]
    proof = derive.Derivation(title)
    getattr(import_module(f"{__name__}.{module}"), name.replace("-", "_"))(proof)
    return proof
