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


@pytest.mark.parametrize("path", sorted((FOLDER.parents[1] / "output").glob("*.tex")), ids=lambda path: path.stem)
def test_a_headline_proof_is_confirmed_from_its_own_text(path):
    report = derive.check(path)
    assert report.counts["wrong"] == report.counts["undecided"] == 0, report
    assert report.counts["proved"] + report.counts["checked"] >= 10
