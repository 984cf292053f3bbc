"""Serves the playground and the API's page. `make playground` generates `static/`."""

from __future__ import annotations

import secrets
from functools import cache
from pathlib import Path
from string import Template

from fastapi import FastAPI
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def add_to(app: FastAPI) -> None:
    """The pages hold no secret, so they need no token: they ask for it."""
    for path, page in (("/", _playground), ("/docs", _docs)):
        app.add_api_route(path, page, methods=["GET", "HEAD"], include_in_schema=False)
    app.mount("/static", GZipMiddleware(_Assets(directory=STATIC), compresslevel=3))


async def _playground() -> Response:
    nonce = secrets.token_urlsafe(16)  # CodeMirror writes a <style> element
    return _page(
        Template(_read("playground.html")).substitute(nonce=nonce),
        f"style-src 'self' 'nonce-{nonce}'; img-src 'self'; require-trusted-types-for 'script'",
    )


async def _docs() -> Response:
    return _page(_read("docs.html"), "style-src 'self'; img-src 'self' data:")


def _page(html: str, allowed: str) -> Response:
    headers = {
        "Content-Security-Policy": f"{_POLICY}; {allowed}",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }
    return HTMLResponse(html, headers=headers)


@cache
def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


class _Assets(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # a new release keeps the names
        response.headers["Content-Security-Policy"] = _POLICY
        return response
