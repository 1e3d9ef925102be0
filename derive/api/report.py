"""What checking or marking found, with its outputs."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from derive.homework.steps import Checked, Step
from derive.marking.results import Marked
from derive.publish import annotations, gradescope, marks, report


@dataclass(frozen=True)
class Report:
    """The verdict on every step of some documents. It prints as `derive check` does."""

    files: list[Checked]
    hints: bool = False
    submissions: list[Marked] = field(default_factory=list)
    # For the marker alone, such as that a step of the key is wrong.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, submissions: list[Marked], hints: bool, notes: list[str]) -> "Report":
        return cls([file for submission in submissions for file in submission.files], hints, submissions, notes)

    @property
    def steps(self) -> list[Step]:
        return [step for file in self.files for step in file.steps]

    @property
    def wrong(self) -> list[Step]:
        return [step for step in self.steps if step.verdict.kind == "wrong"]

    @property
    def counts(self) -> dict[str, int]:
        found = report.counts(self.files)
        return {kind: found[kind] for kind in report.VERDICTS}

    def json(self) -> dict[str, Any]:
        return report.data(self.files, self.hints) | marks.data(self.submissions, self.hints)

    def terminal(self, everything: bool = False) -> str:
        answers = marks.terminal(self.submissions, self.hints, everything)
        return report.terminal(self.files, self.hints, everything, answers)

    def summary(self) -> str:
        """The counts alone, and the files that were not read."""
        return "\n".join([*report.errors(self.files), *marks.tally(self.submissions), report.tally(self.files)]) + "\n"

    def editor(self, everything: bool = False) -> str:
        """Lines of the form `file:line:column: message`."""
        return annotations.editor(self.files, self.hints, everything)

    def github(self, everything: bool = False) -> str:
        """Workflow commands, which GitHub Actions shows beside the lines."""
        return annotations.github(self.files, self.hints, everything)

    def csv(self) -> str:
        return marks.csv(self.submissions)

    def gradescope(self) -> dict[str, Any]:
        return gradescope.results(self.submissions, self.hints)

    def html(self) -> str:
        """One self-contained page: a class's report, or for one submission its student's feedback."""
        from derive.publish import marked_pages

        if len(self.submissions) == 1:
            return marked_pages.feedback(self.submissions[0], self.hints)
        return marked_pages.of_class(self.submissions, self.hints, self.notes)

    def fragment(self) -> str:
        """The typeset lines alone, for a page that has the style of `html`."""
        from derive.publish import marked_pages

        return "".join(map(marked_pages.sheet, self.submissions))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the marks as `.csv`, the page as `.html`, or Gradescope's results as `.json`."""
        from derive.publish import files

        writers = {
            # Without the mark of byte order, Excel misreads every letter outside ASCII.
            ".csv": lambda: "\ufeff" + self.csv(),
            ".html": self.html,
            ".json": lambda: json.dumps(self.gradescope(), indent=2),
        }
        files.write(Path(path), writers[marks.suffix_of(Path(path))]().encode(errors="replace"))

    def save_feedback(self, folder: str | PathLike[str]) -> None:
        """Writes a page for each student, which holds nothing of anyone else's."""
        for submission, name in zip(self.submissions, marks.file_names(self.submissions), strict=True):
            Report.of([submission], self.hints, []).save(Path(folder, f"{name}.html"))

    def __repr__(self) -> str:
        return self.terminal().rstrip()
