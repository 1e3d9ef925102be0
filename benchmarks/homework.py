"""Checking whole documents, beside two peers that are given the same steps as bare pairs of formulas."""

import compileall
import os
import shutil
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from check import FOLDER, cases_in, tally
from measuring import HERE, Run, command, row, run, target

import derive

DOCUMENTS, PAIRS = FOLDER / "homework.jsonl", HERE / "cases" / "pairs.jsonl"


def math_verify() -> Run | None:
    python = os.environ.get("MATH_VERIFY_PYTHON") or (find_spec("math_verify") and sys.executable)
    return run(python, HERE / "peers" / "verify.py", PAIRS) if python else None


def cortex() -> Run | None:
    is_installed = shutil.which("node") and (HERE / "peers" / "node_modules").is_dir()
    return run("node", HERE / "peers" / "cortex.mjs", PAIRS) if is_installed else None


def accuracy(peer: Run) -> Counter[str]:
    """A peer answers true, false, or nothing where it cannot tell."""
    names = {("right", True): "confirmed", ("right", False): "accused", ("wrong", True): "passed", ("wrong", False): "caught"}  # fmt: skip
    answers = zip(cases_in(PAIRS), peer.records, strict=True)
    return Counter(names.get((pair["label"], record["equal"]), "") for pair, record in answers)


def measure(folder: Path) -> None:
    # An installation has its bytecode, as the peers' do; a checkout may not.
    compileall.compile_dir(Path(derive.__file__).parent, quiet=1)
    for case in cases_in(DOCUMENTS):
        (folder / f"{case['id']}.{case['suffix']}").write_text(case["text"], encoding="utf-8")
    whole, ours = command("check", *sorted(folder.iterdir()), "--json", statuses=(1,)), tally(DOCUMENTS)
    counts = ("confirmed", "accused", "caught", "passed")
    row(f"{ours.seen['right']} right steps, {ours.seen['slips']} slips", "total s", "median ms", *counts)
    row("derive", whole.seconds, 1000 * median(ours.seconds), *(ours.seen[name] for name in counts))
    steps, peers = {}, {"Math-Verify": math_verify(), "Cortex": cortex()}
    for name, peer in peers.items():
        if peer is None:
            print(f"  {name} is not installed; docs/speed.md says how to add it.")
            continue
        steps[name] = median(record["seconds"] for record in peer.records)
        row(name, peer.seconds, 1000 * steps[name], *(accuracy(peer)[count] for count in counts))
    if slowest := peers["Math-Verify"]:
        target("all the homework, with start-up, over Math-Verify", whole.seconds / slowest.seconds, 0.1)
    if "Cortex" in steps:
        target("the median step over Cortex's", median(ours.seconds) / steps["Cortex"], 0.2)
