"""The command that lists the bundled knowledge bases, and copies one out."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from educe.frontends import terminal
from educe.frontends.cli import options


def _bundled_names(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from educe.session.locating import bundled

    return [name for name in bundled() if name.startswith(incomplete)]


@click.command()
@click.argument("name", required=False, shell_complete=_bundled_names)
@click.argument("target", required=False, default=".", type=click.Path(path_type=Path))
@options.as_json
def examples(name: str | None, target: Path, as_json: bool) -> None:
    """List the bundled knowledge bases, or copy one to start from.

    NAME is copied, with any files that it reads, to TARGET: a folder or a .kb file, and by default the
    working folder. Nothing is ever overwritten.
    """
    from educe.authoring.examples import copy_out, title_of
    from educe.session.locating import bundled

    if name:
        written = [str(path) for path in copy_out(name, target)]
        if as_json:
            return terminal.say_json({"written": written})
        terminal.say("\n".join(written))
        return terminal.tell(f"Edit it, and try it with `educe consult {shlex.quote(written[0])}`.")
    titles = {name: title_of(path) for name, path in bundled().items()}
    if as_json:
        return terminal.say_json(
            {"examples": [{"name": name, "title": text} for name, text in titles.items()]}
        )
    width = max(map(len, titles))
    for example, title in titles.items():
        terminal.say(f"{example:<{width}}  {title}")
    return terminal.tell("`educe consult NAME` runs one, and `educe examples NAME` copies it here.")
