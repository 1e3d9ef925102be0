"""One submission, from its texts to its marks. It reads no file, so nothing outside the submission can bear on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from derive.errors import InputError
from derive.homework.documents import Document
from derive.homework.sources import Piece, Sources
from derive.homework.steps import Checked
from derive.marking.key import Key
from derive.marking.lines import Work, work_in
from derive.marking.outline import Section, number_in, outline
from derive.marking.preparation import Preparation, Source
from derive.marking.problems import problems_in
from derive.marking.results import Marked
from derive.marking.transcript import Page, page_of


@dataclass(frozen=True)
class Submission:
    name: str
    documents: list[Source] = field(default_factory=list)
    # Its files that could not be read, and what else its marker should know.
    unread: list[Checked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Transcript:
    """A submission's pages. They are typeset only if they are looked at, or sent to another process."""

    documents: list[tuple[str, list[Work], Sources]] = field(default_factory=list)

    @cached_property
    def pages(self) -> list[Page]:
        pages: list[Page] = []
        for document in self.documents:
            pages.append(page_of(*document, sum(len(page.rows) for page in pages)))
        return pages

    def __iter__(self) -> Iterator[Page]:
        return iter(self.pages)

    def __reduce__(self) -> tuple[object, ...]:
        return list, (self.pages,)


def mark(submission: Submission, preparation: Preparation, key: Key | None, typeset: bool) -> Marked:
    transcript, works = _Transcript(), []
    marked = Marked(submission.name, [], pages=transcript if typeset else ())
    opened: list[tuple[Source, Document, list[Piece]]] = []
    for source in submission.documents:
        document = preparation.document(source)
        # The key's formulas keep their own offsets, below all of the student's.
        document.sources = Sources([replace(sheet, path="") for sheet in key.sheets] if key else [])
        try:
            opened.append((source, document, document.pieces(source.text, source.name)))
        except InputError as error:
            marked.files.append(Checked(source.name, error=str(error)))
    for source, document, pieces in _not_included(opened):
        sections, checker = _numbered(outline(pieces), source, key), preparation.checker()
        steps = checker.read(_with_statements(sections, key) if key else pieces, document.sources)
        own = work_in(sections, checker)
        works += own
        notes = document.notes + submission.notes * (not marked.files)
        marked.files.append(Checked(source.name, [step for step in steps if step.place.path], notes))
        transcript.documents.append((PurePath(source.name).name, own, document.sources))
    marked.files.extend(submission.unread)
    return marked if marked.is_unread else replace(marked, problems=problems_in(works, key))


def _not_included(opened: list[tuple[Source, Document, list[Piece]]]) -> list[tuple[Source, Document, list[Piece]]]:
    """A file that another includes is checked as part of that one."""
    included: set[str] = set()
    for source, document, _ in sorted(opened, key=lambda entry: -len(entry[1].sources.sheets)):
        if source.text not in included:
            included |= {sheet.text for sheet in document.sources.sheets if sheet.path} - {source.text}
    return [entry for entry in opened if entry[0].text not in included]


def _numbered(sections: list[Section], source: Source, key: Key | None) -> list[Section]:
    """With the numbers that the key, or the file's name, gives to problems that the text leaves unnumbered."""
    numbers = list(dict.fromkeys(section.number for section in sections if section.number))
    if not numbers and (number := number_in(source.path.stem)):
        return [replace(section, number=number) for section in sections]
    if key is None or set(numbers) & set(key.numbers):
        return sections
    if len(key.numbers) == 1 and len(numbers) != 1:
        return [replace(section, number=key.numbers[0]) for section in sections]
    are_words = not all(number[0].isdigit() for number in (*numbers, *key.numbers))
    if len(numbers) == len(key.numbers) and (are_words or len(numbers) == 1):
        renumbered = dict(zip(numbers, key.numbers, strict=True))
        return [replace(section, number=renumbered.get(section.number, "")) for section in sections]
    return sections


def _with_statements(sections: list[Section], key: Key) -> list[Piece]:
    """The student's text as if each problem's statement had been copied from the key under its title."""
    pieces, number = list(key.statement("")), ""
    for section in sections:
        stated = key.statement(section.number) if section.number not in ("", number) else []
        stated = stated + (key.statement(section.number, section.part) if section.part else [])
        pieces += [*stated, *section.pieces]
        number = section.number
    return pieces
