"""Users' files as text."""

from pathlib import Path

from derive import settings
from derive.errors import InputError


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > settings.MAX_FILE_BYTES:
            raise InputError(f"`{path}` is larger than the limit of {settings.MAX_FILE_BYTES:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read `{path}`: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"`{path}` is not UTF-8 text; save it again with the encoding UTF-8") from None
