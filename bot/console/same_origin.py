"""Keeps other sites out of the console. Streamlit alone trusts any Host, and any page on this machine."""

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from bot.console.sign_in import LOOPBACK

_POLICY = "frame-ancestors 'none'; img-src 'self' data: blob:"


class SameOrigin:
    """ASGI middleware that rejects requests from other origins, and sets a content security policy."""

    def __init__(self, app: ASGIApp, public_origin: str | None) -> None:
        """`public_origin` is None where nobody signs in."""
        self._app = app
        self._public_origin = public_origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Content-Security-Policy", _POLICY)
            await send(message)

        if scope["type"] == "lifespan" or self._admits(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Open the console at its own address.", 403)(scope, receive, send)

    def _admits(self, headers: Headers) -> bool:
        if self._public_origin:
            return headers.get("origin") in (None, self._public_origin)
        # A site whose name has been rebound to 127.0.0.1 still sends that name.
        own = f"http://{headers.get('host')}"
        return URL(own).hostname in LOOPBACK and headers.get("origin") in (None, own)
