"""The verbs of the command, and their options."""

import argparse
from collections.abc import Callable
from typing import Any

OPTIONS = {
    "for": ("PARAMETER", "the parameter; `mle` takes several, separated by commas"),
    "of": ("EXPR", "the random quantity, such as `X^2` or `mean(X)`"),
    "data": ("DATA", "values such as 3,1,4; a file of them; or summaries such as 'n = 10, mean(X) = 2.3'"),
    "estimator": ("EXPR", "the estimator, such as `mean(X)`"),
    "target": ("EXPR", "what is estimated, if not the parameter itself"),
}
VERBS = {
    "normalize": ("the constant that makes a formula a density", ("for",)),
    "moments": ("a mean and a variance", ("of",)),
    "posterior": ("a posterior's density, mean and variance", ("for", "data")),
    "mle": ("a maximum likelihood estimate", ("for", "data")),
    "fisher": ("the score, the Fisher information and the Cramér–Rao bound", ("for", "target")),
    "mse": ("an estimator's bias, variance and mean squared error", ("estimator", "for", "target")),
}
REQUIRED = ("estimator",)


def add_to(commands: Any, add_outputs: Callable[[argparse.ArgumentParser], None]) -> None:
    for verb, (summary, options) in VERBS.items():
        command = commands.add_parser(verb, help=summary, description=f"Derives {summary}.")
        command.add_argument(
            "model", metavar="MODEL", help="statements such as 'X ~ Poisson(lambda)', or a file of them"
        )
        for option in options:
            metavar, meaning = OPTIONS[option]
            command.add_argument(f"--{option}", metavar=metavar, help=meaning, required=option in REQUIRED)
        add_outputs(command)
