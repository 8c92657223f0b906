"""A viser server that answers only its own page on this machine.

Any web site may ask a browser to open a WebSocket to 127.0.0.1, and viser accepts them all. It has no hook for a check,
so the check goes in where viser calls the websockets library.
"""

import contextlib
import io
from http import HTTPStatus
from typing import Any
from unittest import mock

import viser
from websockets.asyncio import server as websocket_server
from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from rlco_policy.errors import RlcoError

ADDRESS = "127.0.0.1"
_LOCAL_NAMES = (ADDRESS, "localhost")
# A tab behind a dead SSH tunnel sends no goodbye. These notice it within two seconds.
_KEEP_ALIVE: dict[str, Any] = {"ping_interval": 0.25, "ping_timeout": 1.5, "close_timeout": 0.1}
# Viser's page takes its server from the query string, so a link could otherwise point it at a stranger's.
_CONTENT_POLICY = "connect-src 'self' data: blob:; frame-ancestors 'none'"


def is_own_page(headers: Headers) -> bool:
    """The port is free, so that an SSH tunnel may use another. The name is not: a site can rebind its own to here."""
    match headers.get_all("Host"):
        case [host] if host.partition(":")[0] in _LOCAL_NAMES:
            return all(origin == f"http://{host}" for origin in headers.get_all("Origin"))
    return False


def _add_content_policy(_: ServerConnection, __: Request, response: Response) -> None:
    response.headers["Content-Security-Policy"] = _CONTENT_POLICY


def _guarded_serve(*args: Any, process_request: Any, **options: Any) -> serve:
    def check(connection: ServerConnection, request: Request) -> Response | None:
        if not is_own_page(request.headers):
            return connection.respond(HTTPStatus.FORBIDDEN, "The console answers only its own page.\n")
        return process_request(connection, request)

    return serve(*args, process_request=check, process_response=_add_content_policy, **options | _KEEP_ALIVE)


class LocalServer(viser.ViserServer):
    """Listens on `port`, or the next free one."""

    def __init__(self, port: int) -> None:
        with mock.patch.object(websocket_server, "serve", side_effect=_guarded_serve) as guard, _quietly():
            super().__init__(ADDRESS, port, verbose=False)
        if not guard.called:
            self.stop()
            raise RlcoError(f"the console cannot guard viser {viser.__version__}; run `pip install 'viser==1.1.*'`")
        self.url = f"http://{ADDRESS}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Viser would open a public tunnel to the robot's controls."""

    def stop(self) -> None:
        with _quietly():
            super().stop()


def _quietly() -> contextlib.AbstractContextManager:
    """Viser prints banners even when it is not verbose."""
    return contextlib.redirect_stdout(io.StringIO())
