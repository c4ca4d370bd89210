"""Listening on loopback, and letting in only the browser that was given the address."""

import contextlib
import hmac
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, DispatchFunction, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from akw.base.errors import Unavailable
from akw.web.routes import routes
from akw.web.site import Site
from akw.workspace import Workspace

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-DNS-Prefetch-Control": "off",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def serve(space: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """Serve the site until interrupted. Port 0 is any free one. `announce` gets the address, which holds the token."""
    listener = _listen(port)
    port = listener.getsockname()[1]
    token = secrets.token_urlsafe(24)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, contextlib.suppress(KeyboardInterrupt):
        announce(f"http://127.0.0.1:{port}/?token={token}")
        with contextlib.closing(Site(space)) as site:
            static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
            gate = Middleware(BaseHTTPMiddleware, dispatch=_gate(port, token))
            app = Starlette(routes=[*routes(site), static], middleware=[gate])
            config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise Unavailable(f"Port {port} cannot be used: {error.strerror}.", hint="Leave out --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _gate(port: int, token: str) -> DispatchFunction:
    """The check that every request passes: it comes from this site, with the token in its address or its cookie."""
    cookie = f"akw-{port}"  # A browser shares cookies between ports.

    def is_token(given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), token.encode())

    async def dispatch(request: Request, onward: RequestResponseEndpoint) -> Response:
        response: Response
        if not _is_from_this_site(request, port):
            response = PlainTextResponse("This request came from another site.", 403)
        elif is_token(request.query_params.get("token", "")):
            response = await onward(request)
            response.set_cookie(cookie, token, httponly=True, samesite="strict")
        elif is_token(request.cookies.get(cookie, "")):
            response = await onward(request)
        else:
            response = PlainTextResponse("Open the address that `akw ui` printed.", 401)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)  # An image brings a policy of its own.
        return response

    return dispatch


def _is_from_this_site(request: Request, port: int) -> bool:
    """Whether the request names this server as its host and origin. Only one that reads may leave the origin out."""
    host = request.headers.get("host", "")
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
        return False
    origin = request.headers.get("origin")
    if origin is None:
        return request.method in ("GET", "HEAD")
    return origin == f"http://{host}"
