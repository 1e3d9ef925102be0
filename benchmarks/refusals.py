"""What help, a mistyped model, and a model or a document past a limit cost."""

import re
import runpy
from pathlib import Path

from measuring import HERE, command, python, row, target

MISTYPED = {
    "help": ["--help"],
    "a misspelt family": ["moments", "X ~ Poison(lambda)"],
    "a bracket left open": ["mgf", "X ~ Normal(0, 1"],
    "a missing argument": ["fisher", "X ~ Gamma(a)"],
    "letters run together": ["moments", "X ~ Poisson(np)"],
    "an unknown parameter": ["mle", "X ~ Poisson(lambda)", "--for", "lamda"],
    "no random variable": ["moments", "a > 0"],
}
EXCESSIVE = {
    "9^9^9^9": "Poisson(9^9^9^9)",
    "(10^9)!": "Poisson((10^9)!)",
    "a sum to 10^12": "pmf(x^x, x in 1..10^12)",
    "(x+y+z)^5000": "Poisson((x+y+z)^5000)",
    "2,000 nested brackets": "Poisson" + "(" * 2000 + "1" + ")" * 2000,
    "5 MB of text": "Poisson(" + "1+" * 2_500_000 + "1)",
}


def measure(folder: Path) -> None:
    row("", "seconds", "SymPy")
    importing, slowest = 0, 0.0
    for name, arguments in MISTYPED.items():
        done = python("-X", "importtime", "-m", "derive", *arguments, statuses=(0,) if name == "help" else (2,))
        imports = bool(re.search(r"\| +sympy$", done.errors, re.MULTILINE))
        row(name, done.seconds, "imported" if imports else "no")
        importing += imports
    for name, law in EXCESSIVE.items():
        (model := folder / "model.txt").write_text(f"X ~ {law}", encoding="utf-8")
        seconds = command("moments", model, statuses=(2,)).seconds
        row(name, seconds)
        slowest = max(slowest, seconds)
    target("calls for help or with a mistyped model that import SymPy", importing, 0)
    target("seconds to refuse a model past a limit, at worst", slowest, 3)
    _measure_documents(folder)


def _measure_documents(folder: Path) -> None:
    shared = runpy.run_path(str(HERE.parent / "tests" / "monsters.py"))
    texts = {name: text for name, (text, _) in shared["MONSTERS"].items()} | {"5,000 links": "$$x" + "=x" * 5000 + "$$"}
    row("in a document", "seconds", "MB")
    runs = []
    for name, text in texts.items():
        (path := folder / "work.tex").write_text(shared["BEFORE"] + text + shared["AFTER"], encoding="utf-8")
        runs.append(command("check", path, statuses=(0, 1)))
        row(name, runs[-1].seconds, runs[-1].megabytes)
    target("seconds to check a monstrous document, at worst", max(done.seconds for done in runs), 3)
