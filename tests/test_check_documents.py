"""Whole documents, with the lines that hold right and wrong steps. The labels are model-labelled.

A line under `open` is one that the checker does not yet settle, or on which any verdict is fair.
"""

import json
from pathlib import Path

import pytest

import derive

FOLDER = Path(__file__).parent / "documents"
CASES = [json.loads(line) for path in sorted(FOLDER.glob("*.jsonl")) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_right_steps_are_confirmed_and_only_slips_are_accused(case):
    report = derive.check(case["text"], suffix=case["suffix"])
    confirmed = {step.line for step in report.steps if step.verdict.confirmed}
    confirmed -= {step.line for step in report.steps if step.verdict.kind == "undecided"}
    assert {step.line for step in report.wrong} - set(case.get("open", [])) == set(case["wrong"]), report
    assert set(case["right"]) <= confirmed, report
