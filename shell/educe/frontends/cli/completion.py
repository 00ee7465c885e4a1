"""Tab completion in the user's shell."""

from __future__ import annotations

import glob
import os
from typing import TYPE_CHECKING

import click

from educe.frontends import terminal
from educe.frontends.cli import options

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_KB_NAMES = ("kb", "kbs")
_FILE_NAMES = ("data", "cases", "output", "out", "allow")
"""Parameters that are plain text because a database URL may stand for the file."""


def complete_kb(incomplete: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    from educe.session.locating import bundled

    names = [name for name in bundled() if name.startswith(incomplete)]
    if not names:  # the shell does files best: it quotes them, and goes on into folders
        return [CompletionItem(incomplete, type="file")]
    nearby = sorted(glob.glob(f"{incomplete}*"))
    names += [path for path in nearby if path.lower().endswith((".kb", ".dmn", ".bif", ".fis", ".fcl"))]
    return [*map(CompletionItem, [*names, *(f"{path}/" for path in nearby if os.path.isdir(path))])]


class KbName(click.types.StringParamType):
    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return complete_kb(incomplete)


class FileName(click.types.StringParamType):
    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return click.Path().shell_complete(ctx, param, incomplete)


def completing(command: click.Command) -> click.Command:
    """Teach a command's parameters to complete, by their names."""
    for parameter in command.params:
        if parameter.type is click.STRING and parameter.name in (*_KB_NAMES, *_FILE_NAMES):
            parameter.type = KbName() if parameter.name in _KB_NAMES else FileName()
    return command


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@options.as_json
@click.pass_context
def completion(ctx: click.Context, shell: str, as_json: bool) -> None:
    """Write the script that makes Tab complete commands, files and bundled names.

    \b
    ~/.bashrc                    eval "$(educe completion bash)"
    ~/.zshrc                     eval "$(educe completion zsh)"
    ~/.config/fish/config.fish   educe completion fish | source
    """
    from click.shell_completion import get_completion_class

    writer = get_completion_class(shell)
    assert writer
    script = writer(ctx.find_root().command, {}, "educe", "_EDUCE_COMPLETE").source()
    terminal.say_json({"shell": shell, "script": script}) if as_json else click.echo(script)
