"""Commands for writing knowledge bases: the formatter, and the server that editors talk to."""

from __future__ import annotations

from pathlib import Path

import click

from educe.errors import Error
from educe.frontends import terminal


@click.command("format")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file would change.")
@click.pass_context
def format_(ctx: click.Context, paths: tuple[Path, ...], check: bool) -> None:
    """Lay out .kb files, or all those in a folder, and align their tables.

    A file that does not parse is left as it is, and the command then exits with 2.
    """
    status = 0
    for path in (file for named in paths for file in _files(named)):
        try:
            if _format(path, check):
                terminal.say(f"{'Would format' if check else 'Formatted'} {path}")
                status = max(status, int(check))
        except Error as error:
            terminal.say_error(error)
            status = 2
    ctx.exit(status)


def _files(path: Path) -> list[Path]:
    """In a folder, links and hidden folders such as `.venv` hold files that are not the author's."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*.kb") if file.is_file() and not file.is_symlink())
    return sorted(file for file in found if not any(part[0] == "." for part in file.relative_to(path).parts))


def _format(path: Path, check: bool) -> bool:
    """Whether the layout differs. The file keeps its encoding and its byte order mark."""
    from educe.files import codec_for, read_text, replacing
    from educe.syntax.layout import formatted

    text = read_text(path)
    laid_out = formatted(text, str(path))
    if laid_out != text and not check:
        with replacing(path) as scratch:
            content = path.read_bytes()
            codec = codec_for(content, None)
            mark = "\ufeff" if content.startswith("\ufeff".encode(codec)) else ""
            scratch.write_bytes((mark + laid_out).encode(codec))
    return laid_out != text


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # editors pass it unasked
@click.pass_context
def lsp(ctx: click.Context) -> None:
    """Serve an editor by the Language Server Protocol.

    The editor starts this command, and talks to it on standard input and output.
    """
    from educe.frontends.lsp.protocol import serve

    serve(ctx.meta.get("educe.allow", []), ctx.meta.get("educe.limits"))
