"""`educe serve` and `educe schema`."""

from __future__ import annotations

import gc
from contextlib import suppress
from pathlib import Path

import click

from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.cli import options
from educe.limits import Limits

_SECONDS_FOR_A_CASE = 10.0
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


@click.command()
@click.argument("kb")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="With 0, any that is free."
)
@click.option(
    "--store",
    metavar="FILE|URL",
    envvar="EDUCE_STORE",
    help="Where sessions live: SQLite, or a SQLAlchemy URL.",
)
@click.option(
    "--allow-host", "hosts", metavar="NAME", multiple=True, help="A name to answer to, as behind a proxy."
)
@click.option(
    "--watch", is_flag=True, help="For the author: reload on save, and show load errors and the full `how`."
)
@options.functions
@click.pass_context
def serve(
    ctx: click.Context,
    kb: str,
    host: str,
    port: int,
    store: str | None,
    hosts: tuple[str, ...],
    watch: bool,
    functions: Path | None,
) -> None:
    """Serve the consultation as web pages and as JSON."""
    import socket

    import uvicorn

    from educe.frontends.web.server import application
    from educe.frontends.web.server_rules import Rules

    limits = ctx.meta.get("educe.limits") or Limits()
    if limits.seconds is None:
        ctx.meta["educe.limits"] = limits._replace(seconds=_SECONDS_FOR_A_CASE)
    app = application(Rules(options.open_rulebase(kb, functions), watch), store, hosts)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        mend = "choose another with --port or --host"
        raise Error(
            f"cannot listen on {host}:{port}: {error.strerror}", help=mend, code="cannot-listen"
        ) from None
    listener.setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )  # or else a body waits for its header's ACK
    address = f"[{host}]" if ":" in host else host
    terminal.say(f"Serving {kb} at http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
    gc.freeze()  # the knowledge base lasts, and what requests leave behind should not wait as it does in a command
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # There is no access log, since an address may hold the id of a session.
    config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


@click.command()
@click.argument("kb")
def schema(kb: str) -> None:
    """Print the JSON Schema of a case."""
    terminal.say_json(options.open_kb(kb).schema())
