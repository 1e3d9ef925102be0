"""Serving the page, to this computer alone."""

import socket
import threading
import webbrowser
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.exceptions import HTTPException

from derive.api.assignment import conventions_for
from derive.errors import InputError
from derive.web import tasks
from derive.web.app import Desk, application, example

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8765


def _listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listener(0)
        raise InputError(f"cannot listen on port {port}: {error.strerror}; choose another with --port") from None


def serve(port: int | None = None, browser: bool = True) -> None:
    """Serves the live page until Ctrl-C. A `derive.toml` here or above is read once, as it starts."""
    conventions, checking, deriving = conventions_for(Path.cwd()), Desk(), Desk()

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            checking.workers.is_stopped = deriving.workers.is_stopped = True
            super().handle_exit(sig, frame)

    with _listener(port) as listener, checking.workers, deriving.workers, suppress(KeyboardInterrupt):
        # The first check pays for the imports, and should not be the user's.
        with suppress(HTTPException):
            checking.do(partial(tasks.check, example(), "", "", conventions))
        server = Server(uvicorn.Config(application(conventions, checking, deriving), log_level="warning", ws="none"))
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"The page is at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run([listener])
