"""How much of the labelled homework `derive check` settles, and how fast. Run: python benchmarks/check.py"""

import json
import statistics
from collections import Counter
from pathlib import Path

import derive

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "documents"


def measure(path: Path) -> str:
    seen: Counter[str] = Counter()
    seconds = []
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        report = derive.check(case["text"], suffix=case["suffix"])
        accused = {step.line for step in report.wrong}
        unsettled = {step.line for step in report.steps if step.verdict.kind == "undecided"}
        confirmed = {step.line for step in report.steps if step.verdict.confirmed} - accused - unsettled
        right, wrong = set(case["right"]), set(case["wrong"])
        seen.update(report.counts)
        seen.update(right=len(right), confirmed=len(right & confirmed), slips=len(wrong), caught=len(wrong & accused))
        seen.update(false=len(wrong & confirmed) + len(accused - wrong - set(case.get("open", []))))
        seconds += [step.seconds for step in report.steps if step.verdict.kind != "given"]
    return (
        f"{path.stem:<10} confirmed {seen['confirmed']}/{seen['right']}, caught {seen['caught']}/{seen['slips']}, "
        f"false verdicts {seen['false']}, proved {seen['proved'] / (seen['proved'] + seen['checked']):.0%} of the "
        f"confirmed, median step {1000 * statistics.median(seconds):.1f} ms"
    )


if __name__ == "__main__":
    for cases in sorted(FOLDER.glob("*.jsonl")):
        print(measure(cases), flush=True)
