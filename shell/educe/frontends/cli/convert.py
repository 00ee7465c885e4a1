"""The command that writes another tool's file as a knowledge base."""

from __future__ import annotations

from pathlib import Path

import click

from educe.frontends import terminal


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The knowledge base to write.")
@click.option("--force", is_flag=True, help="Replace a file that exists.")
def convert(file: Path, output: Path | None, force: bool) -> None:
    """Write a .dmn, .bif, .fis or .fcl file as a knowledge base.

    Without -o, it is printed.
    """
    from educe.convert import convert
    from educe.learn.saving import check_free, write_all

    if output is None:
        text = convert(file)
        return terminal.say(text.removesuffix("\n"))
    check_free([output], force, [file])
    write_all({output: convert(file)})
    return terminal.tell(f"Wrote {output}.")
