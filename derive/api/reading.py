"""Users' files as text."""

import io
from pathlib import Path

from derive import settings
from derive.errors import InputError


def refuse_if_large(name: object, size: int) -> None:
    if size > settings.MAX_FILE_BYTES:
        raise InputError(f"`{name}` is larger than the limit of {settings.MAX_FILE_BYTES:,} bytes")


def decoded(content: bytes, name: object) -> str:
    refuse_if_large(name, len(content))
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"`{name}` is not UTF-8 text; save it again with the encoding UTF-8") from None


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(most)
    except OSError as error:
        raise InputError(f"cannot read `{path}`: {error.strerror}") from None


def read_text(path: Path) -> str:
    return decoded(read_bytes(path, settings.MAX_FILE_BYTES + 1), path)
