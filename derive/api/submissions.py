"""A class's files, sorted into submissions that cannot see one another."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from derive import settings
from derive.api import listing
from derive.api.listing import Entry
from derive.api.reading import decoded, read_text, refuse_if_large
from derive.errors import InputError
from derive.homework.documents import ACCEPTED, SUFFIXES
from derive.homework.steps import Checked
from derive.marking.marker import Submission
from derive.marking.preparation import Source
from derive.publish.report import natural

_INCLUDABLE = (*SUFFIXES, ".sty")
# What students hand in that has no source to check.
_FINISHED = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".jpg", ".jpeg", ".png", ".heic", ".rar", ".7z", ".gz")
_NOT_SOURCE = f"only the source of a document can be checked, not a PDF, a Word file, a photograph or an archive other than a zip: the formats are {ACCEPTED}"
# How Canvas, Moodle and Blackboard name what they hand over: whose it is, and what the student called it.
_PLATFORMS = (
    re.compile(r"(?P<name>[^_]+)_(?:LATE_|late_)?(?P<id>\d{3,})_(?P<upload>\d{4,})_(?P<file>.+)"),
    re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),
    re.compile(r".+_(?P<name>[^_]+)_attempt_(?P<id>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"),
)


def source_at(path: Path) -> Source:
    """A document that was named on its own. It may include any file in its folder."""
    if path.suffix.lower() not in SUFFIXES and os.path.exists(path):
        raise InputError(f"`{path}`: {_NOT_SOURCE}")
    return Source(str(path), read_text(path), path, read_text)


def single(path: Path) -> Submission:
    try:
        return Submission(str(path), [source_at(path)])
    except InputError as error:
        return Submission(str(path), unread=[Checked(str(path), error=str(error))])


@dataclass(frozen=True)
class _OwnFiles:
    texts: dict[str, str]

    def __call__(self, path: Path) -> str:
        # The student's computer may not tell capitals from small letters.
        wanted = os.path.normpath(path)
        alike = (name for name in self.texts if name.casefold() == wanted.casefold())
        if (name := wanted if wanted in self.texts else next(alike, None)) is None:
            raise InputError("it is not part of this submission; to check a folder as one piece of work, add --one")
        return self.texts[name]


@dataclass(frozen=True)
class Handed:
    """What one student handed in, not yet read."""

    name: str
    path: Path
    entries: list[Entry]

    @property
    def has_source(self) -> bool:
        return any(entry.suffix in (*SUFFIXES, ".zip") for entry in self.entries)

    def read(self) -> Submission:
        found = Submission(self.name)
        entries = sorted(self._unzipped(found.unread), key=lambda entry: natural(str(entry.path)))
        own = _OwnFiles({})
        if _text_size(entries) > settings.MAX_SUBMISSION_BYTES:
            reason = f"its text is larger than the limit of {settings.MAX_SUBMISSION_BYTES:,} bytes"
            return replace(found, unread=[Checked(str(self.path), error=reason)])
        for entry in (entry for entry in entries if entry.suffix in _INCLUDABLE):
            try:
                refuse_if_large(entry.path, entry.size)
                text = decoded(entry.read(), entry.path)
            except InputError as error:
                found.unread.extend([Checked(str(entry.path), error=str(error))] * (entry.suffix in SUFFIXES))
                continue
            # A platform renames each file, but `\input` still asks for it by its old name.
            for path in (entry.path, entry.path.with_name(entry.parts[-1])):
                own.texts[os.path.normpath(path)] = text
            if entry.suffix in SUFFIXES:
                found.documents.append(Source(str(entry.path), text, entry.path, own))
        if not found.documents and not found.unread:
            found.unread.append(Checked(str(self.path), error=_NOT_SOURCE))
        if any(entry.parts[-1] == "derive.toml" for entry in entries):
            found.notes.append("the derive.toml in this submission was not read")
        return found

    def _unzipped(self, unread: list[Checked]) -> Iterator[Entry]:
        """A student's own zip, such as a project from an online editor, is opened; a zip in that is not."""
        room = settings.MAX_SUBMISSION_BYTES
        for entry in self.entries:
            try:
                if entry.suffix != ".zip":
                    yield entry
                elif (room := room - entry.size) < 0:
                    raise InputError(
                        f"`{entry.path}` is larger than the limit of {settings.MAX_SUBMISSION_BYTES:,} bytes"
                    )
                else:
                    yield from listing.in_zip(listing.opened(io.BytesIO(entry.read()), entry.path), entry.path)
            except InputError as error:
                unread.append(Checked(str(entry.path), error=str(error)))


def _text_size(entries: Iterable[Entry]) -> int:
    return sum(e.size for e in entries if e.suffix in _INCLUDABLE and e.size <= settings.MAX_FILE_BYTES)


def unwrapped(entries: list[Entry]) -> list[Entry]:
    """Without the folders that a zip has around the whole class."""
    while len({entry.parts[0] for entry in entries}) == 1 and all(len(entry.parts) > 1 for entry in entries):
        if _on_platform(entries[0].parts[0]):
            break
        entries = [replace(entry, parts=entry.parts[1:]) for entry in entries]
    return entries


def _on_platform(name: str) -> re.Match[str] | None:
    return next(filter(None, (platform.fullmatch(name) for platform in _PLATFORMS)), None)


def sorted_out(entries: list[Entry]) -> list[Handed]:
    """Each file or subfolder at the top is one submission, unless a platform's names say that several are one's."""
    tops = {entry.parts[0]: _on_platform(entry.parts[0]) for entry in entries}
    # Canvas numbers every upload. Names such as hw_2025_0314_ana.tex only look like its own.
    uploads = Counter(found.groupdict().get("upload") for found in tops.values() if found)
    sources = {Path(top).stem for top in tops if Path(top).suffix.lower() in SUFFIXES}
    handed: dict[str, Handed] = {}
    for entry in entries:
        name, found = entry.parts[0], tops[entry.parts[0]]
        top = Path(*entry.path.parts[: len(entry.path.parts) - len(entry.parts) + 1])
        if found and (not found.groupdict().get("upload") or uploads[found["upload"]] == 1):
            name = f"{found['name']} ({found['id']})"
            # Blackboard adds a receipt of its own.
            kept = [] if found["file"] is None else [replace(entry, parts=(found["file"] or name, *entry.parts[1:]))]
        elif len(entry.parts) > 1 or entry.suffix in (*SUFFIXES, ".zip", *_FINISHED * (top.stem not in sources)):
            kept = [entry]
        else:
            continue
        handed.setdefault(name, Handed(name, top, [])).entries.extend(kept)
    return sorted(handed.values(), key=lambda one: natural(one.name))


def refuse_if_swollen(handed: list[Handed], path: Path) -> None:
    """A submission that is over its own limit is never unpacked, and does not count against the rest."""
    sizes = (_text_size(one.entries) + sum(e.size for e in one.entries if e.suffix == ".zip") for one in handed)
    if sum(size for size in sizes if size <= settings.MAX_SUBMISSION_BYTES) > settings.MAX_ZIP_BYTES:
        raise InputError(f"the text in `{path}` is larger than the limit of {settings.MAX_ZIP_BYTES:,} bytes")
