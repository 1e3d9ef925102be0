"""The page's routes, and whom they answer."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from derive import settings
from derive.api import commands
from derive.homework.conventions import Conventions
from derive.marking.workers import GaveUp, Workers
from derive.publish import pages
from derive.web import tasks

_STATIC = files("derive.web") / "static"
# The other verbs take a file in place of a model.
_VERBS = {verb: entry for verb, entry in commands.VERBS.items() if verb not in commands.SUBJECTS}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def example() -> str:
    return (_STATIC / "example.tex").read_text(encoding="utf-8")


@dataclass
class Desk:
    """One worker, which takes one task at a time and keeps its caches between them."""

    # A process with threads should not fork.
    workers: Workers = field(default_factory=lambda: Workers(1, "spawn"))
    lock: threading.Lock = field(default_factory=threading.Lock)

    def do(self, task: Callable[[], Any]) -> Any:
        with self.lock:
            results = [result for _, result in self.workers.run([task])]
        if not results or isinstance(results[0], GaveUp):
            raise HTTPException(422, str(results[0]) if results else "the server is stopping")
        return results[0]


@dataclass
class _SameOrigin:
    """Another site's page may link to ours, and may ask nothing of it."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        own = f"http://{headers.get('host')}"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if headers.get("origin", own) != own or (is_foreign and headers.get("sec-fetch-mode") != "navigate"):
            await PlainTextResponse("only this server's own page may ask", 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


async def _fields(request: Request) -> dict[str, str]:
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "the request must be JSON")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > settings.MAX_LIVE_BYTES:
            raise HTTPException(413, f"the page takes at most {settings.MAX_LIVE_BYTES:,} bytes; use `derive check`")
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict) or not all(isinstance(value, str) for value in found.values()):
        raise HTTPException(400, "the request must be a JSON object whose values are text")
    # Half of a character, as a cut through an emoji leaves, cannot be sent back.
    return {name: value.encode(errors="replace").decode() for name, value in found.items()}


def _call(fields: dict[str, str]) -> tuple[str, str, tasks.Options]:
    verb = fields.get("verb", "")
    if verb not in _VERBS:
        raise HTTPException(400, f"the verbs are {', '.join(_VERBS)}")
    given = {option: fields[option] for option in _VERBS[verb][1] if fields.get(option, "").strip()}
    if missing := next((option for needs, option in commands.REQUIRED if needs == verb and option not in given), None):
        raise HTTPException(422, f"fill in `{missing}`: {commands.OPTIONS[missing][1]}")
    options = tuple((option, value if commands.OPTIONS[option][0] else True) for option, value in given.items())
    return verb, fields.get("model", ""), options


def _files() -> list[Route]:
    """Read once, so that no request reaches the disk."""
    page = jinja2.Template((_STATIC / "index.html").read_text(encoding="utf-8"), autoescape=True)
    contents = {
        "/": (page.render(example=example(), verbs=_VERBS, options=commands.OPTIONS), "text/html"),
        "/live.js": ((_STATIC / "live.js").read_text(encoding="utf-8"), "text/javascript"),
        "/live.css": (pages.style("marked.css") + (_STATIC / "live.css").read_text(encoding="utf-8"), "text/css"),
    }
    return [
        Route(path, Response(text, 200, _HEADERS, kind), methods=["GET"]) for path, (text, kind) in contents.items()
    ]


def application(conventions: Conventions, checking: Desk, deriving: Desk) -> Starlette:
    """A slow derivation has its own worker, and so never holds up a verdict."""

    async def check(request: Request) -> Response:
        fields = await _fields(request)
        if (suffix := fields.get("suffix", "")) not in ("", "tex", "md", "txt"):
            raise HTTPException(400, "the formats are tex, md and txt")
        task = partial(tasks.check, fields.get("text", ""), fields.get("assume", ""), suffix, conventions)
        return JSONResponse(await run_in_threadpool(checking.do, task))

    async def derivation(request: Request) -> Response:
        task = partial(tasks.derivation, *_call(await _fields(request)))
        return JSONResponse(await run_in_threadpool(deriving.do, task))

    async def pdf(request: Request) -> Response:
        task = partial(tasks.pdf, *_call(await _fields(request)))
        return Response(await run_in_threadpool(deriving.do, task), media_type="application/pdf")

    return Starlette(
        routes=[
            *_files(),
            *(Route(f"/{action.__name__}", action, methods=["POST"]) for action in (check, derivation, pdf)),
        ],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(_SameOrigin),
        ],
    )
