"""Calling a verb as the command line does, from its parsed arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import derive
from derive.api.commands import OPTIONS, SUBJECTS, VERBS
from derive.api.reading import read_text
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.api.derivation import Derivation


def joined(arguments: Sequence[str]) -> list[str]:
    """`--of -log(X)` as `--of=-log(X)`, which argparse would otherwise take for two options."""
    found: list[str] = []
    for argument in arguments:
        if found and found[-1].startswith("--") and found[-1][2:] in OPTIONS and re.match(r"-(?!-|o$|h$)", argument):
            found[-1] += f"={argument}"
        else:
            found.append(argument)
    return found


def call_verb(
    verb: str, options: Mapping[str, Any], locate: Callable[[str], Path | None], reword: Callable[[str], str] = str
) -> Derivation:
    """`locate` gives the file that an argument names, if it names one. `reword` is applied to the text of a model."""
    given = {"for_" if name == "for" else name: options[name] for name in VERBS[verb][1]}
    model, source = options["model"], locate(options["model"])
    if given.get("fit"):
        given["fit"] = reword(given["fit"])
    looks_like_a_file = "~" not in model and "." in model and " " not in model.strip()
    if source is None and verb != "combine" and (verb in SUBJECTS or looks_like_a_file):
        raise InputError(f"there is no file `{model}`")
    if data := given.get("data"):
        given["data"] = locate(data) or data
        if given["data"] is data and Path(data).suffix.lower() in (".csv", ".tsv", ".xlsx", ".txt", ".dat"):
            raise InputError(f"there is no file `{data}`")
    is_table = source and source.suffix.lower() in (".csv", ".tsv", ".xlsx") and verb in ("posterior", "test")
    subject = source or model if verb in SUBJECTS or is_table else reword(read_text(source) if source else model)
    derivation: Derivation = getattr(derive, verb)(subject, **given)
    return derivation
