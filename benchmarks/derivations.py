"""Times a derivation, with its steps and checks, beside SymPy's bare answer to the same exercise.

Each runs once in a fresh process, after its imports, so that neither gains from a cache.
"""

import statistics
import subprocess
import sys
import time

SETUP = """
import time, sympy, derive.api.derivation, derive
from sympy import *
from sympy.stats import *
import derive.methods.mle, derive.methods.posterior, derive.methods.distribution, derive.methods.mgf
a, b, t, y = symbols("a b t y", positive=True); x = symbols("x", real=True)
start = time.process_time()
"""
EXERCISES = {
    "normalize": (
        'normalize("X ~ density(c x^(a-1) exp(-b x), x > 0); a > 0; b > 0")',
        "simplify(1/integrate(x**(a-1)*exp(-b*x), (x, 0, oo)))",
    ),
    "moments, Beta": ('moments("X ~ Beta(a, b)")', "X = Beta('X', a, b); simplify(E(X)); simplify(variance(X))"),
    "moments, Poisson": (
        'moments("X ~ Poisson(a)", "X^2")',
        "X = Poisson('X', a); simplify(E(X**2)); simplify(variance(X**2))",
    ),
    "moments, Rayleigh": ('moments("X ~ Rayleigh(a)")', "X = Rayleigh('X', a); simplify(E(X)); simplify(variance(X))"),
    "mgf": ('mgf("X ~ Gamma(a, b)")', "simplify(E(exp(-t*Gamma('X', a, 1/b))))"),
    "probability": (
        'probability("X ~ Exponential(a)", "X > 3", "X > 1")',
        "X = Exponential('X', a); simplify(P(X > 3, X > 1))",
    ),
    "distribution": ('distribution("X ~ Exponential(a)", "X^2")', "simplify(density(Exponential('X', a)**2)(y))"),
    "fisher": (
        'fisher("X ~ Normal(0, a)")',
        "X = Normal('X', 0, sqrt(a)); simplify(E(diff(log(density(X)(x)), a).subs(x, X)**2))",
    ),
}
COMMANDS = (["--help"], ["fisher", "X_1..X_n ~ Poisson(lambda)"], ["fisher", "X_1..X_n ~ Normal(mu, v)", "--for", "v"])


def processor_seconds(code: str) -> float:
    program = f"{SETUP}{code}\nprint(time.process_time() - start)"
    return float(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)


def wall_seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "derive", *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    ratios = []
    print(f"{'exercise':<20}{'derive':>8}{'SymPy':>8}{'ratio':>8}")
    for name, (ours, theirs) in EXERCISES.items():
        pair = processor_seconds(f"derive.{ours}"), processor_seconds(theirs)
        ratios.append(pair[0] / pair[1])
        print(f"{name:<20}{pair[0]:8.2f}{pair[1]:8.2f}{ratios[-1]:8.2f}")
    print(f"median ratio {statistics.median(ratios):.2f}")
    for arguments in COMMANDS:
        print(f"{statistics.median(wall_seconds(arguments) for _ in range(5)):.2f} s  derive {' '.join(arguments)}")


if __name__ == "__main__":
    main()
