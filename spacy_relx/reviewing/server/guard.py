"""Keeps the corpus from other sites in the user's browser, and from other users of the machine."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Wraps an ASGI application, and refuses a foreign host or origin and a wrong token.

    The token is never a cookie, which a browser would send to every port of this machine.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        cause = self._refusal(Request(scope))
        app = PlainTextResponse(cause, 403) if cause else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> str | None:
        """Return why a request is refused, or None if it is allowed."""
        if (host := request.headers.get("host")) not in self._hosts:
            return "This page answers only at 127.0.0.1."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This page answers only to itself."
        if request.scope["path"].startswith("/static/"):
            return None
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = given or request.query_params.get("token", "")
        if compare_digest(given.encode(), self._token):
            return None
        return "Open the link that `spacy relx review` printed. Each start has a new one."
