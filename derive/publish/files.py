"""Writing a document to a file, in the format that its suffix names. A file is whole or not there."""

import os
from collections.abc import Callable
from pathlib import Path

from derive.errors import InputError
from derive.publish import markdown, pandoc, tex
from derive.publish.document import Document

_WRITERS: dict[str, Callable[[Document], bytes]] = {
    ".tex": lambda document: tex.whole(document).encode(),
    ".md": lambda document: markdown.whole(document).encode(),
    ".pdf": pandoc.pdf,
    ".html": pandoc.html,
    ".docx": pandoc.docx,
}


def save(document: Document, path: Path) -> None:
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"cannot write `{path.name}`: its suffix must be one of {', '.join(_WRITERS)}")
    content, partial = writer(document), path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write `{path}`: {error.strerror}") from None
