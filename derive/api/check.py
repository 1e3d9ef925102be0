"""Checking a document's steps, from Python."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from derive import settings
from derive.api.reading import read_text
from derive.errors import InputError
from derive.homework import macros
from derive.homework.checker import Checker
from derive.homework.conventions import Conventions, parse_conventions
from derive.homework.documents import ACCEPTED, SUFFIXES, Document
from derive.homework.scope import Scope, is_readable
from derive.homework.steps import Checked, Step
from derive.meaning.facts import Facts
from derive.meaning.model import parse_model
from derive.publish import report


@dataclass(frozen=True)
class Report:
    """The verdict on every step of some documents. It prints as `derive check` does."""

    files: list[Checked]
    hints: bool = False

    @property
    def steps(self) -> list[Step]:
        return [step for file in self.files for step in file.steps]

    @property
    def wrong(self) -> list[Step]:
        return [step for step in self.steps if step.verdict.kind == "wrong"]

    @property
    def counts(self) -> dict[str, int]:
        return {kind: report.counts(self.files)[kind] for kind in report.VERDICTS}

    def json(self) -> dict[str, Any]:
        return report.data(self.files, self.hints)

    def terminal(self, everything: bool = False) -> str:
        return report.terminal(self.files, self.hints, everything)

    def __repr__(self) -> str:
        return self.terminal().rstrip()


def check(
    document: str | Path,
    assume: str = "",
    context: str | Path | None = None,
    hints: bool = False,
    suffix: str = "",
) -> Report:
    """Checks every step of a text, or of the file or folder at a `Path`.

    `assume` takes statements of the model language, and `context` a document that sets the problem. A text's format is
    told from its content, unless `suffix` names it.
    """
    if isinstance(document, Path):
        return Report(list(check_paths([document], assume, context)), hints)
    if not isinstance(document, str):
        raise InputError(f"check takes text or a Path, not {type(document).__name__}")
    return Report([check_text(document, "<text>", assume, context, suffix)], hints)


def check_text(text: str, name: str, assume: str, context: str | Path | None, suffix: str = "") -> Checked:
    if len(text) > settings.MAX_FILE_BYTES:
        raise InputError(f"the text is longer than the limit of {settings.MAX_FILE_BYTES:,} characters")
    checker, known = _prepared(_conventions(Path.cwd()), assume, context)
    document = Document(Path(f"text.{suffix.lstrip('.')}" if suffix else "text"), known)
    return Checked(name, checker.read(document.pieces(text, name), document.sources), document.notes)


def check_paths(paths: Sequence[Path], assume: str = "", context: str | Path | None = None) -> Iterator[Checked]:
    """A file that cannot be read is reported, and the others are still checked. Bad options raise `InputError`."""
    _prepared(Conventions(), assume, context)
    for path in paths:
        found = _documents_in(path) if path.is_dir() else [path]
        if not found:
            yield Checked(str(path), error=f"this folder holds no documents; the formats are {ACCEPTED}")
        for file in found:
            try:
                checker, known = _prepared(_conventions(file.resolve().parent), assume, context)
                document = Document(file, known, read_text)
                pieces = document.pieces(_text_of(file), str(file))
                yield Checked(str(file), checker.read(pieces, document.sources), document.notes)
            except InputError as error:
                yield Checked(str(file), error=str(error))


def _documents_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _text_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES and path.exists():
        raise InputError(
            f"only the source of a document can be checked, not a PDF, a Word file or a photograph: the formats are {ACCEPTED}"
        )
    return read_text(path)


def _conventions(folder: Path) -> Conventions:
    found = next(
        (above / "derive.toml" for above in (folder, *folder.parents) if (above / "derive.toml").is_file()), None
    )
    return parse_conventions(read_text(found), str(found)) if found else Conventions()


def _prepared(conventions: Conventions, assume: str, context: str | Path | None) -> tuple[Checker, macros.Macros]:
    """A checker that knows what the course, the options and the problem's statement say, and the macros so far."""
    scope, known = Scope(), {**macros.USUAL, **conventions.macros}
    if statements := "\n".join(text for text in (conventions.assume, assume) if text.strip()):
        facts = parse_model(statements, Facts()).facts
        scope.facts = replace(facts, independent=(*facts.independent, frozenset(facts.variables)))
        scope.mark("identical", *facts.variables)
        if not is_readable(scope.facts):
            raise InputError("the assumptions could not be read; state laws, ranges and definitions, as in `n > 1`")
    if context is not None:
        is_file = isinstance(context, Path)
        document = Document(
            context if isinstance(context, Path) else Path("text"), known, read_text if is_file else None
        )
        reader = Checker(scope, conventions.parametrisations)
        reader.read(
            document.pieces(_text_of(context) if isinstance(context, Path) else context, "context"), document.sources
        )
        scope = reader.scope
        scope.section, scope.born = (), {}
    scope.lasting = frozenset(scope.facts.conditions)
    return Checker(scope, conventions.parametrisations), known
