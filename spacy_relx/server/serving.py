"""The twin of `spacy relx review`."""

import errno
import secrets
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import spacy_relx

from ..errors import ConfigError
from ..extras import require

if TYPE_CHECKING:
    from os import PathLike

    from ..formats.sources import Source

HOST, USUAL_PORT = "127.0.0.1", 8742
# By default, a request would wait 5 ms for the thread that retrains, and do so many times over.
SWITCH_SECONDS = 0.0001


def review(
    source: "Source",
    *,
    project: "str | PathLike[str]",
    port: int | None = None,
    on_ready: Callable[[str, "spacy_relx.ReviewSession"], object] = lambda link, _: print(
        link, flush=True
    ),
    **options: Any,
) -> None:
    """Serve the review page on this machine, until Ctrl-C.

    port: by default 8742, or any that is free if that is not.
    on_ready: called with the link, which holds this start's token, and the session.
    options: those of `ReviewSession`.
    """
    uvicorn, _ = require("uvicorn"), require("fastapi")
    from .app import make_app
    from .guard import Guard

    with (
        _listening(port) as listener,
        spacy_relx.ReviewSession(source, project=project, **options) as session,
    ):
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        config = uvicorn.Config(
            Guard(make_app(session), port, token),
            lifespan="off",
            ws="none",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        on_ready(f"http://{HOST}:{port}/?token={token}", session)
        usual = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        sys.setswitchinterval(usual)


def _listening(port: int | None) -> socket.socket:
    """Before the corpus is read, so that a busy port is known at once."""
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        is_busy = getattr(error, "errno", None) == errno.EADDRINUSE
        if is_busy and port is None:
            return _listening(0)
        cause = "is in use" if is_busy else f"cannot be used ({error})"
        raise ConfigError(f"Port {port} {cause}. Give --port another, or leave it out.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
