"""Who may ask."""

import hmac
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=16)
def _names_loopback(host_header: bytes) -> bool:
    try:
        return is_loopback(urlsplit(b"//" + host_header).hostname.decode())  # type: ignore[union-attr]
    except ValueError, AttributeError:
        return False


class Access:
    """Asks for the token, if there is one.

    Otherwise a request must name a loopback host. That keeps out a web page whose own name has been pointed
    at this machine.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = None if token is None else token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(dict(scope["headers"])) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: dict[bytes, bytes]) -> JSONResponse | None:
        if self._token is None:
            if _names_loopback(headers.get(b"host", b"localhost")):
                return None
            return JSONResponse(
                {"detail": "a Host other than loopback needs a server with FUSEREC_TOKEN"}, 403
            )
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), self._token):
            return None
        detail = "the token is missing or wrong: send the header `Authorization: Bearer TOKEN`"
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
