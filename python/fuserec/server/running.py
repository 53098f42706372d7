"""Listens on an address, and runs the server until it is told to stop."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn

from fuserec.server.access import is_loopback
from fuserec.server.app import make_app
from fuserec.server.live_model import LiveModel

SECONDS_TO_FINISH = 10  # for the requests under way, once the server is told to stop


def resolve(host: str, port: int, token: str | None) -> tuple[socket.AddressFamily, Any]:
    """The address to listen on. Lists reveal what people chose, so only loopback may go without a token."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except OSError as error:
        raise ValueError(f"the host {host!r} is no address: {error.strerror}") from None
    if token is None and not is_loopback(str(address[0])):
        raise ValueError(f"{host} is not a loopback address, so it needs a bearer token: set FUSEREC_TOKEN")
    return family, address


def serve(path: str, host: str, port: int, token: str | None, say: Callable[[str], None]) -> None:
    family, address = resolve(host, port, token)
    live = LiveModel(Path(path).expanduser(), say)
    with socket.create_server(address, family=family) as listener, live.watching():
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or an answer's body waits 40 ms.
        name, port = listener.getsockname()[:2]
        say(f"Serving {path} on http://{f'[{name}]' if ':' in name else name}:{port}")
        config = uvicorn.Config(
            make_app(live, token),
            log_level="warning",
            access_log=False,  # It would hold the ids of users.
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        uvicorn.Server(config).run([listener])
