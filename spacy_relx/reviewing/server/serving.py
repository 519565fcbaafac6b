"""Starts the server of the review page. This is `spacy relx review` as a Python function."""

import errno
import logging
import secrets
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Unpack

from ...config.options import BuildOptions, with_shared_options
from ...errors import ConfigError
from ...util.extras import require
from ...util.progress import logger
from ..session import ReviewSession

if TYPE_CHECKING:
    from os import PathLike

    from ...formats.sources import Source

HOST, DEFAULT_PORT = "127.0.0.1", 8742
# By default, a request would wait 5 ms for the thread that retrains, and do so many times over.
SWITCH_SECONDS = 0.0001


def _print_link(link: str, _: object) -> None:
    print(link, flush=True)


@with_shared_options
def review(
    source: "Source",
    *,
    project: "str | PathLike[str]",
    port: int | None = None,
    import_answers: bool = False,
    on_ready: Callable[[str, ReviewSession], object] = _print_link,
    **options: Unpack[BuildOptions],
) -> None:
    """Serve the review page on this machine, until Ctrl-C.

    port: by default 8742, or any that is free if that is not.
    import_answers: whether the relations that come with the input become answers (`--import`).
    on_ready: called with the link, which holds this start's token, and the session.
    """
    uvicorn, _ = require("uvicorn"), require("fastapi")
    from .app import make_app
    from .guard import Guard

    with (
        _listen(port) as listener,
        ReviewSession(
            source, project=project, import_answers=import_answers, wait=False, **options
        ) as session,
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
        with suppress(KeyboardInterrupt), _while_serving():
            on_ready(f"http://{HOST}:{port}/?token={token}", session)
            server = uvicorn.Server(config)
            # A request that waits for training is cut off by Ctrl-C, and that is no fault.
            errors = logging.getLogger("uvicorn.error")
            errors.addFilter(is_running := lambda _: not server.should_exit)
            try:
                server.run([listener])
            finally:
                errors.removeFilter(is_running)


@contextmanager
def _while_serving() -> Iterator[None]:
    """Make threads switch quickly, and keep the stages of each refit out of the log."""
    interval, level = sys.getswitchinterval(), logger.level
    sys.setswitchinterval(SWITCH_SECONDS)
    logger.setLevel(max(logger.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        logger.setLevel(level)


def _listen(port: int | None) -> socket.socket:
    """Open the server's socket before the corpus is read, so that a busy port fails at once."""
    try:
        listener = socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        is_busy = getattr(error, "errno", None) == errno.EADDRINUSE
        if is_busy and port is None:
            return _listen(0)
        cause = "is in use" if is_busy else f"cannot be used ({error})"
        raise ConfigError(f"Port {port} {cause}. Give --port another, or leave it out.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
