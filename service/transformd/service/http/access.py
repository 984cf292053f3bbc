"""Who may call: the token, and for a server without one, which host names and which pages.

Any page that its user visits can reach a loopback server: with a form, or under the page's own
name once that resolves to 127.0.0.1. The first shows in `Origin`, and the second in `Host`.
"""

from __future__ import annotations

import re
import secrets

from starlette.responses import JSONResponse
from starlette.types import Scope

from transformd.service.host import is_loopback
from transformd.service.settings import Settings

_PORT = re.compile(r":\d*$")


class Access:
    def __init__(self, settings: Settings) -> None:
        self._token = settings.token and settings.token.get_secret_value().encode()
        self._is_private = not (settings.token or settings.public)
        self._origins = settings.origins
        self._hosts = {_name(each) for each in settings.allowed_hosts.replace(",", " ").split()}

    def refusal(self, scope: Scope, headers: dict[bytes, bytes]) -> JSONResponse | None:
        host = headers.get(b"host", b"localhost").decode("latin-1").lower()
        if not self._answers_to(_name(host)):
            detail = "this server does not answer to that Host: add it to --allowed-hosts"
            return JSONResponse({"detail": detail}, 403)
        is_read = scope["method"] in ("GET", "HEAD", "OPTIONS")
        if self._is_private and not is_read and self._is_from_another_site(headers, host):
            detail = "this server runs no job for another site: add its origin to --cors-origins"
            return JSONResponse({"detail": detail}, 403)
        if self._token and scope["path"].startswith("/v1/"):
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not secrets.compare_digest(
                token.strip(), self._token
            ):
                detail = "this server needs its token: send `Authorization: Bearer TOKEN`"
                return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _answers_to(self, name: str) -> bool:
        is_open = "*" in self._hosts or not (self._is_private or self._hosts)
        return is_open or name in self._hosts or is_loopback(name)

    def _is_from_another_site(self, headers: dict[bytes, bytes], host: str) -> bool:
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        if origin in self._origins or "*" in self._origins:
            return False
        if site := headers.get(b"sec-fetch-site"):
            return site not in (b"same-origin", b"none")
        return bool(origin) and origin.partition("://")[2] != host


def _name(host: str) -> str:
    return _PORT.sub("", host.lower()).strip("[]").removesuffix(".")
