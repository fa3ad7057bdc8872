"""Who may talk to the server."""

import base64
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_READS = ("GET", "HEAD")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    """Middleware that asks for the token, if there is one, and keeps other sites' pages out."""

    def __init__(self, app: ASGIApp, token: str | None, private: bool) -> None:
        self.app, self.token, self.private = app, token, private

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, method: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if self.token:
            if not hmac.compare_digest(_offered_token(headers), self.token.encode()):
                return PlainTextResponse(
                    "This server needs its token: send `Authorization: Bearer TOKEN`, "
                    "or give it to the browser as the password.\n",
                    401,
                    {"WWW-Authenticate": 'Basic realm="perturb", charset="UTF-8"'},
                )
        # Another site can point its own name at this machine, and its pages would then count as ours.
        elif self.private and not is_loopback(_host_name(host)):
            return PlainTextResponse("Use localhost in the address, or serve with --token.\n", 403)
        if method not in _READS and not _from_own_page(headers, host):
            return PlainTextResponse("Only this server's own pages may write.\n", 403)
        return None


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    try:
        return base64.b64decode(value).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _from_own_page(headers: Headers, host: str) -> bool:
    """Browsers say where a request comes from. Scripts say nothing, and are let in."""
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return headers.get("origin") in (None, f"http://{host}", f"https://{host}")
