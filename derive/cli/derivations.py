"""The commands that derive: the verbs, and the course's proofs."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import derive
from derive.api.calling import call_verb
from derive.cli.time_limit import time_limit
from derive.errors import InputError, NoDerivation
from derive.publish.formats import suffix_of

if TYPE_CHECKING:
    from derive import Derivation


def run(options: argparse.Namespace) -> int:
    if options.command == "proofs":
        return _all_proofs(options.output, options.python)
    if options.output:
        suffix_of(options.output)
    with time_limit():
        derivation = _derivation(options)
    unsolved = [found.how_far for found in derivation.results.values() if isinstance(found, derive.Unsolved)]
    failed = bool(unsolved) and len(unsolved) == len(derivation.results)
    if options.output and not failed:
        derivation.save(options.output)
        print(f"wrote {options.output}", file=sys.stderr)
    if options.json:
        print(json.dumps(derivation.json(), indent=2))
    elif options.latex:
        print(derivation.latex(), end="")
    elif not options.output or failed:
        print(derivation.terminal(min(shutil.get_terminal_size((100, 24)).columns, 120)), end="")
    if unsolved:
        raise NoDerivation(unsolved[0])
    return 0


def _file(argument: str, output: Path | None) -> Path | None:
    if not os.path.isfile(argument):
        return None
    if output and output.exists() and output.samefile(argument):
        raise InputError(f"`{argument}` is an input, and would be overwritten")
    return Path(argument)


def _derivation(options: argparse.Namespace) -> Derivation:
    if options.command != "proof":
        return call_verb(options.command, vars(options), lambda argument: _file(argument, options.output))
    from derive.handouts.library import Library

    return Library(options.python).proof(options.name)


def _all_proofs(folder: Path | None, python: list[Path]) -> int:
    from derive import proofs
    from derive.handouts.library import Library

    library = Library(python)
    names = list(library.own_proofs) if python else proofs.HEADLINE if folder else list(library.proofs)
    for name in names:
        for suffix in (".tex", ".pdf") if folder else ():
            library.proof(name).save(Path(folder or "", f"{name}{suffix}"))
        listed = f"{name:<{max(map(len, names)) + 2}}{library.proofs[name].title}"
        print(f"wrote {folder / name}.tex and .pdf" if folder else listed, flush=True)
    return 0
